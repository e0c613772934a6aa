import { BUILT_IN_FINGERPRINTS } from '../../src/adapters/embedders/built-in';
import { loadWordEmbedder } from '../../src/adapters/embedders/word-table';
import { folderAssets } from '../../src/adapters/node/assets';
import { patternsIn } from '../../src/adapters/node/client-patterns';
import { diskFiles } from '../../src/adapters/node/disk-files';
import { parentOfThread } from '../../src/adapters/node/thread';
import { chosenModels, modelInWorker } from '../../src/adapters/pool/model-worker';
import { backtrackInWorker } from '../../src/adapters/pool/regex-worker';
import { Kernel } from '../../src/adapters/simd/kernel';
import { memoiseAsync } from '../../src/core/async';
import { SITE_FOLDER } from '../../src/daemon/installation';
import { type SearcherParent, type ThreadData, threadFor } from '../../src/daemon/threads';
import { Searcher } from '../../src/engine/search/searcher';
import { broadcastBus } from '../../src/threads/bus';

/** An idle query model is unloaded after this long. It uses 200 MB, and takes a second to load again. */
const QUERY_MODEL_IDLE_MS = 10 * 60_000;
/** A team's server stops a scan sooner, since other clients are waiting and agents time out after a minute. */
const TEAM_SCAN_TIMEOUT_MS = 30_000;

export function create(data: ThreadData): Searcher {
  const { load } = folderAssets(SITE_FOLDER);
  const bus = broadcastBus(new BroadcastChannel(data.busName));
  const { get, getMany, all, keys, external } = parentOfThread<SearcherParent>() as unknown as SearcherParent;
  const loadParser = memoiseAsync(
    async () => new (await import('../../src/adapters/syntax/parser')).TreeSitterParser(load),
  );
  const spawnModel = threadFor({ ...data, role: 'model' });
  const searcher = new Searcher({
    store: { get, getMany, all, keys, ...diskFiles(data.cache, () => bus.send({ type: 'damage' })) },
    bus,
    patternsIn,
    external: data.team?.hasExternal ? external : undefined,
    scanTimeoutMs: data.team ? TEAM_SCAN_TIMEOUT_MS : 120_000,
    providerTimeoutMs: 45_000,
    fingerprints: BUILT_IN_FINGERPRINTS,
    parser: { scopes: async (file, text) => (await loadParser()).scopes(file, text) },
    loadScanner: () => Kernel.load(load),
    loadWordEmbedder: () => loadWordEmbedder(load),
    backtrack: backtrackInWorker(threadFor({ ...data, role: 'regex' })),
    queryModel: modelInWorker(spawnModel, QUERY_MODEL_IDLE_MS),
    models: chosenModels(spawnModel, QUERY_MODEL_IDLE_MS),
  });
  // Searches wait for the models to load, since a command searches only once and cannot refine its results later.
  void searcher.call({}, 'waitForModels');
  return searcher;
}
