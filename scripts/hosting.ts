/** Writes the files that Cloudflare needs to host the built site and its relay. Other hosts ignore them. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'vite';
import { HASHED_FOLDERS, IMMUTABLE_CACHE_CONTROL, ISOLATION } from '../src/adapters/node/site';
import type { OriginSetting } from '../src/core/shared-origin';
import { RELAY_PATH } from '../src/core/source/relay';

const WORKER = '_worker.js';

const rule = (path: string, headers: Record<string, string>): string =>
  [path, ...Object.entries(headers).map(([name, value]) => `  ${name}: ${value}`), ''].join('\n');

export async function buildForCloudflare(root: string, outDir: string): Promise<void> {
  const files = {
    _headers: [
      rule('/*', ISOLATION),
      ...HASHED_FOLDERS.map((folder) => rule(`/${folder}/*`, { 'cache-control': IMMUTABLE_CACHE_CONTROL })),
    ].join('\n'),
    // Only the relay's requests then count against the account's limit.
    '_routes.json': JSON.stringify({ version: 1, include: [`/${RELAY_PATH}*`], exclude: [] }),
    '.assetsignore': `${WORKER}\n_routes.json\n`,
  };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(outDir, name), text);
  await build({
    root,
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    build: {
      outDir,
      emptyOutDir: false,
      minify: false,
      lib: { entry: 'workers/cloudflare.ts', formats: ['es'], fileName: () => WORKER },
    },
  });
}

export function originSetting(given = process.env.TIDEMARK_ORIGIN ?? ''): OriginSetting {
  if (given === '' || given === 'own' || given === 'shared') return given;
  throw new Error('TIDEMARK_ORIGIN must be "own" or "shared".');
}

/** Returns the URL of another site whose relay to use, for a host that cannot run a relay itself. */
export function namedRelay(given = process.env.TIDEMARK_RELAY): string {
  if (!given) return '';
  const site = `${given.trim().replace(/\/+(git-relay\/?)?$/, '')}/`;
  if (/^https?:\/\/[^@?#]+$/.test(site) && URL.canParse(site)) return site;
  throw new Error('TIDEMARK_RELAY must be the URL of a site that has a relay, such as https://tidemark.example.com/.');
}
