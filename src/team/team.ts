/** A team's index: the host that holds it, and the work that keeps it in step with the settings, the remotes and Milvus. */
import { unwatchFile, watchFile } from 'node:fs';
import type { MilvusIndex } from '../adapters/milvus/milvus-index';
import { gitFetch, proxiesFromEnvironment } from '../adapters/node/git-network';
import { coalesced, shared, sleep } from '../core/async';
import { hasCode, TidemarkError, toFailure } from '../core/errors';
import { counted, shortCommit } from '../core/wording';
import { Host } from '../daemon/host';
import { type Claim, claim, runFolder } from '../daemon/socket';
import type { Build, Repo } from '../engine/api';
import { LIMITS } from '../engine/build/limits';
import type { EnginePorts, Sources } from '../engine/ports';
import { RetiredRepos } from '../engine/repos/retired';
import type { Service } from '../service/api';
import { broadcastBus } from '../threads/bus';
import { Follower } from './follower';
import { log, report } from './log';
import { Roster } from './roster';
import { readSettings, type TeamSettings } from './settings';

const TICK_MS = 500;
const DELETIONS_EVERY_MS = 5000;
const MILVUS_EVERY_MS = 2000;
const MILVUS_PATIENCE_MS = 5000;
const MAX_HISTORIES_PER_SEARCH = 20;
/** Deleting repos and looking for damage read every repo, so each rests for this many times as long as it took. */
const REST_FACTOR = 20;

export interface TeamOptions {
  settingsFile: string;
  folder: string;
  env: NodeJS.ProcessEnv;
}

export class Team {
  /** All clients share it, so it must reach them only through `readOnly`. */
  readonly service: Service;
  readonly roster = new Roster(
    gitFetch(),
    ({ url, ref }) => this.service.refMeantBy({ url, ref }),
    () => void this.follower.reconcile(),
  );
  readonly follower: Follower;
  readonly milvus: MilvusIndex | undefined;
  readonly builds = { ok: 0, failed: 0 };
  /** Why the settings file is invalid. The last valid settings stay in use meanwhile. */
  settingsProblem: string | undefined;
  readonly #options: TeamOptions;
  readonly #claim: Claim;
  readonly #host: Host;
  readonly #repoCache = new Map<'repos', Promise<Repo[]>>();
  #isDamaged = false;
  #isClosed = false;

  /** It resolves once no repo that the settings do not list is served. */
  static async open(options: TeamOptions): Promise<Team> {
    const { settingsFile, folder, env } = options;
    const settings = await readSettings(settingsFile, env);
    const milvus = env.MILVUS_ADDRESS ? await openMilvus(env.MILVUS_ADDRESS, env.MILVUS_TOKEN, folder) : undefined;
    const claimed = await claim(runFolder(folder), (channel) => channel.close());
    if (!claimed)
      throw new TidemarkError(
        'storage-unavailable',
        `Another Tidemark process is using ${folder}. Give this server a folder of its own with --data.`,
      );
    const team = new Team(options, claimed, milvus);
    await team.#start(settings);
    return team;
  }

  private constructor(options: TeamOptions, claimed: Claim, milvus: MilvusIndex | undefined) {
    this.#options = options;
    this.#claim = claimed;
    this.milvus = milvus;
    const channel = new BroadcastChannel(`tidemark ${Math.random()}`);
    let ports!: EnginePorts;
    this.#host = new Host({
      cache: options.folder,
      bus: broadcastBus(channel),
      busName: channel.name,
      isOwner: () => claimed.holds(),
      isDaemon: true,
      team: {
        external: milvus,
        adapt: (usual) => {
          ports = {
            ...usual,
            sources: withTokens(usual.sources, this.roster),
            limits: { ...LIMITS, histories: MAX_HISTORIES_PER_SEARCH },
            server: {
              checkIntervalMs: () => this.roster.checkEveryMs,
              onChecked: ({ id, check }) => {
                if (check?.error?.code === 'storage-damaged') this.noteDamage();
                this.follower.noteChecked(id);
              },
              onBuilt: (name, build) => this.#noteBuild(name, build),
            },
          };
          return ports;
        },
      },
    });
    this.#host.proxies = proxiesFromEnvironment();
    this.service = this.#host.serviceForPage();
    const { background } = this.#host.engine.upkeep;
    this.follower = new Follower(this.service, new RetiredRepos(ports), this.roster, () =>
      background.requestCollection(),
    );
    this.service.listen(({ type }) => {
      if (type === 'changed') this.#repoCache.clear();
      if (type === 'damage') this.noteDamage();
    });
  }

  /** False once its folder has been deleted or taken. */
  get isInPlace(): boolean {
    return this.#claim.holds() && this.#host.isInPlace;
  }

  /** The list is cached until the next change. */
  repos(): Promise<Repo[]> {
    return shared(this.#repoCache, 'repos', () => this.service.repos());
  }

  /** The ids of the repos whose update is waiting for its turn. */
  get waitingUpdates(): Set<string | undefined> {
    const { waiting } = this.#host.engine.upkeep.background.scheduler.state;
    return new Set(waiting.filter(({ kind }) => kind === 'update').map(({ repoId }) => repoId));
  }

  noteDamage(): void {
    this.#isDamaged = true;
  }

  /** Builds that are cut off go on from their drafts at the next start. */
  close(): void {
    this.#isClosed = true;
    unwatchFile(this.#options.settingsFile);
    this.milvus?.close();
    this.#host.close();
    this.#claim.release();
  }

  async #start(settings: TeamSettings): Promise<void> {
    const { milvus } = this;
    await this.#host.open();
    milvus?.reconcile(await this.#host.snapshots());
    // Exact search need not wait for a Milvus that hangs, or that has much to load.
    await Promise.race([milvus?.check(), sleep(MILVUS_PATIENCE_MS)]);
    this.roster.apply(settings, await this.repos());
    await this.follower.reconcile();
    // By polling, which also sees a file that an editor or a container's mount has replaced.
    watchFile(this.#options.settingsFile, { interval: TICK_MS }, this.#reload);
    this.#repeat(TICK_MS, async () => {
      this.roster.refreshDueListings();
      this.follower.startDueFirstBuilds();
    });
    this.#repeat(DELETIONS_EVERY_MS, () => this.follower.deleteExpiredRepos(), REST_FACTOR);
    this.#repeat(TICK_MS, () => this.#repair(), REST_FACTOR);
    if (milvus) this.#monitorMilvus(milvus);
    // A failure is ignored here, since the first search reports it.
    this.service.prepare(undefined, { readsAhead: true }).catch(() => {});
  }

  readonly #reload = coalesced(async () => {
    try {
      this.roster.apply(await readSettings(this.#options.settingsFile, this.#options.env), await this.repos());
      this.settingsProblem = undefined;
      log(`Reloaded ${this.#options.settingsFile}.`);
    } catch (error) {
      this.settingsProblem = `${toFailure(error).message} The earlier settings still hold.`;
      log(this.settingsProblem);
    }
  });

  #noteBuild(name: string, build: Build): void {
    this.builds[build.status === 'ok' ? 'ok' : 'failed']++;
    const done = `indexed ${shortCommit(build.commit ?? '')}, ${counted(build.parsedFiles, 'file')} parsed`;
    log(`${name}: ${build.status === 'ok' ? done : (build.error?.message ?? build.status)}`);
  }

  async #repair(): Promise<void> {
    if (!this.#isDamaged) return;
    log('A part of the stored index is damaged. What is lost is made again.');
    this.#isDamaged = false;
    for (const { id } of await this.repos()) await this.service.verify(id).catch(report);
    await this.follower.reconcile();
  }

  #monitorMilvus(milvus: MilvusIndex): void {
    let last = '';
    this.#repeat(MILVUS_EVERY_MS, async () => {
      const now = milvus.problem ?? `It has the collection ${milvus.collectionName}.`;
      if (now !== last) log(`Milvus: ${now}`);
      last = now;
      // Retries go on for a while, since a build may record its failure only after Milvus is back.
      if (!milvus.problem && Date.now() - milvus.openedAt < MILVUS_PATIENCE_MS) {
        const failed = (await this.repos()).filter(
          ({ lastBuild }) => lastBuild?.error?.code === 'retriever-unavailable',
        );
        this.follower.retry(failed.map(({ id }) => id));
      }
      await milvus.check();
    });
    this.#repeat(MILVUS_EVERY_MS, async () => milvus.problem || milvus.tidy());
    this.#repeat(MILVUS_EVERY_MS, async () => {
      const filled = new Set(await milvus.filledRepos());
      for (const { id, index } of await this.repos()) {
        if (!index || filled.has(id) || milvus.problem) continue;
        await this.#host.engine.refill(id).catch((error) => {
          if (hasCode(error, 'storage-damaged')) this.noteDamage();
          else report(error);
        });
      }
    });
  }

  #repeat(everyMs: number, work: () => Promise<unknown>, restFactor = 0): void {
    const loop = async (): Promise<void> => {
      while (!this.#isClosed) {
        const began = Date.now();
        // Milvus's failures are logged once, when its state changes.
        await work().catch((error) => hasCode(error, 'retriever-unavailable') || report(error));
        await sleep(Math.max(everyMs, restFactor * (Date.now() - began)));
      }
    };
    void loop();
  }
}

/** Loaded only here, so that a server on the embedded store needs no SDK. */
async function openMilvus(address: string, token: string | undefined, folder: string): Promise<MilvusIndex> {
  const [{ MilvusIndex }, { loadSdk }] = await Promise.all([
    import('../adapters/milvus/milvus-index'),
    import('../adapters/milvus/sdk'),
  ]);
  if (address.includes('@'))
    throw new TidemarkError('bad-argument', 'MILVUS_ADDRESS must not hold a login. Put USER:PASSWORD in MILVUS_TOKEN.');
  return new MilvusIndex(loadSdk(), { address, token: token || undefined }, folder);
}

function withTokens(sources: Sources, roster: Roster): Sources {
  const tokenOf: (repo: Parameters<Sources['open']>[0]) => string | undefined = ({ source }) =>
    source.kind === 'remote' ? roster.tokenFor(source.url) : undefined;
  return {
    ...sources,
    findRemoteRef: (address, ref, _, sourceId) =>
      sources.findRemoteRef(address, ref, { token: roster.tokenFor(address.url) }, sourceId),
    open: (repo) => sources.open(repo, tokenOf(repo)),
    history: (repo, _, job) => sources.history(repo, tokenOf(repo), job),
  };
}
