import { defaultClientConditions, type UserConfig } from 'vite';
import type { AssetManifest } from '../src/adapters/assets/manifest';
import type { OriginSetting } from '../src/core/shared-origin';

/** The Vite settings that the site and the extensions share. */
export function browserConfig(assets: AssetManifest, relaySite = '', origin: OriginSetting = ''): UserConfig {
  return {
    base: './',
    define: {
      __ASSETS__: JSON.stringify(assets),
      __RELAY_SITE__: JSON.stringify(relaySite),
      __ORIGIN_SETTING__: JSON.stringify(origin),
    },
    // Keeps the ONNX runtime's 27 MB WASM file out of the bundle.
    resolve: { conditions: ['onnxruntime-web-use-extern-wasm', ...defaultClientConditions] },
    // web-tree-sitter contains an `eval`, but only for a kind of WASM module that the grammars do not use.
    worker: { format: 'es', rolldownOptions: { checks: { eval: false } } },
    build: {
      target: 'es2023',
      chunkSizeWarningLimit: 1000,
      rolldownOptions: { checks: { moduleLevelDirective: false } },
    },
  };
}
