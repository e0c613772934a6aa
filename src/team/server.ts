/** A team's HTTP server. Only sign-ins and webhooks skip `access.check`, and each has its own authentication. */
import { createServer, type IncomingMessage, type Server, type ServerResponse, STATUS_CODES } from 'node:http';
import { constants } from 'node:zlib';
import { createRequestListener } from '@remix-run/node-fetch-server';
import compression from 'compression';
import { type Handler, siteHandler } from '../adapters/node/site';
import { SERVICE_PATH } from '../core/daemon-page';
import { TidemarkError } from '../core/errors';
import { decodeText } from '../core/inclusion/content';
import { counted } from '../core/wording';
import { HTML_HEADERS, hostedPage, isAppPath } from '../daemon/hosted-page';
import { SITE_FOLDER } from '../daemon/installation';
import { type Call, type Calls, callsThrough, withSignal } from '../service/api';
import type { Access } from './access';
import { Metrics } from './metrics';
import { signInPage, statusPage } from './pages';
import { readOnly } from './read-only';
import { bodyOf, COMPRESSED_FROM_BYTES, parseJson, sendError, sendJson } from './replies';
import { pageSockets } from './sockets';
import { healthOf, repoStatuses, type Unindexed, unindexed } from './status';
import type { Team } from './team';
import type { Verdict } from './wrong-tries';

/** GitHub sends no larger webhook. */
const LIMITS = { webhook: 25 * 2 ** 20, call: 8 * 2 ** 20, signIn: 2 ** 14 };
const API_PATH = '/api/';
/** This outlasts a proxy's idle timeout, so that the proxy never reuses a connection that is being closed. */
const KEEP_ALIVE_MS = 130_000;

export type McpFor = (calls: Calls, unindexed: () => Unindexed[]) => (request: Request) => Promise<Response>;
type Route = (request: IncomingMessage, response: ServerResponse) => Promise<unknown>;

/** The lowest levels cost a fifth of the time of the usual ones, and give replies only a little larger. */
const compress = compression({
  threshold: COMPRESSED_FROM_BYTES,
  level: 1,
  brotli: { params: { [constants.BROTLI_PARAM_QUALITY]: 1 } },
  // A stream of events must not be held back in a buffer.
  filter: (request, response) =>
    response.getHeader('content-type') !== 'text/event-stream' && compression.filter(request, response),
}) as Handler;

const pathOf = ({ url = '' }: IncomingMessage): string => url.split('?')[0];
const isPage = (path: string): boolean => isAppPath(path) || path === '/status';

const NEEDS_TOKEN =
  'This server answers only with its access token: send Authorization: Bearer TOKEN, or sign in on its page.';

/** `why` is the message of a JSON error, and `alert` is shown on the sign-in page. */
function refuse(
  request: IncomingMessage,
  response: ServerResponse,
  verdict: Verdict,
  { why = NEEDS_TOKEN, alert }: { why?: string; alert?: string } = {},
): void {
  const wait = verdict.kind === 'limited' ? verdict.retryAfterSeconds : undefined;
  const tooMany = wait ? `There have been too many wrong tries. Try again in ${counted(wait, 'second')}.` : undefined;
  const status = tooMany ? 429 : 401;
  response.setHeader(wait ? 'retry-after' : 'www-authenticate', wait ?? 'Bearer');
  if (isPage(pathOf(request)) && request.headers.accept?.includes('text/html'))
    response.writeHead(status, HTML_HEADERS).end(signInPage(tooMany ?? alert));
  else
    sendJson(response, status, {
      error: { code: tooMany ? 'rate-limited' : 'auth-required', message: tooMany ?? why },
    });
}

export function teamServer(team: Team, access: Access, mcpFor: McpFor): Server {
  const metrics = new Metrics(team);
  const call = metrics.timed(readOnly(team));
  const app = hostedPage('team');
  const mcp = createRequestListener(
    mcpFor(callsThrough(call), () => unindexed(team)),
    { onError: () => {} },
  );
  const sockets = pageSockets(call, team.service.listen, (headers) => access.isSignedOut(headers));
  const routes: Record<string, Route | undefined> = {
    'GET /health': async (_, response) => sendJson(response, 200, await healthOf(team)),
    'GET /status': async (_, response) => {
      const page = statusPage(await healthOf(team), await repoStatuses(team));
      response.writeHead(200, HTML_HEADERS).end(page);
    },
    'GET /status.json': async (_, response) =>
      sendJson(response, 200, { ...(await healthOf(team)), repos: await repoStatuses(team) }),
    'GET /metrics': async (_, response) => {
      const text = await metrics.text();
      response.writeHead(200, { 'content-type': metrics.contentType }).end(text);
    },
    'POST /sign-out': async ({ headers }, response) => {
      response.writeHead(303, { location: '/', 'set-cookie': access.signOut(headers) }).end();
      sockets.closeSignedOut();
    },
  };
  const route = async (request: IncomingMessage, response: ServerResponse, sendFile: () => void): Promise<unknown> => {
    const [path, method] = [pathOf(request), request.method === 'HEAD' ? 'GET' : request.method];
    if (method === 'POST' && path === '/webhook') return webhook(team, access, request, response);
    if (method === 'POST' && isPage(path)) return signIn(access, request, response).then(sockets.closeSignedOut);
    const verdict = access.check(request, method === 'GET');
    if (verdict.kind !== 'admitted') return refuse(request, response, verdict);
    if (path === '/mcp') return mcp(request, response);
    if (method === 'POST' && path.startsWith(API_PATH)) return answerCall(call, request, response);
    const own = routes[`${method} ${path}`];
    if (own) return own(request, response);
    if (method !== 'GET' || path.startsWith(API_PATH))
      throw new TidemarkError('bad-argument', `There is no ${method} for this path.`);
    return isAppPath(path) ? response.writeHead(200, HTML_HEADERS).end(app) : sendFile();
  };
  const first = (request: IncomingMessage, response: ServerResponse, sendFile: () => void): void => {
    response.setHeader('x-frame-options', 'DENY').setHeader('x-content-type-options', 'nosniff');
    compress(request, response, () =>
      route(request, response, sendFile).catch((error) =>
        response.headersSent ? response.destroy() : sendError(response, error),
      ),
    );
  };
  const handler = siteHandler(SITE_FOLDER, first, { isPublic: true });
  return createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, handler).on('upgrade', (request, socket, head) => {
    const { kind } = access.check(request, false);
    if (kind === 'admitted' && pathOf(request) === SERVICE_PATH) return sockets.upgrade(request, socket, head);
    const status = { admitted: 404, refused: 401, limited: 429 }[kind];
    socket.on('error', () => {}).end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\n\r\n`);
  });
}

async function signIn(access: Access, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const form = new URLSearchParams(String(await bodyOf(request, LIMITS.signIn)));
  const verdict = access.checkToken(request, form.get('token')?.trim() ?? '');
  if (verdict.kind !== 'admitted')
    return refuse(request, response, verdict, { alert: 'That is not this server’s token.' });
  response.writeHead(303, { location: pathOf(request), 'set-cookie': access.signIn(request.headers) }).end();
}

/** The payload only selects the repo to check. The changes themselves are always read from git. */
async function webhook(team: Team, access: Access, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = await bodyOf(request, LIMITS.webhook);
  const verdict = access.checkWebhook(request, body);
  const why = access.takesWebhooks
    ? 'The webhook is not signed with this server’s secret.'
    : 'This server takes no webhooks, since TIDEMARK_WEBHOOK_SECRET is not set.';
  if (verdict.kind !== 'admitted') return refuse(request, response, verdict, { why });
  const text = decodeText(body);
  // GitHub's default is a form with one field.
  const event = parseJson(text.startsWith('payload=') ? String(new URLSearchParams(text).get('payload')) : text) as {
    action?: string;
    repository?: { full_name?: string };
    project?: { path_with_namespace?: string };
  } | null;
  const checking = team.follower.checkNow(String(event?.repository?.full_name ?? event?.project?.path_with_namespace));
  // An unknown repo or an `action` (pushes have none) can mean that an organisation's list of repos has changed.
  if (checking === 0 || event?.action) team.roster.listSoon();
  sendJson(response, 202, { checking });
}

/** The body is the list of arguments. JSON has no undefined, so null stands for one that is left out. */
async function answerCall(call: Call, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const args = parseJson(decodeText(await bodyOf(request, LIMITS.call)) || '[]');
  if (!Array.isArray(args))
    throw new TidemarkError('bad-argument', 'The body must be a JSON list of the call’s arguments.');
  const [name, closed] = [pathOf(request).slice(API_PATH.length), new AbortController()];
  response.once('close', () => closed.abort());
  const given = args.map((arg) => arg ?? undefined);
  const result = await call(name, withSignal(name, given, closed.signal));
  if (!(result instanceof Blob)) return sendJson(response, 200, result);
  const bytes = Buffer.from(await result.arrayBuffer());
  response.writeHead(200, { 'content-type': 'application/octet-stream' }).end(bytes);
}
