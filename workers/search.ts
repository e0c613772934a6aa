import { loadAfterBuilds, loadSiteAsset } from '../src/adapters/assets/site-assets';
import { webLocks } from '../src/adapters/browser/locks';
import { BUILT_IN_FINGERPRINTS } from '../src/adapters/embedders/built-in';
import { loadWordEmbedder } from '../src/adapters/embedders/word-table';
import { modelPorts } from '../src/adapters/pool/model-ports';
import { regexPool } from '../src/adapters/pool/regex-pool';
import { Kernel } from '../src/adapters/simd/kernel';
import { IndexedDbStore } from '../src/adapters/store/indexed-db';
import { memoiseAsync } from '../src/core/async';
import { Searcher } from '../src/engine/search/searcher';
import { migratingStore } from '../src/engine/storage/migrate';
import { UNSAVED_CHANNEL, withUnsavedStatus } from '../src/engine/storage/unsaved';
import { broadcastBus } from '../src/threads/bus';
import type { SharedModels } from '../src/threads/shared-models';
import { pageApi, serve, webWorker } from '../src/threads/web-worker';

// The parser is imported lazily, since only the graph needs it and a first search should not wait for it.
const loadParser = memoiseAsync(
  async () => new (await import('../src/adapters/syntax/parser')).TreeSitterParser(loadSiteAsset),
);

/** A scan's regexes use at most this many cores. */
const MOST_CORES = 4;

const cores = Math.min(navigator.hardwareConcurrency, MOST_CORES);
const bus = broadcastBus();

const database = withUnsavedStatus(new IndexedDbStore(), {
  channel: new BroadcastChannel(UNSAVED_CHANNEL),
  onChange: () => void searcher.call({}, 'invalidate').then(() => bus.send({ type: 'search-improved' })),
});

const searcher = new Searcher({
  store: migratingStore({ store: database, locks: webLocks, bus }),
  bus,
  scanTimeoutMs: 10_000,
  providerTimeoutMs: 6000,
  fingerprints: BUILT_IN_FINGERPRINTS,
  parser: { scopes: async (file, text) => (await loadParser()).scopes(file, text) },
  loadScanner: () => Kernel.load(loadSiteAsset),
  loadWordEmbedder: () => loadWordEmbedder(loadAfterBuilds),
  regexWorkers: regexPool(cores, webWorker('regex')),
  ...modelPorts(pageApi<SharedModels>()),
});

serve(searcher);
