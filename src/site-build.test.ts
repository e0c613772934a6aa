import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, readdirSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { tempFolder } from '../e2e/support/git';
import { listen } from '../e2e/support/servers';

const hub = await listen((_request, response) => response.writeHead(503).end());
afterAll(hub.close);

/** Runs Vite in a checkout that has no model yet, with a hub that is down. */
async function viteWithoutHub(command, env = {}) {
  const cwd = tempFolder();
  for (const path of ['index.html', 'package.json', 'tsconfig.json', 'vite.config.ts', 'scripts', 'src', 'workers'])
    cpSync(path, join(cwd, path), { recursive: true });
  cpSync('.cache', join(cwd, '.cache'), {
    recursive: true,
    dereference: true,
    filter: (path) => /^\.cache($|.derived-)/.test(path),
  });
  symlinkSync(resolve('node_modules'), join(cwd, 'node_modules'));
  const vite = spawn(process.execPath, [resolve('node_modules/vite/bin/vite.js'), command], {
    cwd,
    env: { PATH: process.env.PATH, HF_ENDPOINT: hub.origin, ...env },
    stdio: ['ignore', 'ignore', 'pipe'],
  });
  const [errors, [code]] = await Promise.all([vite.stderr.toArray(), once(vite, 'exit')]);
  return { code, errors: errors.join(''), dist: join(cwd, 'dist') };
}

test.each(['build', 'dev'])('`vite %s` fails without the model, and names the ways on', async (command) => {
  const { code, errors, dist } = await viteWithoutHub(command);
  expect([code, existsSync(dist)]).toEqual([1, false]);
  expect(errors).toMatch(/answered 503.*HF_ENDPOINT.*TIDEMARK_MODEL_DIR.*TIDEMARK_WITHOUT_MODEL=1 [^\n]*\s*$/s);
});

test('the site is built without the model on request', async () => {
  const { code, dist } = await viteWithoutHub('build', { TIDEMARK_WITHOUT_MODEL: '1' });
  expect([code, existsSync(join(dist, 'index.html'))]).toEqual([0, true]);
  expect(readdirSync(join(dist, 'runtime')).filter((name) => name.endsWith('.onnx'))).toEqual([]);
});
