import { assetUrl, loadSiteAsset } from '../src/adapters/assets/site-assets';
import { BUILT_IN, builtInFiles } from '../src/adapters/embedders/built-in';
import { embedSequentially, loadLocalModel } from '../src/adapters/embedders/local-embedder';
import { withCachedFiles } from '../src/adapters/embedders/model-files';
import { loadTransformer, type Runtime } from '../src/adapters/embedders/transformer';
import { memoiseAsync, shared } from '../src/core/async';
import { fingerprintOf } from '../src/core/models/choice';
import type { SentenceModel } from '../src/engine/ports';
import { broadcastBus } from '../src/threads/bus';
import type { ModelWorker } from '../src/threads/shared-models';
import { serve } from '../src/threads/web-worker';

const MOST_THREADS = 4;
const bus = broadcastBus();

/** Fetches the script before it is imported, so that it is verified, cached for offline use and fetched once. */
const scriptUrl = (name: string): Promise<string> => loadSiteAsset(name).then(() => assetUrl(name));

async function plainRuntime(threads: number): Promise<Runtime> {
  return {
    script: await scriptUrl('onnx-runtime.js'),
    binary: await (await loadSiteAsset('onnx-runtime.wasm')).arrayBuffer(),
    threads,
  };
}

const fastestRuntime = memoiseAsync(async (): Promise<Runtime> => {
  // The runtime starts its threads from this worker, which can hang Firefox.
  const hasThreads = crossOriginIsolated && !navigator.userAgent.includes('Firefox/');
  const threads = hasThreads ? Math.min(navigator.hardwareConcurrency, MOST_THREADS) : 1;
  const adapter = await navigator.gpu?.requestAdapter();
  // A GPU that is emulated is slower than WASM.
  if (!adapter || adapter.info.isFallbackAdapter) return plainRuntime(threads);
  const unpacking = (await loadSiteAsset('webgpu/onnx-runtime-gpu.bin'))
    .stream()
    .pipeThrough(new DecompressionStream('gzip'));
  return {
    script: await scriptUrl('webgpu/onnx-runtime-gpu.js'),
    binary: await new Response(unpacking).arrayBuffer(),
    threads,
    gpu: adapter.features.has('shader-f16') ? 'fp16' : 'fp32',
  };
});

const builtIn = memoiseAsync(async () =>
  loadTransformer(BUILT_IN.id, builtInFiles(loadSiteAsset), await plainRuntime(1), {
    firstTokens: BUILT_IN.cardTokens,
  }),
);
const chosen = new Map<string, Promise<SentenceModel>>();

serve({
  embed: async (text) => (await builtIn()).embed(text),
  async embedWith(model, texts, role) {
    let reported = 0;
    const onBytes = (bytes: number): void => {
      if (Math.abs(bytes - reported) < 2 ** 20) return;
      reported = bytes;
      bus.send({ type: 'model-download', name: model.name, bytes });
    };
    const load = (): Promise<SentenceModel> =>
      withCachedFiles(model, onBytes, (files) => loadLocalModel(model, files, fastestRuntime));
    return embedSequentially(await shared(chosen, fingerprintOf(model), load), model, texts, role);
  },
} satisfies ModelWorker);
