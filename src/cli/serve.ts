import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { siteHandler } from '../adapters/node/site';
import { gitRelay } from './relay';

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
  const server = createServer(siteHandler(folder, gitRelay));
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
