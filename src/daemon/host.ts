/** Builds the adapters, the threads and the engines that the cache's owner serves its clients from. */

import { statfs } from 'node:fs/promises';
import { availableParallelism, totalmem } from 'node:os';
import { join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { BUILT_IN_FINGERPRINTS } from '../adapters/embedders/built-in';
import { loadWordEmbedder } from '../adapters/embedders/word-table';
import { folderAssets } from '../adapters/node/assets';
import { patternsIn } from '../adapters/node/client-patterns';
import { diskClones } from '../adapters/node/disk-files';
import { diskFolders } from '../adapters/node/disk-folder';
import { DiskStore } from '../adapters/node/disk-store';
import { gitFetch, type Proxies } from '../adapters/node/git-network';
import { Markers } from '../adapters/node/markers';
import { processLocks } from '../adapters/node/process-locks';
import { AnalyserPool, MOST_ANALYSERS } from '../adapters/pool/analyser-pool';
import { modelPorts } from '../adapters/pool/model-ports';
import { readerPool } from '../adapters/pool/reader-pool';
import { regexPool } from '../adapters/pool/regex-pool';
import type { Readers } from '../adapters/readers/readers';
import { createSources } from '../adapters/sources';
import { memoiseAsync } from '../core/async';
import { Engine } from '../engine/engine';
import type { ExternalIndex } from '../engine/external/port';
import type { Bus, EnginePorts, Environment, Sources } from '../engine/ports';
import { migrateIfDue } from '../engine/storage/migrate';
import { inBackground } from '../engine/upkeep/scheduler';
import type { Service } from '../service/api';
import type { Parts } from '../service/parts';
import { createService } from '../service/service';
import { sharedModels } from '../threads/shared-models';
import type { Spawn, Thread } from '../threads/worker-link';
import { SITE_FOLDER } from './installation';
import { SearcherPool } from './searcher-pool';
import { takeOverEarlierCaches } from './takeover';
import { type Role, type SearcherParent, threadFor } from './threads';

const UPKEEP_DELAY_MS = 800;
/** One user needs only one searcher, which also holds that user's keys and wanted cards. */
const TEAM_SEARCHERS = Math.min(availableParallelism(), 4);
/** A team's searchers may fill half of the memory with views, as far as a thread's heap allows. */
const TEAM_VIEW_BYTES = Math.floor(
  Math.min(3 * 2 ** 30, Math.min(totalmem(), process.constrainedMemory() || totalmem()) / 2 / TEAM_SEARCHERS),
);
/** Background work waits this long, so that the command that started the daemon gets the cores. */
const RESUME_DELAY_MS = 5000;
/** The calls by which a client waits for a build of the repo that their first argument names. */
const WAITING_CALLS = ['settled', 'catchUp', 'searchable', 'update', 'rebuild'];

interface HostOptions {
  cache: string;
  bus: Bus;
  /** The name of the bus's BroadcastChannel. */
  busName: string;
  isOwner(): boolean;
  isDaemon: boolean;
  team?: {
    external: ExternalIndex | undefined;
    /** Gives the ports that its engine works with. */
    adapt(ports: EnginePorts): EnginePorts;
  };
}

export class Host {
  /** The proxies for the URLs that a page adds. */
  proxies: Proxies = { http: '', https: '', except: '' };
  readonly #options: HostOptions;
  readonly #store: DiskStore;
  readonly #ports: EnginePorts;
  readonly #readers: Readers;
  readonly #markers: Markers | undefined;
  readonly #searchers: SearcherPool;
  /** It serves pages, and commands about folders. */
  readonly engine: Engine;
  readonly #threads = new Set<Thread>();
  /** For each client, the repos whose builds it waits for. */
  readonly #awaited = new Set<string[]>();
  /** The repos whose running builds have begun to answer questions. */
  readonly #answering = new Set<string>();
  #pages = 0;

  constructor(options: HostOptions) {
    const { cache, bus, isOwner, isDaemon, team } = options;
    const external = team?.external;
    this.#options = options;
    // V8 would let each thread's heap grow to four times its live size before it collects.
    if (isDaemon) setFlagsFromString('--heap-growing-percent=100');
    this.#markers = isDaemon && !team ? Markers.open(join(cache, 'markers')) : undefined;
    const store = new DiskStore(cache, { isOwner, onDamage: this.#onDamage, isLarge: team !== undefined });
    this.#store = store;
    const models = sharedModels(this.#spawn('model'));
    const reader: SearcherParent = {
      models,
      external,
      get: (table, key) => store.get(table, key),
      getMany: (table, keys) => store.getMany(table, keys),
      all: (table) => store.all(table),
      keys: (table) => store.keys(table),
    };
    this.#searchers = new SearcherPool(team ? TEAM_SEARCHERS : 1, this.#spawn('searcher', reader));
    const assets = folderAssets(SITE_FOLDER);
    // On a team's server, one core is left to the searches.
    const cores = Math.min(Math.max(1, availableParallelism() - (team ? 1 : 0)), MOST_ANALYSERS);
    this.#readers = readerPool(cores, this.#spawn('reader'));
    const ports: EnginePorts = {
      external,
      store,
      bus,
      locks: processLocks(),
      patternsIn,
      sources: this.#sources(() => this.proxies),
      analysers: new AnalyserPool(cores, this.#spawn('analyser')),
      ...modelPorts(models),
      loadWordEmbedder: memoiseAsync(() => loadWordEmbedder(assets.load)),
      regexWorkers: regexPool(cores, this.#spawn('regex')),
      fingerprints: BUILT_IN_FINGERPRINTS,
      freeBytes: () => statfs(cache).then(({ bavail, bsize }) => bavail * bsize),
      upkeepDelayMs: isDaemon ? UPKEEP_DELAY_MS : 0,
    };
    this.#ports = team?.adapt(ports) ?? ports;
    this.engine = new Engine(this.#ports);
  }

  async open(): Promise<void> {
    // This call is only to start the thread early.
    this.#searchers.call({}, 'invalidate').catch(() => {});
    if (!this.#options.team) await takeOverEarlierCaches(this.#options.cache, this.#ports);
    await migrateIfDue(this.#ports);
    await this.engine.endAbandonedBuilds();
    if (this.#options.isDaemon) setTimeout(() => inBackground(this.engine.upkeep.resume()), RESUME_DELAY_MS);
  }

  /** A team's server has no environment. */
  serviceForPage(environment?: Environment): Service {
    this.#pages++;
    return this.#serviceOver(this.engine, environment, () => void this.#pages--);
  }

  /**
   * A build ends when the last client that waits for it goes, as Ctrl-C would end it in one process. One that has begun
   * to answer questions goes on.
   */
  serviceForCommand(environment: Environment, proxies: Proxies | undefined): Pick<Service, 'call' | 'close'> {
    const guest = proxies && this.#guest(proxies);
    const awaited: string[] = [];
    this.#awaited.add(awaited);
    const service = this.#serviceOver(guest?.engine ?? this.engine, environment, async () => {
      this.#awaited.delete(awaited);
      const isWanted = (id: string): boolean =>
        this.#pages > 0 || this.#answering.has(id) || [...this.#awaited].flat().includes(id);
      const end = (id: string): Promise<unknown> =>
        isWanted(id) ? this.engine.upkeep.idle(id) : this.engine.call({}, 'cancel', id, { isInterrupted: true });
      await Promise.allSettled(awaited.map(end));
      // A build goes on after it has answered, and must still hear what others want from it.
      await guest?.engine.upkeep.builds.allEnded();
      guest?.dispose();
    });
    const call: Service['call'] = async (name, args) => {
      if (!WAITING_CALLS.includes(name)) return service.call(name, args);
      const repoId = String(args[0]);
      awaited.push(repoId);
      const result = await service.call(name, args).finally(() => awaited.splice(awaited.indexOf(repoId), 1));
      if (name === 'searchable' && result) this.#keepBuilding(guest?.engine ?? this.engine, repoId);
      return result;
    };
    return { call, close: service.close };
  }

  #keepBuilding({ upkeep }: Engine, repoId: string): void {
    this.#answering.add(repoId);
    inBackground(upkeep.builds.idle(repoId).finally(() => this.#answering.delete(repoId)));
  }

  /** For every repo, the id of its live snapshot if it has one. */
  async snapshots(): Promise<Map<string, string | undefined>> {
    return new Map((await this.#store.all('repos')).map(({ id, index }) => [id, index?.snapshot]));
  }

  get isInPlace(): boolean {
    return this.#store.isInPlace;
  }

  close(): void {
    this.#searchers.close();
    for (const thread of this.#threads) thread.terminate();
    this.#store.close();
  }

  readonly #onDamage = (): void => this.#options.bus.send({ type: 'damage' });

  #serviceOver(engine: Engine, environment: Environment | undefined, close: Parts['close']): Service {
    return createService({
      engine: (...call) => engine.call(...call),
      searcher: (...call) => {
        const search = (): Promise<unknown> => this.#searchers.call(...call);
        return this.#ports.external?.whileSearching(search) ?? search();
      },
      listen: this.#options.bus.listen,
      environment,
      close,
    });
  }

  #guest(proxies: Proxies): { engine: Engine; dispose(): void } {
    const { bus } = this.#options;
    const stops = new Set<() => void>();
    const listen: Bus['listen'] = (listener) => {
      const stop = bus.listen(listener);
      stops.add(stop);
      return () => stops.delete(stop) && stop();
    };
    const sources = this.#sources(() => proxies);
    const engine = new Engine({ ...this.#ports, bus: { ...bus, listen }, sources, isGuest: true }, this.engine);
    const dispose = (): void => {
      for (const stop of stops) stop();
    };
    return { engine, dispose };
  }

  #sources(proxies: () => Proxies): Sources {
    const { cache, isDaemon } = this.#options;
    return createSources({
      network: { send: gitFetch(proxies) },
      clones: diskClones(cache, this.#onDamage),
      store: this.#store,
      readers: this.#readers,
      folders: diskFolders({ watches: isDaemon, markers: this.#markers }),
      loadAsset: folderAssets(SITE_FOLDER).load,
    });
  }

  #spawn(role: Role, parent?: object): Spawn {
    const { cache, busName, isOwner, team } = this.#options;
    const data = {
      role,
      cache,
      busName,
      team: team && { hasExternal: team.external !== undefined, viewBytes: TEAM_VIEW_BYTES },
    };
    return (on) => {
      const died = (): void => {
        this.#threads.delete(thread);
        on.died();
      };
      const thread = threadFor(data, parent)({ ...on, died });
      this.#threads.add(thread);
      if (!isOwner()) thread.terminate();
      return thread;
    };
  }
}
