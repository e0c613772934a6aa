import { availableParallelism } from 'node:os';
import { BUILT_IN_FINGERPRINTS } from '../../src/adapters/embedders/built-in';
import { loadWordEmbedder } from '../../src/adapters/embedders/word-table';
import { folderAssets } from '../../src/adapters/node/assets';
import { patternsIn } from '../../src/adapters/node/client-patterns';
import { diskFiles } from '../../src/adapters/node/disk-files';
import { parentOfThread } from '../../src/adapters/node/thread';
import { modelPorts } from '../../src/adapters/pool/model-ports';
import { regexPool } from '../../src/adapters/pool/regex-pool';
import { Kernel } from '../../src/adapters/simd/kernel';
import { memoiseAsync } from '../../src/core/async';
import { SITE_FOLDER } from '../../src/daemon/installation';
import { type SearcherParent, type ThreadData, threadFor } from '../../src/daemon/threads';
import { Searcher } from '../../src/engine/search/searcher';
import { broadcastBus } from '../../src/threads/bus';

/** A scan's regexes use at most this many cores. */
const MOST_CORES = 4;
/** A team's server stops a scan sooner, since other clients are waiting and agents time out after a minute. */
const TEAM_SCAN_TIMEOUT_MS = 30_000;

export function create(data: ThreadData): Searcher {
  const { load } = folderAssets(SITE_FOLDER);
  const bus = broadcastBus(new BroadcastChannel(data.busName));
  const { get, getMany, all, keys, external, models } = parentOfThread<SearcherParent>() as unknown as SearcherParent;
  const loadParser = memoiseAsync(
    async () => new (await import('../../src/adapters/syntax/parser')).TreeSitterParser(load),
  );
  const cores = Math.min(availableParallelism(), MOST_CORES);
  const searcher = new Searcher({
    store: { get, getMany, all, keys, ...diskFiles(data.cache, () => bus.send({ type: 'damage' })) },
    bus,
    patternsIn,
    external: data.team?.hasExternal ? external : undefined,
    viewBytes: data.team?.viewBytes,
    scanTimeoutMs: data.team ? TEAM_SCAN_TIMEOUT_MS : 120_000,
    providerTimeoutMs: 45_000,
    fingerprints: BUILT_IN_FINGERPRINTS,
    parser: { scopes: async (file, text) => (await loadParser()).scopes(file, text) },
    loadScanner: () => Kernel.load(load),
    loadWordEmbedder: () => loadWordEmbedder(load),
    regexWorkers: regexPool(cores, threadFor({ ...data, role: 'regex' })),
    ...modelPorts(models),
  });
  // Searches wait for the models to load, since a command searches only once and cannot refine its results later.
  void searcher.call({}, 'waitForModels');
  return searcher;
}
