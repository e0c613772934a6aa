import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import sirv from 'sirv';
import { gitRelay, isLoopbackHost } from './relay';

/** Fixed, because browser storage belongs to the origin: on another port the user's repos would seem lost. */
const DEFAULT_PORT = 7420;

export function parsePort(text: string | undefined): number {
  if (!text) return DEFAULT_PORT;
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new Error(`“${text}” is not a port. Use a number up to 65535.`);
  return Number(text);
}

/** Serves the built app and its git relay on loopback. */
export async function serveApp(folder: string, port: number): Promise<Server> {
  const files = sirv(folder, {
    dev: true,
    etag: true,
    setHeaders: (response, path) =>
      response.setHeader(
        'cache-control',
        /^\/(assets|runtime)\//.test(path) ? 'max-age=31536000, immutable' : 'no-cache',
      ),
  });
  const server = createServer((request, response) => {
    // Cross-origin isolation lets a chosen model run on several threads. Under `require-corp`, a page could not tell a
    // provider that refuses it from one that is down.
    response
      .setHeader('cross-origin-opener-policy', 'same-origin')
      .setHeader('cross-origin-embedder-policy', 'credentialless');
    // The app asks for no ranges, and sirv throws on one that ends before it starts.
    delete request.headers.range;
    if (!isLoopbackHost(request.headers.host ?? '')) response.writeHead(403).end('Tidemark answers only on localhost.');
    else gitRelay(request, response, () => files(request, response));
  });
  try {
    await once(server.listen(port, '127.0.0.1'), 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new Error(
      `Port ${port} is already in use. If Tidemark is running there, open http://localhost:${port}/. Otherwise free the port, or choose another with PORT or --port (each port has its own repos).`,
    );
  }
  return server;
}
