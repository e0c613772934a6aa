/** Builds and packs the two extensions. They take the model, the grammars and the command from the app's build. */
import { cpSync, openAsBlob, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import react from '@vitejs/plugin-react';
import { createVSIX } from '@vscode/vsce';
import { Uint8ArrayWriter, ZipWriter } from '@zip.js/zip.js';
import { build, type InlineConfig, mergeConfig } from 'vite';
import { version } from '../package.json';
import { manifest as chromeManifest } from '../src/chrome/manifest';
import { manifest as editorManifest } from '../src/vscode/manifest';
import { browserConfig } from './browser-config';

const [CHROME, EDITOR] = ['build/chrome', 'build/vscode'].map((folder) => resolve(folder));
const COMMON: InlineConfig = { configFile: false, logLevel: 'warn', publicDir: false, build: { emptyOutDir: true } };

const assets = JSON.parse(readFileSync('dist/runtime/manifest.json', 'utf8'));
const forPage = (own: InlineConfig): InlineConfig =>
  [COMMON, { plugins: [react()] }, own].reduce((all, one) => mergeConfig(all, one), browserConfig(assets));

const writeJson = (path: string, value: object): void => writeFileSync(path, JSON.stringify(value, null, 2));

async function zipFolder(folder: string, to: string): Promise<void> {
  const zip = new ZipWriter(new Uint8ArrayWriter(), { useWebWorkers: false });
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map(({ parentPath, name }) => join(parentPath, name));
  for (const path of paths)
    await zip.add(relative(folder, path).replaceAll('\\', '/'), (await openAsBlob(path)).stream());
  writeFileSync(to, await zip.close());
}

async function buildForChrome(): Promise<void> {
  await build(
    forPage({
      root: 'src/chrome',
      build: {
        outDir: CHROME,
        modulePreload: { polyfill: false },
        rolldownOptions: {
          input: { panel: 'src/chrome/panel.html', background: 'src/chrome/background.ts' },
          output: { entryFileNames: '[name].js' },
        },
      },
    }),
  );
  for (const path of ['runtime', 'icon.svg', 'icon-192.png', 'licences.txt'])
    cpSync(join('dist', path), join(CHROME, path), { recursive: true });
  writeJson(join(CHROME, 'manifest.json'), chromeManifest(version));
  await zipFolder(CHROME, 'build/tidemark-chrome.zip');
}

/** The extension has the npm package's layout, so the daemon finds its files and can also serve `tidemark open`. */
async function buildForEditor(): Promise<void> {
  rmSync(EDITOR, { recursive: true, force: true });
  await build(
    forPage({
      publicDir: 'src/vscode/view/public',
      build: {
        outDir: join(EDITOR, 'build/view'),
        cssCodeSplit: false,
        modulePreload: false,
        rolldownOptions: {
          input: 'src/vscode/view/main.tsx',
          output: { entryFileNames: '[name].js', assetFileNames: '[name][extname]' },
        },
      },
    }),
  );
  await build({
    ...COMMON,
    ssr: { noExternal: true },
    build: {
      ssr: 'src/vscode/host/extension.ts',
      outDir: join(EDITOR, 'build/host'),
      target: 'node20',
      rolldownOptions: {
        external: ['vscode'],
        checks: { emptyImportMeta: false },
        output: { format: 'cjs', entryFileNames: '[name].js', chunkFileNames: '[name]-[hash].js' },
      },
    },
  });
  for (const path of ['dist', 'build/cli', 'LICENSE']) cpSync(path, join(EDITOR, path), { recursive: true });
  cpSync('src/vscode/README.md', join(EDITOR, 'README.md'));
  writeJson(join(EDITOR, 'package.json'), editorManifest(version));
  await createVSIX({
    cwd: EDITOR,
    packagePath: resolve('build/tidemark.vsix'),
    dependencies: false,
    allowMissingRepository: true,
    // The scan for secrets would read every grammar and the model as text.
    allowPackageAllSecrets: true,
    allowPackageEnvFile: true,
  });
  rmSync(EDITOR, { recursive: true });
}

await Promise.all([buildForChrome(), buildForEditor()]);
