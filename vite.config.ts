/// <reference types="vitest/config" />
import react from '@vitejs/plugin-react';
import { tsImport } from 'tsx/esm/api';
import { defaultClientConditions, defineConfig, type UserConfig } from 'vite';

// Through tsx, because Vite's config loader wants an extension on every import below it.
const { prepareAssets } = await tsImport('./scripts/assets/prepare.ts', import.meta.url);
const { sitePlugins } = await tsImport('./scripts/site-plugins.ts', import.meta.url);
const { namedRelay } = await tsImport('./scripts/hosting.ts', import.meta.url);
const { gitRelay } = await tsImport('./src/cli/relay.ts', import.meta.url);

export default defineConfig(
  async ({ mode }): Promise<UserConfig> => ({
    base: './',
    plugins: [
      react(),
      sitePlugins.main,
      { name: 'git-relay', configureServer: (server) => void server.middlewares.use(gitRelay()) },
    ],
    define: {
      __ASSETS__: JSON.stringify(await prepareAssets({ needModel: mode === 'test' })),
      __RELAY_SITE__: JSON.stringify(namedRelay()),
    },
    // Keeps the ONNX runtime's 27 MB WASM file out of the bundle.
    resolve: { conditions: ['onnxruntime-web-use-extern-wasm', ...defaultClientConditions] },
    // web-tree-sitter holds an `eval` for a kind of WASM module that no grammar is.
    worker: { format: 'es', plugins: () => [sitePlugins.worker], rolldownOptions: { checks: { eval: false } } },
    optimizeDeps: { entries: ['index.html', 'workers/*.ts'] },
    build: {
      target: 'es2023',
      chunkSizeWarningLimit: 1000,
      rolldownOptions: { checks: { moduleLevelDirective: false } },
    },
    test: { include: ['src/**/*.test.ts'], maxWorkers: '100%', testTimeout: 120_000, hookTimeout: 60_000 },
  }),
);
