import { pathToFileURL } from 'node:url';
import type { SentenceModel } from '../../engine/ports';
import type { folderAssets } from './assets';

/** The same WASM runtime as in the browser, so that vectors are the same and nothing native is needed. */
export async function loadNodeTransformer(assets: ReturnType<typeof folderAssets>): Promise<SentenceModel> {
  // The library looks for this when it is first imported.
  Object.assign(globalThis, { [Symbol.for('onnxruntime')]: await import('onnxruntime-web') });
  const { loadTransformer } = await import('../embedders/transformer');
  return loadTransformer(assets.load, pathToFileURL(assets.pathOf('onnx-runtime.js')).href);
}
