/** The real engine, git client, parsers and word table in one Node process: fast enough for property tests. */

import { BUILT_IN_FINGERPRINTS } from '../../src/adapters/embedders/built-in';
import { loadWordEmbedder } from '../../src/adapters/embedders/word-table';
import { folderAssets } from '../../src/adapters/node/assets';
import { diskFolders } from '../../src/adapters/node/disk-folder';
import { interruptibleRegex } from '../../src/adapters/node/regex-runner';
import { Kernel } from '../../src/adapters/simd/kernel';
import { createSources } from '../../src/adapters/sources';
import { TreeSitterParser } from '../../src/adapters/syntax/parser';
import { untilItWorks } from '../../src/core/async';
import { Analyser } from '../../src/engine/analysis/analyser';
import { Engine } from '../../src/engine/engine';
import { Searcher } from '../../src/engine/search/searcher';
import { memoryBus, memoryClones, memoryLocks, memoryStore } from './memory';

export const assets = folderAssets('public');
export const parser = new TreeSitterParser(assets.load);
export const wordEmbedder = untilItWorks(() => loadWordEmbedder(assets.load));
export const kernel = untilItWorks(() => Kernel.load(assets.load));
export const analyser = new Analyser(parser, wordEmbedder);

/** The word table stands in for the transformer unless `model` is given; the browser tests run the transformer. */
export async function startEngine({ model = undefined, cards = false, store = memoryStore(), ...replaced } = {}) {
  const sentenceModel = model ?? { embed: async (text) => (await wordEmbedder()).embed(text) };
  const clones = memoryClones();
  const ports = {
    store,
    locks: memoryLocks(),
    bus: memoryBus(),
    sources: createSources({
      network: { proxy: async () => '', relay: async () => undefined },
      clones,
      store,
      folders: diskFolders,
      loadAsset: assets.load,
    }),
    analysers: analyser,
    cardModel: sentenceModel,
    queryModel: sentenceModel,
    fingerprints: BUILT_IN_FINGERPRINTS,
    regexRunner: interruptibleRegex,
    loadScanner: kernel,
    loadWordEmbedder: wordEmbedder,
    ...replaced,
  };
  const engine = new Engine(ports);
  const searcher = new Searcher(ports);
  ports.bus.listen(({ type }) => type === 'changed' && searcher.invalidate());
  await engine.setPreferences({ cardsPaused: !cards });

  const settled = async (id) => {
    const repo = await engine.settled(id, { fully: cards });
    await searcher.prepare(id, true);
    return repo;
  };
  return {
    engine,
    searcher,
    ports,
    clones: clones.clones,
    settled,
    index: async (url, options = {}) => settled((await engine.addRemote({ url, ...options })).id),
    addFolder: async (location) => settled((await engine.addLocal({ kind: 'folder', location })).id),
    paths: async (query, options = undefined) => [
      ...new Set((await searcher.search(query, options)).hits.map(({ path }) => path)),
    ],
  };
}
