import { defineConfig } from 'vite';

/** Bundles the command with all that it imports, so that installing it needs no other package. */
export default defineConfig({
  publicDir: false,
  ssr: { noExternal: true },
  plugins: [
    {
      // The library requires the native runtime in a way that no bundler follows. It is given the WASM one instead.
      name: 'no-native-runtime',
      transform: {
        filter: { id: /transformers\.node/ },
        handler: (code) => ({ code: code.replace('requireFromHere("onnxruntime-node")', '{}'), map: null }),
      },
    },
  ],
  build: {
    ssr: 'src/cli/main.ts',
    outDir: 'build/cli',
    target: 'node20',
    rolldownOptions: {
      checks: { eval: false, importIsUndefined: false },
      output: {
        chunkFileNames: '[name]-[hash].js',
        postBanner: ({ isEntry }) => (isEntry ? '#!/usr/bin/env node' : ''),
      },
    },
  },
});
