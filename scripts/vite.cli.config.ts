import { readFileSync } from 'node:fs';
import { defineConfig } from 'vite';

const SQLITE = 'node-sqlite3-wasm.wasm';

/** Bundles the command with all that it imports, so that installing it needs no other package. */
export default defineConfig({
  publicDir: false,
  ssr: { noExternal: true },
  plugins: [
    {
      // Transformers.js loads its native runtime in a way that cannot be bundled. We give it the WASM one instead.
      name: 'no-native-runtime',
      transform: {
        filter: { id: /transformers\.node/ },
        handler: (code) => ({ code: code.replace('requireFromHere("onnxruntime-node")', '{}'), map: null }),
      },
    },
    {
      name: 'files-beside-the-bundle',
      generateBundle() {
        const source = readFileSync(`node_modules/node-sqlite3-wasm/dist/${SQLITE}`);
        this.emitFile({ type: 'asset', fileName: SQLITE, source });
        this.emitFile({ type: 'asset', fileName: 'package.json', source: '{ "type": "commonjs" }' });
      },
    },
  ],
  // These turn off the optional native add-ons of `ws`, which gain little speed.
  define: { 'process.env.WS_NO_BUFFER_UTIL': 'true', 'process.env.WS_NO_UTF_8_VALIDATE': 'true' },
  build: {
    ssr: true,
    ssrEmitAssets: true,
    outDir: 'build/cli',
    target: 'node20',
    license: { fileName: 'licences.md' },
    rolldownOptions: {
      input: { main: 'src/cli/main.ts', daemon: 'src/cli/daemon-main.ts', thread: 'workers/node/thread.ts' },
      checks: { eval: false, emptyImportMeta: false, importIsUndefined: false },
      output: {
        // Node loads CommonJS in half the time of ES modules.
        format: 'cjs',
        // Names are kept for the stack traces in the daemon's log.
        minify: { mangle: false },
        entryFileNames: '[name].js',
        chunkFileNames: '[name]-[hash].js',
        postBanner: ({ name, isEntry }) => (isEntry && name === 'main' ? '#!/usr/bin/env node' : ''),
      },
    },
  },
});
