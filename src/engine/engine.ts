/** The calls that change or describe repos. Searching is apart, in `Searcher`, so that a build never delays it. */

import { hasCode } from '../core/errors';
import type { AddRemoteOptions, Build, FileEntry, Freshness, Preferences, Repo, RepoSettings } from './api';
import { BuildQueue } from './build/queue';
import { isBuilding } from './build/record';
import { scopeOf } from './build/scan';
import { fillLiveVectors } from './build/vectors';
import { CardMaker } from './cards';
import { type Context, createContext } from './context';
import { shouldUpdateItself } from './freshness/auto-update';
import { checkRepo } from './freshness/check';
import { freshnessOf } from './freshness/describe';
import { CheckSchedule } from './freshness/schedule';
import { Watchers } from './freshness/watchers';
import type { EnginePorts, LocalInput } from './ports';
import { addLocal, addRemote } from './repos/add';
import { describeFiles, describeRepo } from './repos/describe';
import { removeRepo } from './repos/remove';
import { PREFERENCES, parsed, REPO_SETTINGS } from './repos/settings';
import { collectGarbage } from './storage/collect';
import { compact } from './storage/compact';
import { readPreferences } from './storage/read';
import type { FolderLocation, RepoRecord } from './storage/records';

/** A build that took longer may have been overtaken by a push. */
const RECHECK_AFTER_MS = 1000;

export class Engine {
  readonly #context: Context;
  readonly #builds: BuildQueue;
  readonly #cards: CardMaker;
  readonly #schedule: CheckSchedule;
  readonly #watchers: Watchers;
  readonly #followed = new Set<string>();
  #tidying: Promise<unknown> = Promise.resolve();

  constructor(ports: EnginePorts) {
    this.#context = createContext(ports);
    this.#builds = new BuildQueue(this.#context, (repoId, build) => this.#afterBuild(repoId, build));
    this.#cards = new CardMaker(this.#context);
    this.#schedule = new CheckSchedule(this.#context, (repoId) => this.check(repoId));
    this.#watchers = new Watchers(this.#context.sources, (repoId) => inBackground(this.#checkAndFollow(repoId)));
  }

  /** Starts the work that nobody asks for: checks, cards, and builds that a closed tab left unfinished. */
  async start(): Promise<void> {
    this.#context.bus.listen(({ type }) => {
      if (type === 'changed') inBackground(this.#followRepos());
    });
    for (const { id, index } of await this.#context.repos.all()) {
      if (index && index.embedded < index.chunks) inBackground(fillLiveVectors(this.#context, id));
    }
    await this.#followRepos();
    this.#cards.wake();
  }

  async addRemote(options: AddRemoteOptions): Promise<Repo> {
    return this.#firstBuild(await addRemote(this.#context, options));
  }

  /** A folder, an upload or an archive. Giving one again, or giving `intoId`, updates the repo that is there. */
  async addLocal(input: LocalInput, intoId?: string): Promise<Repo> {
    const repo = await addLocal(this.#context, input, intoId);
    this.#watchers.restart(repo);
    await this.#builds.request(repo.id).started;
    return describeRepo(await this.#context.repos.get(repo.id));
  }

  /** For asking the user to grant access again, which only the page can do. */
  async folderLocation(repoId: string): Promise<FolderLocation | undefined> {
    const { sourceId, source } = await this.#context.repos.get(repoId);
    return source.kind === 'folder'
      ? ((await this.#context.store.get('locations', sourceId)) as FolderLocation)
      : undefined;
  }

  async repos(): Promise<Repo[]> {
    return (await this.#context.repos.all()).map(describeRepo);
  }

  async settled(repoId: string, { fully = false } = {}): Promise<Repo> {
    const { repos, bus } = this.#context;
    if (fully) this.#cards.wake();
    for (;;) {
      let stopListening = (): void => {};
      const news = new Promise((resolve) => {
        stopListening = bus.listen(resolve);
      });
      try {
        await this.#builds.idle(repoId);
        const repo = await repos.get(repoId);
        const waitsForCards = fully && repo.index?.cardsPending && !this.#cards.problem;
        if (!isBuilding(repo) && !waitsForCards) return describeRepo(repo);
        await news;
      } finally {
        stopListening();
      }
    }
  }

  async configure(repoId: string, settings: Partial<RepoSettings>): Promise<Repo> {
    const changes = parsed(REPO_SETTINGS, settings);
    const repo = await this.#context.repos.edit(repoId, (repo) => Object.assign(repo.settings, changes));
    await this.#followSettings(repo);
    return describeRepo(repo);
  }

  async remove(repoId: string): Promise<void> {
    await this.#tidying;
    await removeRepo(this.#context, repoId);
    this.#cards.wake();
  }

  async check(repoId: string): Promise<Freshness> {
    await this.#distrustWatcher(repoId);
    return freshnessOf(await this.#checkAndFollow(repoId));
  }

  /** For when the user comes back to the tab, or the network does. */
  checkSoon(): Promise<void> {
    return this.#schedule.checkSoon();
  }

  async update(repoId: string): Promise<Build> {
    const distrusted = this.#distrustWatcher(repoId);
    return (await Promise.all([distrusted, this.#builds.request(repoId).ended]))[1];
  }

  async cancel(repoId: string): Promise<void> {
    this.#context.bus.send({ type: 'cancel', repoId });
    await this.#builds.idle(repoId);
  }

  files(repoId: string): Promise<FileEntry[]> {
    return describeFiles(this.#context, repoId);
  }

  preferences(): Promise<Preferences> {
    return readPreferences(this.#context.store);
  }

  async setPreferences(changes: Partial<Preferences>): Promise<Preferences> {
    const { store, bus } = this.#context;
    const value = { ...(await store.get('preferences', 'all')), ...parsed(PREFERENCES, changes) };
    await store.write([{ table: 'preferences', key: 'all', value }]);
    for (const repo of await this.#context.repos.all()) await this.#followSettings(repo);
    bus.send({ type: 'changed' });
    this.#cards.wake();
    return this.preferences();
  }

  async #firstBuild(repo: RepoRecord): Promise<Repo> {
    if (!repo.index && !isBuilding(repo)) await this.#builds.request(repo.id).started;
    return describeRepo(await this.#context.repos.get(repo.id));
  }

  async #distrustWatcher(repoId: string): Promise<void> {
    this.#context.sources.open(await this.#context.repos.get(repoId)).distrustWatcher?.();
  }

  async #checkAndFollow(repoId: string): Promise<RepoRecord> {
    const repo = await checkRepo(this.#context, repoId);
    if (shouldUpdateItself(repo)) this.#builds.request(repoId, { ifNeeded: true });
    return repo;
  }

  /** New patterns take effect at once. */
  async #followSettings(repo: RepoRecord): Promise<void> {
    const scope = JSON.stringify(await scopeOf(this.#context.store, repo));
    if (repo.index ? repo.index.scope !== scope : isBuilding(repo)) this.#builds.request(repo.id);
    else if (shouldUpdateItself(repo)) this.#builds.request(repo.id, { ifNeeded: true });
  }

  async #afterBuild(repoId: string, { status, durationMs }: Build): Promise<void> {
    const { source } = await this.#context.repos.get(repoId);
    const mayBeOvertaken = source.kind === 'folder' || (durationMs ?? 0) > RECHECK_AFTER_MS;
    if (status === 'ok' && mayBeOvertaken) await this.#checkAndFollow(repoId);
    this.#tidying = inBackground(
      this.#tidying.then(() => compact(this.#context, repoId)).finally(() => collectGarbage(this.#context)),
    );
    this.#cards.wake();
  }

  /** Waits behind every running build, whichever tab has it, to take it over if that tab dies. */
  async #followRepos(): Promise<void> {
    const repos = await this.#context.repos.all();
    this.#watchers.follow(repos);
    for (const { id } of repos.filter(isBuilding)) {
      if (this.#followed.has(id)) continue;
      this.#followed.add(id);
      inBackground(this.#builds.idle(id).finally(() => this.#followed.delete(id)));
    }
    await this.#schedule.plan();
  }
}

/** For upkeep that has no caller to tell. It is tried again after the next build. */
function inBackground(work: Promise<unknown>): Promise<unknown> {
  return work.catch((error: unknown) => {
    if (!hasCode(error, 'unknown-repo')) console.warn('Tidemark upkeep failed:', error);
  });
}
