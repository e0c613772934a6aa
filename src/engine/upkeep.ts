/** The work that nobody asks for: checks, watchers, automatic updates, cards, merges, and builds that a dead tab left. */

import { sleep } from '../core/async';
import { hasCode } from '../core/errors';
import { isLoginRefused } from '../core/source/token';
import type { Build } from './api';
import { BuildQueue } from './build/queue';
import { isBuilding } from './build/record';
import { fillLiveVectors } from './build/vectors';
import { CardMaker } from './cards';
import type { Context } from './context';
import { shouldUpdateItself } from './freshness/auto-update';
import { checkRepo } from './freshness/check';
import { CheckSchedule } from './freshness/schedule';
import { Watchers } from './freshness/watchers';
import { awaitsPatterns, noteClient } from './gate/scope';
import type { Histories } from './history/histories';
import { ModelFiller } from './models/filler';
import type { Client } from './ports';
import { collectGarbage } from './storage/collect';
import { compact } from './storage/compact';
import type { RepoRecord } from './storage/records';

/** A build that took longer may have been overtaken by a push. */
const RECHECK_AFTER_MS = 1000;

export class Upkeep {
  readonly builds: BuildQueue;
  readonly cards: CardMaker;
  readonly models: ModelFiller;
  readonly schedule: CheckSchedule;
  readonly watchers: Watchers;
  /** Ends when the merges and the collection after this tab's last build have. */
  tidying: Promise<unknown> = Promise.resolve();
  readonly #context: Context;
  readonly #histories: Histories;
  readonly #followed = new Set<string>();
  #isStarted = false;

  constructor(context: Context, histories: Histories) {
    this.#histories = histories;
    this.#context = context;
    this.builds = new BuildQueue(context, (repoId, build) => this.#afterBuild(repoId, build));
    this.cards = new CardMaker(context);
    this.models = new ModelFiller(context);
    this.schedule = new CheckSchedule(context, (repoId) => this.checkAfresh(repoId));
    this.watchers = new Watchers(context.sources, (repoId) => inBackground(this.#check(repoId)));
  }

  async start(): Promise<void> {
    if (this.#isStarted) return;
    this.#isStarted = true;
    this.watchers.pace = 'eager';
    this.#context.bus.listen((event) => {
      if (event.type === 'changed') inBackground(this.#followRepos());
      if (event.type === 'token-wanted') inBackground(this.#checkWithToken(event.repoId));
    });
    for (const { id, modelWork } of await this.#context.repos.all()) if (modelWork) this.models.restart(id);
    await this.#followRepos();
    await this.resumeBuiltInModel();
  }

  /** It may have been out of reach until now. */
  async resumeBuiltInModel(): Promise<void> {
    if (!this.#isStarted) return;
    for (const { id, index } of await this.#context.repos.all())
      if (index && index.embedded < index.chunks) inBackground(fillLiveVectors(this.#context, id));
    this.cards.wake();
  }

  /** Makes the next scan look at every file, as a safety net under the watcher. */
  async distrustWatcher(repoId: string): Promise<void> {
    this.#context.sources.open(await this.#context.repos.get(repoId)).distrustWatcher?.();
  }

  async checkAfresh(repoId: string, { onlyReports = false } = {}): Promise<RepoRecord> {
    await this.distrustWatcher(repoId);
    return onlyReports ? checkRepo(this.#context, repoId) : this.#check(repoId);
  }

  async watch(repoId: string): Promise<void> {
    if (!this.#isStarted) this.watchers.pace = 'lazy';
    this.watchers.watch(await this.#context.repos.get(repoId));
  }

  /** New patterns take effect at once, and so does switching automatic updates on. */
  async followSettings(repo: RepoRecord): Promise<void> {
    if (await awaitsPatterns(this.#context.store, repo)) this.builds.request(repo.id, { patternsOnly: true });
    else if (shouldUpdateItself(repo)) this.builds.request(repo.id, { ifNeeded: true });
  }

  /** Starts a build of the repo, or of each, whose index leaves out files that this client's patterns do not. */
  async cover(client: Client, repoId?: string): Promise<void> {
    if (!client.environment) return;
    const { store, repos } = this.#context;
    for (const id of repoId === undefined ? (await repos.all()).map((repo) => repo.id) : [repoId]) {
      await noteClient({ ...this.#context, client }, id);
      const repo = await repos.get(id);
      // A running build looks at the patterns again when it ends.
      if (!isBuilding(repo) && (await awaitsPatterns(store, repo))) this.builds.request(id, { patternsOnly: true });
    }
  }

  /** The repo's own patterns still hold, and one that is followed is compared with its source again. */
  afterImport(repo: RepoRecord): void {
    this.tidy(repo.id);
    if (repo.builds.length > 0) inBackground(this.followSettings(repo));
    if (!repo.awaitsConsent) inBackground(this.#check(repo.id));
  }

  async #check(repoId: string): Promise<RepoRecord> {
    const repo = await checkRepo(this.#context, repoId);
    if (shouldUpdateItself(repo)) this.builds.request(repoId, { ifNeeded: true });
    const { secrets, bus } = this.#context;
    if (isLoginRefused(repo.check?.error) && !(await secrets.get(repo.sourceId)))
      bus.send({ type: 'token-wanted', repoId });
    return repo;
  }

  async #checkWithToken(repoId: string): Promise<void> {
    const { repos, secrets } = this.#context;
    if (await secrets.get((await repos.get(repoId)).sourceId)) await this.#check(repoId);
  }

  /** After a repo's pointer has moved, or failed to. */
  tidy(repoId: string): void {
    this.models.restart(repoId);
    const pause = sleep(this.#context.upkeepDelayMs ?? 0);
    this.tidying = inBackground(
      Promise.all([this.tidying, pause])
        .then(() => compact(this.#context, repoId))
        .finally(() => this.#context.collectsOnRequest || collectGarbage(this.#context)),
    );
    // Merging and the model each take much memory.
    void this.tidying.then(() => this.cards.wake());
  }

  async #afterBuild(repoId: string, { status, durationMs, patternsOnly }: Build): Promise<void> {
    this.tidy(repoId);
    if (status !== 'ok') return;
    const repo = await this.#context.repos.get(repoId);
    await this.followSettings(repo);
    if (repo.builds.length > 1 && !repo.awaitsConsent) await this.#histories.catchUp(repo);
    // Only commands ask, and each scans for itself.
    if (this.watchers.pace === 'lazy' && repo.source.kind === 'folder' && !patternsOnly) return;
    const mayBeOvertaken =
      repo.source.kind !== 'remote' || repo.settings.autoUpdate !== 'off' || (durationMs ?? 0) > RECHECK_AFTER_MS;
    if (repo.awaitsConsent || !(mayBeOvertaken || patternsOnly || repo.index?.isPartial)) return;
    const checked = await this.#check(repoId);
    // Whoever gave a zip meant the whole of its commit, so what it left out is fetched without asking.
    if (!repo.check && !patternsOnly && checked.check?.headCommit === checked.index?.commit)
      this.builds.request(repoId, { ifNeeded: true });
  }

  /** Waits behind every running build, whichever tab has it, to take it over if that tab dies. */
  async #followRepos(): Promise<void> {
    const repos = await this.#context.repos.all();
    this.watchers.follow(repos);
    for (const { id } of repos.filter(isBuilding)) {
      if (this.#followed.has(id)) continue;
      this.#followed.add(id);
      inBackground(this.builds.idle(id).finally(() => this.#followed.delete(id)));
    }
    await this.schedule.plan();
  }
}

/** For work that has no caller to tell. It is tried again after the next build. */
function inBackground(work: Promise<unknown>): Promise<unknown> {
  return work.catch((error: unknown) => {
    if (!hasCode(error, 'unknown-repo')) console.warn('Tidemark upkeep failed:', error);
  });
}
