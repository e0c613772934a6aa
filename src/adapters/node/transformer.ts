import { pathToFileURL } from 'node:url';
import { untilItWorks } from '../../core/async';
import { isRemote } from '../../core/models/choice';
import type { Models, SentenceModel } from '../../engine/ports';
import { BUILT_IN, builtInFiles } from '../embedders/built-in';
import { hubFiles } from '../embedders/model-files';
import type { Runtime } from '../embedders/transformer';
import { RemoteEmbedder } from '../providers/remote-embedder';
import type { FolderAssets } from './assets';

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

export function nodeModels(assets: FolderAssets): Models {
  return (model, key) => {
    if (isRemote(model)) return new RemoteEmbedder(model, key);
    const load = untilItWorks(async () => {
      const runtime = await runtimeOf(assets);
      const { loadLocalModel, embedInTurn } = await import('../embedders/local-embedder');
      return embedInTurn.bind(undefined, await loadLocalModel(model, hubFiles(model), async () => runtime), model);
    });
    return { batchSize: 8, embed: async (texts, role) => (await load())(texts, role) };
  };
}
