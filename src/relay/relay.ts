/** Forwards git's two read-only smart-HTTP requests, since most git hosts do not allow CORS. It logs nothing. */
import { REDIRECT_HEADER, RELAY_HEADER, RELAY_PATH, relayAllows } from '../core/source/relay';
import type { Policy } from './policy';

const PREFIX = `/${RELAY_PATH}`;
const MAX_REDIRECTS = 5;
const MAX_REQUEST_BYTES = 2 ** 20;
const MAX_REASON_BYTES = 1000;
const FORWARDED_HEADERS = ['accept', 'content-type', 'git-protocol', 'authorization'];

export const isRelayPath = (path: string): boolean => path.startsWith(PREFIX);

export async function relay(request: Request, policy: Policy, send: typeof fetch): Promise<Response> {
  const isAdmitted = policy.admits(request);
  const response = isAdmitted ? await answer(request, policy, send) : refusal('The relay answers only its own site.');
  const [{ headers }, origin] = [response, request.headers.get('origin')];
  headers.set('cache-control', 'no-store');
  headers.set('x-content-type-options', 'nosniff');
  if (isAdmitted && !headers.has(RELAY_HEADER)) headers.set(RELAY_HEADER, 'ok');
  if (isAdmitted && origin) {
    headers.set('access-control-allow-origin', origin);
    headers.set('access-control-expose-headers', `${RELAY_HEADER}, ${REDIRECT_HEADER}`);
  }
  return response;
}

const refusal = (reason: string): Response => new Response(reason, { status: 403 });

/** The page shows `reason` to explain why the host is unreachable. */
function failure(status: number, reason: string): Response {
  return new Response(null, { status, headers: { [RELAY_HEADER]: reason.replace(/[^ -~]/g, '') } });
}

async function answer(request: Request, policy: Policy, send: typeof fetch): Promise<Response> {
  const { pathname, search } = new URL(request.url);
  if (request.method === 'OPTIONS') {
    const headers = { 'access-control-allow-headers': String(FORWARDED_HEADERS), 'access-control-max-age': '7200' };
    return new Response(null, { status: 204, headers });
  }
  if (pathname === PREFIX) return Response.json({ origins: policy.origins, maxBytes: policy.maxBytes });
  const target = pathname.slice(PREFIX.length).replace('/', '://') + search;
  if (!URL.canParse(target) || !isGitRead(request.method, new URL(target)))
    return refusal('The relay passes on only git fetches.');
  return forward(request, new URL(target), policy, send).catch((error: Error) => failure(502, causeOf(error)));
}

function isGitRead(method: string, { protocol, pathname, search, username, password }: URL): boolean {
  if (!/^https?:$/.test(protocol) || username || password) return false;
  if (method === 'GET') return pathname.endsWith('/info/refs') && search === '?service=git-upload-pack';
  return method === 'POST' && pathname.endsWith('/git-upload-pack') && search === '';
}

async function forward(request: Request, target: URL, policy: Policy, send: typeof fetch): Promise<Response> {
  const { method, signal } = request;
  // The body is buffered, since a redirect sends it again.
  const body = request.body && (await new Response(cutOffPast(MAX_REQUEST_BYTES, request.body)).arrayBuffer());
  if (body && body.byteLength > MAX_REQUEST_BYTES) return failure(413, 'the request is too large for the relay');
  const headers = new Headers([...request.headers].filter(([name]) => FORWARDED_HEADERS.includes(name)));
  // Some hosts speak the smart protocol only to a client that calls itself git.
  headers.set('user-agent', 'git/tidemark');

  let url = target;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (!relayAllows(policy, url))
      return failure(
        403,
        `${redirects > 0 ? `it redirects to ${url.origin}, which` : 'it'} is not on the relay's list`,
      );
    const reply = await send(url.href, { method, headers, body, redirect: 'manual', signal });
    const location = reply.headers.get('location');
    if (!location || reply.status < 300 || reply.status >= 400) {
      const response = await passBack(reply, policy);
      // Git sends its later requests to where the first one ended, and some hosts redirect only that one.
      if (redirects > 0) response.headers.set(REDIRECT_HEADER, url.href);
      return response;
    }
    await reply.body?.cancel();
    url = new URL(location, url);
    // A redirect away from git's endpoints, such as to a sign-in page, is reported as a missing login.
    if (!isGitRead(method, url)) return new Response(null, { status: 401 });
    if (url.origin !== target.origin) headers.delete('authorization');
  }
  return failure(502, 'too many redirects');
}

/** Returns only git replies and the start of plain-text errors, so the relay cannot be used to read other pages. */
async function passBack({ status, headers, body }: Response, { maxBytes }: Policy): Promise<Response> {
  const type = headers.get('content-type') ?? '';
  const gitType = /^application\/x-git-upload-pack-\w+/.exec(type)?.[0];
  if (body && gitType)
    return new Response(maxBytes ? cutOffPast(maxBytes, body) : body, { status, headers: { 'content-type': gitType } });
  if (body && status >= 400 && type.startsWith('text/plain'))
    return new Response(cutOffPast(MAX_REASON_BYTES - 1, body), { status, headers: { 'content-type': 'text/plain' } });
  await body?.cancel();
  return new Response(null, { status });
}

/** Ends the stream cleanly one byte past the limit, so that a reader can tell the limit from a broken connection. */
function cutOffPast(limit: number, stream: ReadableStream<Uint8Array>): ReadableStream<Uint8Array> {
  let room = Math.floor(limit) + 1;
  const reader = stream.getReader();
  return new ReadableStream({
    async pull(cut) {
      const { value } = await reader.read();
      if (value) cut.enqueue(value.subarray(0, room));
      room -= value?.length ?? room;
      if (room > 0) return;
      cut.close();
      await reader.cancel();
    },
    cancel: (reason) => reader.cancel(reason),
  });
}

/** System codes such as ECONNREFUSED are shown. The HTTP library's messages are not, since they can quote a header. */
function causeOf({ cause }: Error): string {
  const { code = 'UND_' } = (cause ?? {}) as { code?: string };
  if (!code.startsWith('UND_')) return code;
  return code.endsWith('TIMEOUT') ? 'it timed out' : 'the connection failed';
}
