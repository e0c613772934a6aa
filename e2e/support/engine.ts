/** The real engine, git client, parsers and word table in one Node process: fast enough for property tests. */

import { folderAssets } from '../../src/adapters/node/assets';
import { processLocks } from '../../src/adapters/node/process-locks';
import { createSources } from '../../src/adapters/sources';
import { TreeSitterParser } from '../../src/adapters/syntax/parser';
import { Engine } from '../../src/engine/engine';
import { Searcher } from '../../src/engine/search/searcher';
import { createService } from '../../src/service/service';
import { memoryClones, memoryStore, processBus } from './memory';
import { portsOnOneThread, readersOnThisThread, unwatchedFolders } from './ports';

export const assets = folderAssets('public');
export const parser = new TreeSitterParser(assets.load);
const portsOver = portsOnOneThread(assets);
const storage = (clones = memoryClones(), store = memoryStore()) => ({
  store,
  clones,
  locks: processLocks(),
  bus: processBus(),
});
export const { loadWordEmbedder: wordEmbedder, loadScanner: kernel } = portsOver(storage());

/** A result without what differs from run to run. */
export const answerOf = ({ stats: _, ...result }) => result;

const serviceOver = (parts, listen, environment = undefined) =>
  createService({
    engine: (...call) => parts.engine.call(...call),
    searcher: (...call) => parts.searcher.call(...call),
    listen,
    environment,
  });

/** The service, with the functions of its parts that only the service and hosts call. */
const withInternals = (parts, listen) => ({
  ...serviceOver(parts, listen),
  upkeep: parts.engine?.upkeep,
  compactionIdle: () => parts.engine.upkeep.background.compactionIdle(),
  fillWithOwnModel: (...args) => parts.engine.call({}, 'fillWithOwnModel', ...args),
  ...Object.fromEntries(
    ['waitForModels', 'invalidate', 'holdKey', 'changesAgainst'].map((name) => [
      name,
      (...args) => parts.searcher.call({}, name, ...args),
    ]),
  ),
});

/** Another engine on these ports, as in another tab. */
export const engineOver = (ports) =>
  withInternals({ engine: new Engine(ports), searcher: new Searcher(ports) }, ports.bus.listen);

/** Another searcher on these ports. Nothing tells it when a repo changes. */
export const searcherOver = (ports) => withInternals({ searcher: new Searcher(ports) }, () => () => {});

/** The word table stands in for the transformer unless `model` is given; the browser tests run the transformer. */
export async function startEngine({
  model = undefined,
  cards = false,
  network,
  gitHub,
  folders,
  analyse,
  clones = memoryClones(),
  store = memoryStore(),
  ...replaced
} = {}) {
  const sentenceModel = model ?? { embed: async (text) => (await wordEmbedder()).embed(text) };
  const ports = {
    ...portsOver(storage(clones, store)),
    cardModel: sentenceModel,
    queryModel: sentenceModel,
    ...replaced,
  };
  if (analyse) {
    const analyser = ports.analysers;
    ports.analysers = {
      size: 1,
      warm() {},
      analyse: (request, signal) => analyse(request, analyser, signal),
      find: (request) => analyser.find(request),
      merge: (...args) => analyser.merge(...args),
    };
  }
  if (network || folders) {
    const platform = {
      network,
      gitHub,
      folders: folders ?? unwatchedFolders,
      readers: readersOnThisThread(folders ?? unwatchedFolders),
      clones,
      store: ports.store,
      loadAsset: assets.load,
    };
    ports.sources = createSources(platform);
  }
  const parts = { engine: new Engine(ports), searcher: new Searcher(ports) };
  const engine = withInternals(parts, ports.bus.listen);
  const searcher = engine;
  ports.bus.listen(({ type }) => type === 'changed' && searcher.invalidate());
  await engine.setPreferences({ cardsPaused: !cards });

  const settled = async (id) => {
    const repo = await engine.settled(id, { fully: cards });
    await searcher.waitForModels();
    await searcher.prepare(id);
    return repo;
  };
  /** As a client of the daemon with these variables has it. */
  const serviceFor = (environment) => serviceOver(parts, ports.bus.listen, environment);
  const service = serviceFor(undefined);
  return {
    engine,
    searcher,
    ports,
    clones: clones.clones,
    settled,
    /** Another engine on the same storage, as after a reload. */
    reload: () => startEngine({ clones, store }),
    service,
    serviceFor,
    /** As `window.tidemark` is. */
    app: { ...service, settled },
    index: async (url, options = {}) => settled((await engine.addRemote({ url, ...options })).id),
    addFolder: async (location) => settled((await engine.addLocal({ kind: 'folder', location })).id),
    paths: async (query, options = undefined) => [
      ...new Set((await searcher.search(query, options)).hits.map(({ path }) => path)),
    ],
  };
}

export const indexedIn = async (service, id) =>
  (await service.files(id)).flatMap(({ path, status }) => (status === 'indexed' ? path : []));
