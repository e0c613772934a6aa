/** Keeps indexes current: when a client asks, and unasked through checks, watchers and automatic updates. */
import { ignoringCodes } from '../../core/errors';
import { isOldRecipe } from '../../core/segment/segment';
import { isLoginRefused } from '../../core/source/token';
import type { Build } from '../api';
import { BuildQueue } from '../build/queue';
import { isBuilding } from '../build/record';
import type { Context } from '../context';
import { isCurrent, shouldUpdateItself } from '../freshness/auto-update';
import { checkRepo } from '../freshness/check';
import { Watchers } from '../freshness/watchers';
import { awaitsPatterns, noteClient } from '../gate/scope';
import { askHistory } from '../history/ask-history';
import type { Client } from '../ports';
import type { RepoRecord } from '../storage/records';
import type { Background } from './background';
import { CheckTimes } from './checks';
import { inBackground, type Scheduler, type Task } from './scheduler';

/** After a build longer than this, the source is checked for a newer push. */
const RECHECK_AFTER_MS = 1000;
const NETWORK_FAILURES = ['unreachable', 'offline', 'timeout'];

const hostOf = ({ source }: RepoRecord): string | undefined =>
  source.kind === 'remote' ? new URL(source.url).host : undefined;

export class Upkeep {
  readonly builds: BuildQueue;
  readonly watchers: Watchers;
  readonly background: Background;
  readonly #context: Context;
  readonly #scheduler: Scheduler;
  readonly #checkTimes: CheckTimes;
  /** The repos whose running build this engine would take over, if the tab that runs it died. */
  readonly #awaitedBuilds = new Set<string>();
  /** The repos that it has tried to analyse again. */
  readonly #reanalysed = new Set<string>();
  #isStarted = false;

  constructor(context: Context, background: Background) {
    this.#context = context;
    this.background = background;
    this.#scheduler = background.scheduler;
    this.builds = new BuildQueue(context, (repoId, build) => this.#afterBuild(repoId, build));
    this.#checkTimes = new CheckTimes(context.server?.checkIntervalMs);
    this.watchers = new Watchers(context.sources, (repoId) => inBackground(this.#check(repoId)));
  }

  /** Resolves when the index is of the source as it was at the call, or when the build for that has failed. */
  async catchUp(repoId: string, signal?: AbortSignal): Promise<void> {
    // A build that is under way may have scanned before the last edit.
    await this.idle(repoId);
    if (signal?.aborted) return;
    if (!isCurrent(await this.check(repoId, { onlyReports: true }))) await this.builds.request(repoId).ended;
  }

  /** Compares the index with the whole source. An automatic update may follow, unless it `onlyReports`. */
  async check(repoId: string, { onlyReports = false } = {}): Promise<RepoRecord> {
    await this.requireFullScan(repoId);
    return onlyReports ? checkRepo(this.#context, repoId) : this.#check(repoId);
  }

  /** Resolves when no build of the repo is running or waiting to run. */
  async idle(repoId: string): Promise<void> {
    const isUpdate = ({ kind, repoId: id }: Pick<Task, 'kind' | 'repoId'>): boolean =>
      kind === 'update' && id === repoId;
    do {
      await this.#scheduler.idle(isUpdate);
      await this.builds.idle(repoId);
    } while ([...this.#scheduler.state.waiting, ...this.#scheduler.state.running].some(isUpdate));
  }

  /** From now on, every repo is checked and watched as its settings say. */
  async start(): Promise<void> {
    if (this.#isStarted) return void (await this.#scheduler.reloadRepos());
    this.#isStarted = true;
    this.watchers.pace = 'eager';
    this.#context.bus.listen(
      (event) => event.type === 'token-wanted' && inBackground(this.#checkWithToken(event.repoId)),
    );
    this.#scheduler.setRecurring('check', (repos) => {
      this.watchers.watchOnly(repos);
      for (const { id } of repos.filter(isBuilding)) this.#takeOverIfAbandoned(id);
      return repos.flatMap((repo) => this.#checkTask(repo) ?? []);
    });
    await this.#scheduler.reloadRepos();
    await this.#resumeModels(({ modelWork }) => modelWork !== undefined);
  }

  /** For a host that does not `start`: requests the cards and the analysis that stored indexes lack. */
  async resume(): Promise<void> {
    for (const repo of await this.#context.repos.all()) this.#requestReanalysis(repo);
    this.background.requestCards();
  }

  /** For when the user comes back to the tab, or the network does. */
  async checkSoon(): Promise<void> {
    this.#checkTimes.makeAllDue();
    await this.#scheduler.reloadRepos();
    await this.#resumeModels(({ modelWork }) => NETWORK_FAILURES.includes(modelWork?.error?.code ?? ''));
  }

  /** Makes the next scan look at every file, as a safety net under the watcher. */
  async requireFullScan(repoId: string, isAsked = true): Promise<void> {
    this.#context.sources.open(await this.#context.repos.get(repoId)).requireFullScan?.(isAsked);
  }

  async watch(repoId: string): Promise<void> {
    if (!this.#isStarted) this.watchers.pace = 'lazy';
    this.watchers.watch(await this.#context.repos.get(repoId));
  }

  /** New patterns take effect at once, and so does switching automatic updates on. */
  async applySettings(repo: RepoRecord): Promise<void> {
    if (await awaitsPatterns(this.#context.store, repo)) this.builds.request(repo.id, { patternsOnly: true });
    else this.#updateIfDue(repo);
  }

  /** Starts a build of the repo, or of each repo, whose index leaves out files that this client may see. */
  async includeFilesFor(client: Client, repoId?: string): Promise<void> {
    if (!client.environment) return;
    const { store, repos } = this.#context;
    for (const id of repoId === undefined ? (await repos.all()).map((repo) => repo.id) : [repoId]) {
      await noteClient({ ...this.#context, client }, id);
      const repo = await repos.get(id);
      // A running build looks at the patterns again when it ends.
      if (!isBuilding(repo) && (await awaitsPatterns(store, repo))) this.builds.request(id, { patternsOnly: true });
    }
  }

  /** The repo's own patterns still hold, and a repo that follows a remote is compared with it again. */
  afterImport(repo: RepoRecord): void {
    this.background.afterBuild(repo.id);
    if (repo.builds.length > 0) inBackground(this.applySettings(repo));
    if (!repo.awaitsConsent) inBackground(this.#check(repo.id));
  }

  /** Analyses the indexed state again if its recipe is old. The old index stays if the source cannot give that state. */
  async reanalyse(repoId: string): Promise<void> {
    await this.builds.idle(repoId);
    const { index } = await this.#context.repos.get(repoId);
    if (index && isOldRecipe(index.recipe)) await this.builds.request(repoId, { patternsOnly: true }).ended;
    // A folder that has changed gets its automatic update instead.
    await this.idle(repoId);
  }

  async #resumeModels(isUnfinished: (repo: RepoRecord) => boolean): Promise<void> {
    for (const repo of await this.#context.repos.all()) {
      if (isUnfinished(repo)) this.background.restartChosenModel(repo.id);
      if (repo.index && repo.index.embedded < repo.index.chunks) this.background.requestBuiltInVectors(repo.id);
    }
    if (this.#isStarted) await this.resume();
  }

  #requestReanalysis({ id, index, awaitsConsent }: RepoRecord): void {
    if (!index || !isOldRecipe(index.recipe) || awaitsConsent || this.#reanalysed.has(id)) return;
    this.#reanalysed.add(id);
    this.#scheduler.request(
      { kind: 'reanalyse', repoId: id, run: () => this.reanalyse(id) },
      this.#context.upkeepDelayMs,
    );
  }

  #checkTask(repo: RepoRecord): Task | undefined {
    const dueAt = this.#checkTimes.dueAt(repo);
    const run = async (): Promise<void> => {
      this.#checkTimes.recordAttempt(repo);
      try {
        await this.requireFullScan(repo.id, false);
        const checked = await this.#check(repo.id);
        this.#context.server?.onChecked(checked);
      } finally {
        // The next check was scheduled from the old record, so it is scheduled again.
        await this.#scheduler.reloadRepos();
      }
    };
    return dueAt === undefined ? undefined : { kind: 'check', repoId: repo.id, host: hostOf(repo), dueAt, run };
  }

  async #check(repoId: string): Promise<RepoRecord> {
    const repo = await checkRepo(this.#context, repoId);
    this.#updateIfDue(repo);
    if (this.#isStarted) this.#requestReanalysis(repo);
    const { secrets, bus } = this.#context;
    if (isLoginRefused(repo.check?.error) && !(await secrets.get(repo.sourceId)))
      bus.send({ type: 'token-wanted', repoId });
    return repo;
  }

  #updateIfDue(repo: RepoRecord): void {
    if (!shouldUpdateItself(repo)) return;
    const run = (): Promise<Build> => this.builds.request(repo.id, { ifNeeded: true }).ended;
    this.#scheduler.request({ kind: 'update', repoId: repo.id, host: hostOf(repo), run });
  }

  async #checkWithToken(repoId: string): Promise<void> {
    const { repos, secrets } = this.#context;
    if (await secrets.get((await repos.get(repoId)).sourceId)) await this.#check(repoId);
  }

  async #afterBuild(repoId: string, build: Build): Promise<void> {
    const { status, durationMs, patternsOnly } = build;
    this.background.afterBuild(repoId, durationMs ?? 0);
    const repo = await this.#context.repos.get(repoId).catch(ignoringCodes('unknown-repo'));
    if (repo) this.#context.server?.onBuilt(repo.name, build);
    if (!repo || status !== 'ok') return;
    await this.applySettings(repo);
    await this.#extendHistory(repo);
    // Commands scan before each answer, so no check is needed here.
    if (this.watchers.pace === 'lazy' && repo.source.kind === 'folder' && !patternsOnly) return;
    const mayBeOvertaken =
      repo.source.kind !== 'remote' || repo.settings.autoUpdate !== 'off' || (durationMs ?? 0) > RECHECK_AFTER_MS;
    if (repo.awaitsConsent || !(mayBeOvertaken || patternsOnly || repo.index?.isPartial)) return;
    const checked = await this.#check(repoId);
    // A zip can omit files of its commit, so those are fetched unasked.
    if (!repo.check && !patternsOnly && checked.check?.headCommit === checked.index?.commit)
      this.builds.request(repoId, { ifNeeded: true });
  }

  /** Extends a remote's downloaded history to its new commit. If that fails, the next question downloads the rest. */
  async #extendHistory({ id, index, source, builds, awaitsConsent }: RepoRecord): Promise<void> {
    const commit = index?.commit;
    if (!commit || source.kind !== 'remote' || builds.length === 1 || awaitsConsent) return;
    await askHistory(this.#context, id, undefined, ({ history }) => history.catchUp(commit)).catch(() => {});
  }

  /** Waits behind a running build, whichever tab has it, to take it over if that tab dies. */
  #takeOverIfAbandoned(repoId: string): void {
    if (this.#awaitedBuilds.has(repoId)) return;
    this.#awaitedBuilds.add(repoId);
    inBackground(this.builds.idle(repoId).finally(() => this.#awaitedBuilds.delete(repoId)));
  }
}
