import { defineConfig } from 'vite';

/** Bundles the command with all that it imports, so that installing it needs no other package. */
export default defineConfig({
  publicDir: false,
  ssr: { noExternal: true },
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
