/** The engine's ports on one thread, which is quicker to start than the daemon's workers. */

import { runInNewContext } from 'node:vm';
import { BUILT_IN_FINGERPRINTS } from '../../src/adapters/embedders/built-in';
import { loadWordEmbedder } from '../../src/adapters/embedders/word-table';
import { patternsIn } from '../../src/adapters/node/client-patterns';
import { diskFolders } from '../../src/adapters/node/disk-folder';
import { gitFetch } from '../../src/adapters/node/git-network';
import { RemoteEmbedder } from '../../src/adapters/providers/remote-embedder';
import { addressReader } from '../../src/adapters/readers/read-at';
import { readerTasks } from '../../src/adapters/readers/readers';
import { Kernel } from '../../src/adapters/simd/kernel';
import { createSources } from '../../src/adapters/sources';
import { TreeSitterParser } from '../../src/adapters/syntax/parser';
import { memoiseAsync } from '../../src/core/async';
import { REGEX_TASKS } from '../../src/core/query/matcher';
import { Analyser } from '../../src/engine/analysis/analyser';
import { migratingStore } from '../../src/engine/storage/migrate';

export const unwatchedFolders = diskFolders({ watches: false });

async function backtrackInterruptibly(pattern, texts, { timeoutMs: timeout }) {
  const reported = [];
  const run = () => REGEX_TASKS.backtrack(pattern, texts, (found) => reported.push(found));
  try {
    return { found: runInNewContext('run()', { run }, { timeout }), isWhole: true };
  } catch (error) {
    if (error.code !== 'ERR_SCRIPT_EXECUTION_TIMEOUT') throw error;
    return { found: reported.flat(), isWhole: false };
  }
}

export const readersOnThisThread = (folders) => ({ size: 2, run: (use) => use(readerTasks(folders)) });

/** The parsers and the word table are loaded once, for all the stores that are then opened. */
export function portsOnOneThread(assets) {
  const shared = {
    parser: new TreeSitterParser(assets.load),
    providerTimeoutMs: 45_000,
    models: (model, key) => new RemoteEmbedder(model, key),
    fingerprints: BUILT_IN_FINGERPRINTS,
    scanTimeoutMs: 120_000,
    regexWorkers: {
      size: 2,
      findLinear: async (...args) => REGEX_TASKS.findLinear(...args),
      backtrack: backtrackInterruptibly,
    },
    patternsIn,
    readAt: addressReader(unwatchedFolders),
    loadScanner: memoiseAsync(() => Kernel.load(assets.load)),
    loadWordEmbedder: memoiseAsync(() => loadWordEmbedder(assets.load)),
  };
  return ({ clones, ...storage }) => {
    const store = migratingStore(storage);
    const platform = {
      network: { send: gitFetch() },
      clones,
      store,
      folders: unwatchedFolders,
      readers: readersOnThisThread(unwatchedFolders),
      loadAsset: assets.load,
    };
    return {
      ...shared,
      ...storage,
      store,
      analysers: new Analyser({ ...shared, store }),
      sources: createSources(platform),
    };
  };
}
