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
import { writeAtomically } from './sealed-file';

/** Node uses the browser's WASM runtime, so that vectors are identical and no native code is needed. */
async function runtimeOf(assets: FolderAssets): Promise<Runtime> {
  // @huggingface/transformers reads this global when it is first imported, so it must be imported after this.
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

/** Like `withCachedFiles`, this caches the files only if the model loads. An empty file records a missing one. */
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
  for (const [path, blob] of fetched) writeAtomically(path, new Uint8Array((await blob?.arrayBuffer()) ?? []));
  return loaded;
}
