import { execFile } from 'node:child_process';
import { resolve } from 'node:path';
import { tempFolder } from './git';

export const COMMAND = resolve('build/cli/main.js');

/** The built command, over a cache of its own. */
export function commandLine(more = {}) {
  const env = { PATH: process.env.PATH, HOME: tempFolder('home'), XDG_CACHE_HOME: tempFolder('cache'), ...more };
  const run = (...args) =>
    new Promise((done) =>
      execFile(process.execPath, [COMMAND, ...args], { env }, (error, out, err) =>
        done({ code: error?.code ?? 0, out, err }),
      ),
    );
  return { env, run, json: async (...args) => JSON.parse((await run(...args, '--json')).out) };
}
