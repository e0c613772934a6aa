import type { IncomingMessage, ServerResponse } from 'node:http';
import sirv from 'sirv';

export function isLoopbackHost(host: string): boolean {
  return /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/.test(host);
}

export type Handler = (request: IncomingMessage, response: ServerResponse, next: () => void) => void;

/** The files in these folders have a hash in their names, so they can be cached for ever. */
export const HASHED_FOLDERS = ['assets', 'runtime'];
export const IMMUTABLE_CACHE_CONTROL = 'max-age=31536000, immutable';

/**
 * Cross-origin isolation lets a chosen model run on several threads. Under `require-corp`, a page could not tell a provider
 * that refuses it from one that is down.
 */
export const ISOLATION = {
  'cross-origin-opener-policy': 'same-origin',
  'cross-origin-embedder-policy': 'credentialless',
};

/** Serves the built app. `first` is middleware that can answer a request before the static files are tried. */
export function siteHandler(
  folder: string,
  first: Handler,
  { isPublic = false } = {},
): (request: IncomingMessage, response: ServerResponse) => void {
  const files = sirv(folder, {
    dev: true,
    etag: true,
    setHeaders: (response, path) =>
      response.setHeader(
        'cache-control',
        HASHED_FOLDERS.includes(path.split('/')[1]) ? IMMUTABLE_CACHE_CONTROL : 'no-cache',
      ),
  });
  return (request, response) => {
    for (const [name, value] of Object.entries(ISOLATION)) response.setHeader(name, value);
    // The app asks for no ranges, and sirv throws on one that ends before it starts.
    delete request.headers.range;
    if (isPublic || isLoopbackHost(request.headers.host ?? ''))
      first(request, response, () => files(request, response));
    else response.writeHead(403).end('Tidemark answers only on localhost.');
  };
}
