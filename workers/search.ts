import { loadSiteAsset } from '../src/adapters/assets/site-assets';
import { BUILT_IN_FINGERPRINTS } from '../src/adapters/embedders/built-in';
import { loadWordEmbedder } from '../src/adapters/embedders/word-table';
import { chosenModels, modelInWorkers } from '../src/adapters/pool/model-worker';
import { Kernel } from '../src/adapters/simd/kernel';
import { IndexedDbStore } from '../src/adapters/store/indexed-db';
import type { matchLines } from '../src/core/query/pattern';
import { Searcher } from '../src/engine/search/searcher';
import { broadcastBus } from '../src/threads/bus';
import { serve, WorkerLink } from '../src/threads/worker-link';

const regexWorker = new WorkerLink<{ matchLines: typeof matchLines }>(
  () => new Worker(new URL('./regex.ts', import.meta.url), { type: 'module', name: 'regex' }),
);

const spawnModel = (): Worker =>
  new Worker(new URL('./model.ts', import.meta.url), { type: 'module', name: 'queries' });

serve(
  new Searcher({
    store: new IndexedDbStore(),
    bus: broadcastBus(),
    providerPatienceMs: 6000,
    fingerprints: BUILT_IN_FINGERPRINTS,
    loadScanner: () => Kernel.load(loadSiteAsset),
    loadWordEmbedder: () => loadWordEmbedder(loadSiteAsset),
    regexRunner: (texts, patterns, timeoutMs) =>
      regexWorker.call((worker) => worker.matchLines(texts, patterns), timeoutMs),
    // Apart from the worker that makes cards, so that a query never waits behind one.
    queryModel: modelInWorkers(spawnModel, 1),
    models: chosenModels(spawnModel),
  }),
);
