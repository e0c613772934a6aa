/** A team's HTTP server. Only a sign-in and a webhook get past `admits` without the token, and each brings its own proof. */
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { createRequestListener } from '@remix-run/node-fetch-server';
import { siteHandler } from '../adapters/node/site';
import { SERVICE_PATH } from '../core/daemon-page';
import { TidemarkError } from '../core/errors';
import { decodeText } from '../core/inclusion/content';
import { HTML_HEADERS, hostedPage, isAppPath } from '../daemon/hosted-page';
import { SITE_FOLDER } from '../daemon/installation';
import { type Call, type Calls, callsThrough } from '../service/api';
import type { Access } from './access';
import { Metrics } from './metrics';
import { signInPage, statusPage } from './pages';
import { readOnly } from './read-only';
import { bodyOf, parseJson, sendError, sendJson } from './replies';
import { pageSockets } from './sockets';
import { healthOf, repoStatuses, type Unindexed, unindexed } from './status';
import type { Team } from './team';

/** GitHub sends no larger webhook. */
const LIMITS = { webhook: 25 * 2 ** 20, call: 8 * 2 ** 20, signIn: 2 ** 14 };
const API_PATH = '/api/';
/** Longer than a proxy keeps an idle connection, or it would send a request on one that is just being closed. */
const KEEP_ALIVE_MS = 130_000;

export type McpFor = (calls: Calls, unindexed: () => Unindexed[]) => (request: Request) => Promise<Response>;
type Route = (request: IncomingMessage, response: ServerResponse) => Promise<unknown>;

const pathOf = ({ url = '' }: IncomingMessage): string => url.split('?')[0];
const isPage = (path: string): boolean => isAppPath(path) || path === '/status';

function refuse(request: IncomingMessage, response: ServerResponse, { wasSignIn = false } = {}): void {
  response.setHeader('www-authenticate', 'Bearer');
  const message =
    'This server answers only with its access token: send Authorization: Bearer TOKEN, or sign in on its page.';
  if (isPage(pathOf(request)) && request.headers.accept?.includes('text/html'))
    response.writeHead(401, HTML_HEADERS).end(signInPage(wasSignIn));
  else sendJson(response, 401, { error: { code: 'auth-required', message } });
}

export function teamServer(team: Team, access: Access, mcpFor: McpFor): Server {
  const metrics = new Metrics(team);
  const call = metrics.timed(readOnly(team));
  const app = hostedPage('team');
  const mcp = createRequestListener(
    mcpFor(callsThrough(call), () => unindexed(team)),
    { onError: () => {} },
  );
  const sockets = pageSockets(call, team.service.listen);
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
      const session = access.sessionOf(headers);
      if (session) sockets.closeWhere((opened) => access.sessionOf(opened) === session);
      response.writeHead(303, { location: '/', 'set-cookie': access.cookie(headers, { isOut: true }) }).end();
    },
  };
  const route = async (request: IncomingMessage, response: ServerResponse, sendFile: () => void): Promise<unknown> => {
    const [path, method] = [pathOf(request), request.method === 'HEAD' ? 'GET' : request.method];
    if (method === 'POST' && path === '/webhook') return webhook(team, access, request, response);
    if (method === 'POST' && isPage(path)) return signIn(access, request, response);
    if (!access.admits(request.headers, method === 'GET')) return refuse(request, response);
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
    route(request, response, sendFile).catch((error) =>
      response.headersSent ? response.destroy() : sendError(response, error),
    );
  };
  const handler = siteHandler(SITE_FOLDER, first, { isPublic: true });
  return createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, handler).on('upgrade', (request, socket, head) => {
    const isAdmitted = access.admits(request.headers, false);
    if (isAdmitted && pathOf(request) === SERVICE_PATH) sockets.upgrade(request, socket, head);
    else socket.on('error', () => {}).end(`HTTP/1.1 ${isAdmitted ? '404 Not Found' : '401 Unauthorized'}\r\n\r\n`);
  });
}

async function signIn(access: Access, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const form = new URLSearchParams(String(await bodyOf(request, LIMITS.signIn)));
  if (!access.isToken(form.get('token')?.trim())) return refuse(request, response, { wasSignIn: true });
  response.writeHead(303, { location: pathOf(request), 'set-cookie': access.cookie(request.headers) }).end();
}

/** Its body only says which repo to check. What has changed is always learnt from git. */
async function webhook(team: Team, access: Access, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const body = await bodyOf(request, LIMITS.webhook);
  if (!access.admitsWebhook(request.headers, body))
    return sendJson(response, 401, {
      error: { code: 'auth-required', message: 'The webhook is not signed with this server’s secret.' },
    });
  const text = decodeText(body);
  // GitHub's default is a form with one field.
  const event = parseJson(text.startsWith('payload=') ? String(new URLSearchParams(text).get('payload')) : text) as {
    action?: string;
    repository?: { full_name?: string };
    project?: { path_with_namespace?: string };
  } | null;
  const checking = team.follower.checkNow(String(event?.repository?.full_name ?? event?.project?.path_with_namespace));
  // An organisation may have a new repo, or one fewer. A push has no action.
  if (checking === 0 || event?.action) team.roster.listSoon();
  sendJson(response, 202, { checking });
}

/** The body is the list of arguments. JSON has no undefined, so null stands for one that is left out. */
async function answerCall(call: Call, request: IncomingMessage, response: ServerResponse): Promise<void> {
  const args = parseJson(decodeText(await bodyOf(request, LIMITS.call)) || '[]');
  if (!Array.isArray(args))
    throw new TidemarkError('bad-argument', 'The body must be a JSON list of the call’s arguments.');
  const result = await call(
    pathOf(request).slice(API_PATH.length),
    args.map((arg) => arg ?? undefined),
  );
  if (!(result instanceof Blob)) return sendJson(response, 200, result);
  const bytes = Buffer.from(await result.arrayBuffer());
  response.writeHead(200, { 'content-type': 'application/octet-stream' }).end(bytes);
}
