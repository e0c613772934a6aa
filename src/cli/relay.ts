/** Passes git's two read-only smart-HTTP requests on for the app's own page, since most git hosts refuse pages. */
import type { IncomingMessage, ServerResponse } from 'node:http';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import type { ReadableStream } from 'node:stream/web';
import { gitFetch } from '../adapters/node/git-network';
import { isLoopbackHost } from '../adapters/node/site';
import { REDIRECT_HEADER, RELAY_HEADER, RELAY_PATH } from '../core/source/relay';

const MOST_REDIRECTS = 5;
const LARGEST_REQUEST = 2 ** 20;
const LONGEST_REASON = 1000;
const FORWARDED_HEADERS = ['accept', 'content-type', 'git-protocol', 'authorization'];

/** The Host check stops DNS rebinding; the others stop other sites and other ports of this machine. */
function isFromOwnPage({ headers }: IncomingMessage): boolean {
  const { host = '', origin, 'sec-fetch-site': site } = headers;
  return (
    isLoopbackHost(host) &&
    (origin === undefined || origin === `http://${host}`) &&
    (site === undefined || site === 'same-origin')
  );
}

function isGitRead(method: string | undefined, { protocol, pathname, search, username }: URL): boolean {
  if (!/^https?:$/.test(protocol) || username) return false;
  if (method === 'GET') return pathname.endsWith('/info/refs') && search === '?service=git-upload-pack';
  return method === 'POST' && pathname.endsWith('/git-upload-pack') && search === '';
}

/** Connect-style middleware. */
export function gitRelay(request: IncomingMessage, response: ServerResponse, next: () => void): void {
  const prefix = `/${RELAY_PATH}`;
  if (!request.url?.startsWith(prefix)) return next();
  response.setHeader('cache-control', 'no-store').setHeader('x-content-type-options', 'nosniff');
  if (!isFromOwnPage(request)) return refuse(response, 'The relay answers only the page that it serves.');
  response.setHeader(RELAY_HEADER, 'ok');
  if (request.url === prefix) return void response.writeHead(204).end();

  const target = request.url.slice(prefix.length).replace('/', '://');
  if (!URL.canParse(target) || !isGitRead(request.method, new URL(target)))
    return refuse(response, 'The relay passes on only git fetches.');
  forward(request, response, new URL(target)).catch((error: Error & { cause?: { code?: string } }) => {
    if (response.headersSent) response.destroy();
    else response.writeHead(502, { [RELAY_HEADER]: causeOf(error) }).end();
  });
}

function refuse(response: ServerResponse, reason: string): void {
  response.writeHead(403, { 'content-type': 'text/plain' }).end(reason);
}

async function forward(request: IncomingMessage, response: ServerResponse, target: URL): Promise<void> {
  const left = new AbortController();
  response.on('close', () => left.abort());
  const { method } = request;
  const body = method === 'POST' ? await readBody(request) : undefined;
  const headers = new Headers();
  for (const name of FORWARDED_HEADERS) if (request.headers[name]) headers.set(name, String(request.headers[name]));

  let url = target;
  for (let redirects = 0; redirects <= MOST_REDIRECTS; redirects++) {
    const reply = await gitFetch()(url, { method, headers, body, redirect: 'manual', signal: left.signal });
    const location = reply.headers.get('location');
    if (!location || reply.status < 300 || reply.status >= 400) {
      // Git sends its later requests to where the first one ended, and some hosts redirect only that one.
      if (redirects > 0) response.setHeader(REDIRECT_HEADER, url.href);
      return passBack(reply, response);
    }
    await reply.body?.cancel();
    url = new URL(location, url);
    // Such as to a sign-in page.
    if (!isGitRead(method, url)) return void response.writeHead(401).end();
    if (url.origin !== target.origin) headers.delete('authorization');
  }
  throw new Error('too many redirects');
}

/** Only git's own replies and the start of a refusal in plain text are passed on, so the relay cannot be used to read other pages. */
async function passBack(reply: Response, response: ServerResponse): Promise<void> {
  const type = reply.headers.get('content-type') ?? '';
  if (reply.status >= 400 && type.startsWith('text/plain')) {
    const start = await reply.body?.getReader().read();
    return void response
      .writeHead(reply.status, { 'content-type': 'text/plain' })
      .end(start?.value?.subarray(0, LONGEST_REASON));
  }
  if (!reply.body || !type.startsWith('application/x-git-upload-pack-'))
    return void response.writeHead(reply.status).end();
  response.writeHead(reply.status, { 'content-type': type });
  await pipeline(Readable.fromWeb(reply.body as ReadableStream), response);
}

async function readBody(request: IncomingMessage): Promise<Uint8Array<ArrayBuffer>> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of request) {
    size += part.length;
    if (size > LARGEST_REQUEST) throw new Error('request too large');
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** The system's codes, such as ECONNREFUSED, are known to users. Those of the HTTP library are not. */
function causeOf({ message, cause }: Error & { cause?: { code?: string } }): string {
  if (cause?.code?.startsWith('UND_')) return cause.code.endsWith('TIMEOUT') ? 'it timed out' : 'the connection broke';
  return (cause?.code ?? message).replace(/[^ -~]/g, '');
}
