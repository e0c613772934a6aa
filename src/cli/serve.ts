import { once } from 'node:events';
import { createServer, type Server } from 'node:http';
import { siteHandler } from '../adapters/node/site';
import { publicPolicy, type Variables } from '../relay/policy';
import { gitRelay } from './relay';

/** Fixed, because browser storage belongs to the origin: on another port the user's repos would seem lost. */
const DEFAULT_PORT = 7420;

export function parsePort(text: string | undefined, otherwise = DEFAULT_PORT): number {
  if (!text) return otherwise;
  if (!/^\d+$/.test(text) || Number(text) > 65_535)
    throw new Error(`“${text}” is not a port. Use a number up to 65535.`);
  return Number(text);
}

export interface Exposure {
  /** If set, the server accepts any host name, and the relay takes its limits from these variables. */
  publicWith?: Variables;
  address?: string;
}

/** Serves the built app and its git relay. */
export async function serveApp(folder: string, port: number, { publicWith, address }: Exposure = {}): Promise<Server> {
  if (address && !publicWith)
    throw new Error('--listen needs --public, which limits the hosts that the relay passes requests to.');
  const relay = gitRelay(publicWith && publicPolicy(publicWith));
  const server = createServer(siteHandler(folder, relay, { isPublic: Boolean(publicWith) }));
  const advice = `If Tidemark is running there, open http://localhost:${port}/. Otherwise free the port, or choose another with PORT or --port (each port has its own repos).`;
  await listen(server, port, address, advice);
  return server;
}

/** `advice` is added to the error if the port is in use. */
export async function listen(server: Server, port: number, address: string | undefined, advice: string): Promise<void> {
  try {
    await once(server.listen(port, address ?? '127.0.0.1'), 'listening');
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    throw new Error(`Port ${port} is already in use. ${advice}`);
  }
}
