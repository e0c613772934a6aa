import type { Server } from 'node:http';
import { join, resolve } from 'node:path';
import { cacheFolder } from '../daemon/installation';
import { Access } from '../team/access';
import { teamServer } from '../team/server';
import { Team } from '../team/team';
import { teamMcp } from './mcp/team-server';
import { listen, parsePort } from './serve';

/** This differs from the app's port, where a browser's service worker would intercept the requests. */
const DEFAULT_PORT = 7421;
const POLL_INTERVAL_MS = 1000;

interface Options {
  team: string;
  data?: string;
  port?: string;
  listen?: string;
}

export async function serveTeam(options: Options): Promise<Server> {
  const port = parsePort(options.port, DEFAULT_PORT);
  const folder = resolve(options.data ?? join(cacheFolder(), '../team'));
  const access = new Access(process.env, port, folder);
  const team = await Team.open({ settingsFile: options.team, folder, env: process.env });
  process.once('exit', () => team.close());
  setInterval(() => {
    if (team.isInPlace) return;
    console.error(`tidemark: ${folder} has been deleted, so the server stops.`);
    process.exit(2);
  }, POLL_INTERVAL_MS);
  const server = teamServer(team, access, teamMcp);
  await listen(server, port, options.listen, 'Choose another with PORT or --port.');
  return server;
}
