import type { IncomingMessage, ServerResponse } from 'node:http';
import sirv from 'sirv';

export function isLoopbackHost(host: string): boolean {
  return /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(host);
}

export type Handler = (request: IncomingMessage, response: ServerResponse, next: () => void) => void;

/** Serves the built app on loopback. `first` may answer a request in its place. */
export function siteHandler(
  folder: string,
  first: Handler,
): (request: IncomingMessage, response: ServerResponse) => void {
  const files = sirv(folder, {
    dev: true,
    etag: true,
    setHeaders: (response, path) =>
      response.setHeader(
        'cache-control',
        /^\/(assets|runtime)\//.test(path) ? 'max-age=31536000, immutable' : 'no-cache',
      ),
  });
  return (request, response) => {
    // Cross-origin isolation lets a chosen model run on several threads. Under `require-corp`, a page could not tell a
    // provider that refuses it from one that is down.
    response
      .setHeader('cross-origin-opener-policy', 'same-origin')
      .setHeader('cross-origin-embedder-policy', 'credentialless');
    // The app asks for no ranges, and sirv throws on one that ends before it starts.
    delete request.headers.range;
    if (!isLoopbackHost(request.headers.host ?? '')) response.writeHead(403).end('Tidemark answers only on localhost.');
    else first(request, response, () => files(request, response));
  };
}
