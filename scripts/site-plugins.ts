/** Vite plugins that add the site's content security policy, its licences and its service worker. */
import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type Plugin, type ResolvedConfig } from 'vite';
import { BUILT_IN } from '../src/adapters/embedders/built-in';
import { FROM_PACKAGES } from './assets/prepare';
import { buildForCloudflare } from './hosting';

/** Git hosts and model providers are the user's choice, so `connect-src` cannot list them. CodeMirror writes its styles inline. */
const POLICY =
  "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; " +
  "manifest-src 'self'; connect-src *; base-uri 'none'; form-action 'none'";

const packages = new Set<string>();

function notePackages(moduleIds: Iterable<string>): void {
  for (const id of moduleIds) {
    const folder = /^\0?(.*node_modules\/(@[^/]+\/)?[^/]+)/.exec(id)?.[1];
    if (folder) packages.add(folder);
  }
}

function licenceIn(folder: string): string {
  const files = readdirSync(folder).filter((name) => /^(licen[cs]e|copying|notice)/i.test(name));
  return files.map((name) => readFileSync(join(folder, name), 'utf8')).join('\n');
}

function licences(root: string): string {
  notePackages(Object.values(FROM_PACKAGES).map((file) => `${root}/node_modules/${file}`));
  const entries = [...packages].sort().map((folder) => {
    const { name, version, license, repository } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
    return `${name} ${version} (${license})\n${repository?.url ?? repository ?? ''}\n\n${licenceIn(folder)}`;
  });
  const model = `${BUILT_IN.id} (Apache-2.0)\nhttps://huggingface.co/${BUILT_IN.id}\n\n${licenceIn(join(root, 'node_modules/@huggingface/transformers'))}`;
  return [`Tidemark\n\n${licenceIn(root)}`, model, ...entries].join(`\n${'='.repeat(80)}\n`);
}

async function buildServiceWorker({ root, define, build: { outDir } }: ResolvedConfig): Promise<void> {
  const files = readdirSync(outDir, { recursive: true })
    .map((path) => String(path).replaceAll('\\', '/'))
    .filter((path) => path.includes('.') && !/^runtime\/|^sw\.js$|\.wasm$/.test(path))
    .sort();
  const hash = createHash('sha256');
  for (const file of files) hash.update(readFileSync(join(outDir, file)));
  const shell = {
    version: hash.digest('hex').slice(0, 12),
    entry: /assets\/[^"]+\.js/.exec(readFileSync(join(outDir, 'index.html'), 'utf8'))?.[0],
    files: Object.fromEntries(files.map((file) => [file, statSync(join(outDir, file)).size])),
  };
  await build({
    root,
    configFile: false,
    publicDir: false,
    logLevel: 'warn',
    define: { ...define, __SHELL__: JSON.stringify(shell) },
    build: {
      outDir,
      emptyOutDir: false,
      lib: { entry: 'workers/service.ts', formats: ['iife'], name: 'worker', fileName: () => 'sw.js' },
    },
  });
}

let config: ResolvedConfig;

const worker: Plugin = {
  name: 'note-packages',
  buildEnd() {
    notePackages(this.getModuleIds());
  },
};

const main: Plugin = {
  ...worker,
  name: 'site',
  apply: 'build',
  configResolved(resolved) {
    config = resolved;
  },
  transformIndexHtml: () => [
    { tag: 'meta', attrs: { 'http-equiv': 'Content-Security-Policy', content: POLICY }, injectTo: 'head-prepend' },
  ],
  async writeBundle() {
    writeFileSync(join(config.build.outDir, 'licences.txt'), licences(config.root));
    await buildServiceWorker(config);
    // This comes last: hosts do not serve these files, so they must not be in the service worker's list.
    await buildForCloudflare(config.root, config.build.outDir);
  },
};

export const sitePlugins = { main, worker };
