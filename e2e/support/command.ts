import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { tempFolder } from './git';

export const COMMAND = resolve('build/cli/main.js');

const homes = [];

/** A daemon leaves when its cache is deleted. Until then it would make cards, and slow the next test. */
export async function endDaemons() {
  for (const home of homes.splice(0)) await deleteCache(home);
}

/** A daemon can write one more file before it notices. */
export const deleteCache = (home) => rm(join(home, 'tidemark'), { recursive: true, force: true, maxRetries: 10 });

export function isAlive(processId) {
  try {
    // One that has ended can linger as a zombie, where nothing collects orphans.
    return process.kill(processId, 0) && existsSync(`/proc/${processId}/cwd`) === existsSync('/proc/self/cwd');
  } catch {
    return false;
  }
}

/** The built command, over a cache of its own. `with` gives another client of the same cache. */
export function commandLine(more = {}, { script = COMMAND, ...options } = {}) {
  const env = { PATH: process.env.PATH, HOME: tempFolder('home'), XDG_CACHE_HOME: tempFolder('cache'), ...more };
  homes.push(env.XDG_CACHE_HOME);
  const cache = join(env.XDG_CACHE_HOME, 'tidemark/v3');
  const run = (...args) =>
    new Promise((done) =>
      execFile(process.execPath, [script, ...args], { env, maxBuffer: 2 ** 28, ...options }, (error, out, err) =>
        done({ code: error?.code ?? 0, out, err }),
      ),
    );
  return {
    env,
    cache,
    run,
    async json(...args) {
      const { out, err } = await run(...args, '--json');
      if (!out) throw new Error(`The command printed nothing. ${err}`);
      return JSON.parse(out);
    },
    with: (other, otherOptions = {}) => commandLine({ ...env, ...other }, { script, ...options, ...otherOptions }),
    /** The ids of the living processes that hold the cache. */
    owners: () =>
      (existsSync(join(cache, 'run')) ? readdirSync(join(cache, 'run')) : [])
        .map((name) => Number.parseInt(name, 10))
        .filter(isAlive),
    async agent({ roots = undefined, ...clientOptions } = {}) {
      const client = new Client(
        { name: 'test', version: '1' },
        { capabilities: roots ? { roots: {} } : {}, ...clientOptions },
      );
      if (roots)
        client.setRequestHandler('roots/list', () => ({ roots: roots.map((path) => ({ uri: `file://${path}` })) }));
      await client.connect(
        new StdioClientTransport({ command: process.execPath, args: [script, 'mcp'], env, ...options }),
      );
      const call = async (name, input = {}) => {
        const { content, isError } = await client.callTool({ name, arguments: input });
        return (isError ? 'Error: ' : '') + content[0].text;
      };
      return { call, client };
    },
  };
}
