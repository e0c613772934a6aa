import { spawn } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { expect } from '@playwright/test';
import WebSocket from 'ws';
import { COMMAND } from './command';
import { tempFolder } from './git';
import { freePort } from './servers';

export const ACCESS_TOKEN = 'only-for-these-tests';
export const WEBHOOK_SECRET = 'only-for-these-webhooks';
const BEARER = { authorization: `Bearer ${ACCESS_TOKEN}` };

export const signature = (body, secret) => ({
  'x-hub-signature-256': `sha256=${createHmac('sha256', secret).update(body).digest('hex')}`,
});

export const upgradeStatus = (origin, headers) =>
  new Promise((resolve) => {
    const socket = new WebSocket(`${origin}/service`, { headers });
    socket
      .on('open', () => resolve(socket.close() ?? 101))
      .on('unexpected-response', (_, { statusCode }) => resolve(statusCode));
  });

export const signIn = (origin, token, headers = {}) =>
  fetch(origin, { method: 'POST', headers, body: new URLSearchParams({ token }), redirect: 'manual' });

const running = new Set();

export async function endTeams() {
  for (const team of running) await team.stop('SIGKILL');
}
// First, since their folders cannot be removed while they write there.
process.prependListener('exit', () => {
  for (const { process } of running) process.kill('SIGKILL');
});

const ALLOCATOR = Object.fromEntries(Object.entries(process.env).filter(([name]) => name.startsWith('MALLOC_')));

/** The built command as a team's server, over a folder of its own. */
export async function startTeam(settings, env = {}) {
  const [home, port] = [tempFolder('team'), await freePort()];
  const [file, data, origin] = [join(home, 'team.json'), join(home, 'data'), `http://127.0.0.1:${port}`];
  const get = (path) => fetch(origin + path, { headers: BEARER });
  const team = {
    origin,
    file,
    data,
    log: '',
    process: undefined,
    get,
    write: (settings) =>
      writeFileSync(file, typeof settings === 'string' ? settings : JSON.stringify(settings, null, 2)),
    async start(more = {}) {
      team.process = spawn(
        process.execPath,
        [COMMAND, 'serve', '--team', file, '--data', data, '--port', String(port)],
        {
          env: {
            PATH: process.env.PATH,
            ...ALLOCATOR,
            HOME: home,
            TIDEMARK_ACCESS_TOKEN: ACCESS_TOKEN,
            TIDEMARK_WEBHOOK_SECRET: WEBHOOK_SECRET,
            ...env,
            ...more,
          },
        },
      );
      running.add(team);
      team.process.stderr.on('data', (text) => (team.log += text));
      const ended = once(team.process, 'close').then(() => running.delete(team) && 'ended');
      if ((await Promise.race([once(team.process.stdout, 'data'), ended])) === 'ended') throw new Error(team.log);
    },
    async stop(signal = 'SIGTERM') {
      if (team.process.kill(signal)) await once(team.process, 'close');
    },
    async call(name, ...args) {
      const response = await fetch(`${origin}/api/${name}`, {
        method: 'POST',
        headers: BEARER,
        body: JSON.stringify(args),
      });
      if (response.headers.get('content-type') === 'application/octet-stream') return response.blob();
      const body = await response.json();
      if (!response.ok) throw Object.assign(new Error(body.error.message), body.error, { status: response.status });
      return body;
    },
    paths: async (...args) => [...new Set((await team.call('search', ...args)).hits.map(({ path }) => path))],
    status: async () => (await get('/status.json')).json(),
    metric: async (name) => Number(new RegExp(`^${name} (\\S+)`, 'm').exec(await (await get('/metrics')).text())?.[1]),
    /** Until exactly these repos are listed, each current at its commit. */
    reaches: (commits, timeout = 60_000) =>
      expect
        .poll(
          async () =>
            Object.fromEntries(
              (await team.status()).repos.map(({ name, state, build, commit, error }) => [
                name,
                state === 'current' && !build ? commit : (error?.message ?? state),
              ]),
            ),
          { timeout, intervals: [100, 250] },
        )
        .toEqual(commits),
    async agent(clientOptions = {}) {
      const client = new Client({ name: 'test', version: '1' }, clientOptions);
      await client.connect(
        new StreamableHTTPClientTransport(new URL(`${origin}/mcp`), { requestInit: { headers: BEARER } }),
      );
      const call = async (name, input = {}) => {
        const { content, isError } = await client.callTool({ name, arguments: input });
        return (isError ? 'Error: ' : '') + content[0].text;
      };
      return { call, client };
    },
  };
  team.write(settings);
  await team.start();
  return team;
}
