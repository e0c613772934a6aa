/** The engine's ports for one Node process, apart from where things are stored. */
import { untilItWorks } from '../../core/async';
import { Analyser } from '../../engine/analysis/analyser';
import type { Bus, EnginePorts, Locks, SearchPorts, SentenceModel, Store } from '../../engine/ports';
import { migratingStore } from '../../engine/storage/migrate';
import { BUILT_IN_FINGERPRINTS } from '../embedders/built-in';
import { loadWordEmbedder } from '../embedders/word-table';
import type { CloneStore } from '../git/clone';
import { Kernel } from '../simd/kernel';
import { createSources } from '../sources';
import { TreeSitterParser } from '../syntax/parser';
import type { FolderAssets } from './assets';
import { diskFolders } from './disk-folder';
import { sendAsGit } from './git-network';
import { backtrackInterruptibly } from './regex-runner';
import { loadNodeTransformer, nodeModels } from './transformer';

export interface Storage {
  store: Store;
  clones: CloneStore;
  locks: Locks;
  bus: Bus;
}

/** The parsers and models are loaded once, for all the stores that are then opened. */
export function nodePorts(assets: FolderAssets): (storage: Storage) => EnginePorts & SearchPorts {
  const wordEmbedder = untilItWorks(() => loadWordEmbedder(assets.load));
  const transformer = untilItWorks(() => loadNodeTransformer(assets));
  const model: SentenceModel = { embed: async (text) => (await transformer()).embed(text) };
  const shared = {
    parser: new TreeSitterParser(assets.load),
    cardModel: model,
    queryModel: model,
    // A command has no later search to gain from a model that has loaded meanwhile.
    providerPatienceMs: 45_000,
    models: nodeModels(assets),
    fingerprints: BUILT_IN_FINGERPRINTS,
    scanPatienceMs: 120_000,
    backtrack: backtrackInterruptibly,
    loadScanner: untilItWorks(() => Kernel.load(assets.load)),
    loadWordEmbedder: wordEmbedder,
  };
  return ({ clones, ...storage }) => {
    const store = migratingStore(storage);
    return {
      ...shared,
      ...storage,
      store,
      analysers: new Analyser({ ...shared, store }),
      sources: createSources({
        network: { send: sendAsGit },
        clones,
        store,
        folders: diskFolders,
        loadAsset: assets.load,
      }),
    };
  };
}
