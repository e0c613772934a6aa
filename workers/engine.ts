import { handleFolders } from '../src/adapters/folder/handle-folder';
import { readerPool } from '../src/adapters/pool/reader-pool';
import '../src/adapters/git/buffer-global';
import { IS_PACKAGED, loadSiteAsset, SITE_ROOT } from '../src/adapters/assets/site-assets';
import { webLocks } from '../src/adapters/browser/locks';
import { BUILT_IN_FINGERPRINTS } from '../src/adapters/embedders/built-in';
import { loadWordEmbedder } from '../src/adapters/embedders/word-table';
import { lightningClones } from '../src/adapters/git/lightning-clones';
import { AnalyserPool, MOST_ANALYSERS } from '../src/adapters/pool/analyser-pool';
import { modelPorts } from '../src/adapters/pool/model-ports';
import { regexPool } from '../src/adapters/pool/regex-pool';
import { createSources } from '../src/adapters/sources';
import { IndexedDbStore } from '../src/adapters/store/indexed-db';
import { memoiseAsync } from '../src/core/async';
import { isOriginShared } from '../src/core/shared-origin';
import { siteRelay } from '../src/core/source/relay';
import { Engine } from '../src/engine/engine';
import { migratingStore } from '../src/engine/storage/migrate';
import { readPreferences } from '../src/engine/storage/read';
import { UNSAVED_CHANNEL, withUnsavedStatus } from '../src/engine/storage/unsaved';
import { broadcastBus } from '../src/threads/bus';
import type { SharedModels } from '../src/threads/shared-models';
import { pageApi, serve, webWorker } from '../src/threads/web-worker';

const UPKEEP_DELAY_MS = 800;

const cores = Math.min(navigator.hardwareConcurrency, MOST_ANALYSERS);

const bus = broadcastBus();
const onChange = (): void => bus.send({ type: 'changed' });
const database = withUnsavedStatus(new IndexedDbStore(onChange), {
  channel: new BroadcastChannel(UNSAVED_CHANNEL),
  onChange,
});
const store = migratingStore({ store: database, locks: webLocks, bus });
// The Chrome extension has the user's permission for each host, so CORS does not apply and it needs no relay.
const network = IS_PACKAGED
  ? { send: fetch.bind(self) }
  : { settings: () => readPreferences(store), relay: siteRelay(SITE_ROOT) };

serve(
  new Engine({
    store,
    isStoreShared: isOriginShared(SITE_ROOT, __ORIGIN_SETTING__),
    locks: webLocks,
    bus,
    sources: createSources({
      network,
      store,
      clones: lightningClones(),
      folders: handleFolders,
      readers: readerPool(cores, webWorker('reader')),
      loadAsset: loadSiteAsset,
      gitHub: { api: 'https://api.github.com', raw: 'https://raw.githubusercontent.com' },
    }),
    analysers: new AnalyserPool(cores, webWorker('analyser')),
    ...modelPorts(pageApi<SharedModels>()),
    loadWordEmbedder: memoiseAsync(() => loadWordEmbedder(loadSiteAsset)),
    regexWorkers: regexPool(cores, webWorker('regex')),
    fingerprints: BUILT_IN_FINGERPRINTS,
    freeBytes: async () => {
      const { quota, usage = 0 } = await navigator.storage.estimate();
      return quota && quota - usage;
    },
    upkeepDelayMs: UPKEEP_DELAY_MS,
  }),
);
