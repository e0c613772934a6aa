/// <reference types="vitest/config" />
import react from '@vitejs/plugin-react';
import { tsImport } from 'tsx/esm/api';
import { defineConfig, mergeConfig, type UserConfig } from 'vite';

// Through tsx, because Vite's config loader wants an extension on every import below it.
const { prepareAssets } = await tsImport('./scripts/assets/prepare.ts', import.meta.url);
const { browserConfig } = await tsImport('./scripts/browser-config.ts', import.meta.url);
const { sitePlugins } = await tsImport('./scripts/site-plugins.ts', import.meta.url);
const { namedRelay, originSetting } = await tsImport('./scripts/hosting.ts', import.meta.url);
const { gitRelay } = await tsImport('./src/cli/relay.ts', import.meta.url);

/** Vite would bury the message under "failed to load config" and a stack trace. */
function exitWith({ message }: Error): never {
  console.error(`\n${message}\n`);
  process.exit(1);
}

export default defineConfig(
  async (): Promise<UserConfig> =>
    mergeConfig(browserConfig(await prepareAssets().catch(exitWith), namedRelay(), originSetting()), {
      plugins: [
        react(),
        sitePlugins.main,
        { name: 'git-relay', configureServer: (server) => void server.middlewares.use(gitRelay()) },
      ],
      worker: { plugins: () => [sitePlugins.worker] },
      optimizeDeps: { entries: ['index.html', 'workers/*.ts'] },
      test: { include: ['src/**/*.test.ts'], maxWorkers: '100%', testTimeout: 120_000, hookTimeout: 60_000 },
    } satisfies UserConfig),
);
