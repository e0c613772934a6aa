import { existsSync, mkdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { contentId } from '../../core/hash';
import { modelUrl } from '../../core/models/cache';
import type { LocalModel } from '../../core/models/choice';
import type { SentenceModel } from '../../engine/ports';
import { BUILT_IN, builtInFiles } from '../embedders/built-in';
import { hubFiles, type ModelFiles } from '../embedders/model-files';
import type { Runtime } from '../embedders/transformer';
import type { FolderAssets } from './assets';
import { writeWhole } from './sealed-file';

/** The same WASM runtime as in the browser, so that vectors are the same and nothing native is needed. */
async function runtimeOf(assets: FolderAssets): Promise<Runtime> {
  // The library looks for this when it is first imported, so that import has to come after.
  Object.assign(globalThis, { [Symbol.for('onnxruntime')]: await import('onnxruntime-web') });
  return {
    script: pathToFileURL(assets.pathOf('onnx-runtime.js')).href,
    binary: await (await assets.load('onnx-runtime.wasm')).arrayBuffer(),
    threads: 1,
  };
}

export async function loadNodeTransformer(assets: FolderAssets): Promise<SentenceModel> {
  const runtime = await runtimeOf(assets);
  const { loadTransformer } = await import('../embedders/transformer');
  return loadTransformer(BUILT_IN.id, builtInFiles(assets.load), runtime, { firstTokens: BUILT_IN.cardTokens });
}

/** As `withCachedFiles` does in a browser, it keeps the files only of a model that loads. An empty one stands for one that is absent. */
export async function loadNodeModel(assets: FolderAssets, folder: string, model: LocalModel): Promise<SentenceModel> {
  const runtime = await runtimeOf(assets);
  const { loadLocalModel } = await import('../embedders/local-embedder');
  const fetched = new Map<string, Blob | undefined>();
  const files: ModelFiles = async (file) => {
    const path = join(folder, contentId(modelUrl(model, file)));
    if (existsSync(path)) return statSync(path).size > 0 ? new Blob([readFileSync(path)]) : undefined;
    return fetched.set(path, await hubFiles(model)(file)).get(path);
  };
  const loaded = await loadLocalModel(model, files, async () => runtime);
  mkdirSync(folder, { recursive: true });
  for (const [path, blob] of fetched) writeWhole(path, new Uint8Array((await blob?.arrayBuffer()) ?? []));
  return loaded;
}
