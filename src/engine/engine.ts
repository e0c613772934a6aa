/** The calls that change or describe repos. Searching is apart, in `Searcher`, so that a build never delays it. */

import { type ChosenModel, isRemote, isSameModel, keyName, type ModelChoice } from '../core/models/choice';
import type {
  Abortable,
  AddRemoteOptions,
  Build,
  FileEntry,
  Freshness,
  Missing,
  ModelCost,
  ModelWork,
  Preferences,
  ReplaceOptions,
  Repo,
  RepoSettings,
  Secret,
  Verification,
} from './api';
import { isBuilding } from './build/record';
import { type Context, createContext, LOCK } from './context';
import { refill } from './external/publish';
import { freshnessOf, missingOf } from './freshness/describe';
import { unreached } from './freshness/evidence';
import { ClientBound } from './gate/client';
import { noteClient } from './gate/scope';
import { readView } from './gate/views';
import { storeCommittedFiles } from './graph/committed';
import { Histories } from './history/histories';
import { chooseModel, costOf } from './models/filler';
import { fillWithOwnModel } from './models/own-filler';
import type { Client, EnginePorts, LocalInput } from './ports';
import { addLocal, addRemote, addRevision, addSample, findRemote, type LocalOptions } from './repos/add';
import { describeFiles, describeRepo } from './repos/describe';
import { removeRepo } from './repos/remove';
import { MODEL, PREFERENCES, parsed, REPO_SETTINGS } from './repos/settings';
import { listSecrets, offerToken } from './repos/token';
import { exportIndex } from './sharing/export';
import { importIndex } from './sharing/import';
import { collectGarbage } from './storage/collect';
import { readPreferences } from './storage/read';
import type { FolderLocation, RepoRecord } from './storage/records';
import { storedBytes } from './storage/size';
import { findDamage } from './storage/verify';
import { Upkeep } from './upkeep';

/** What all clients share. */
function partsOver(ports: EnginePorts) {
  const context = createContext(ports);
  const history = new Histories(context);
  return { context, history, upkeep: new Upkeep(context, history) };
}

export class Engine extends ClientBound {
  readonly history: Histories;
  readonly #context: Context;
  readonly #upkeep: Upkeep;

  constructor(ports: EnginePorts, client: Client = {}, parts = partsOver(ports)) {
    super((other) => new Engine(ports, other, parts));
    this.#context = { ...parts.context, client };
    this.history = parts.history;
    this.#upkeep = parts.upkeep;
  }

  async start(): Promise<void> {
    await this.#upkeep.cover(this.#context.client);
    await this.#upkeep.start();
  }

  /** For a host that does not `start`. */
  resumeCards(): void {
    this.#upkeep.cards.wake();
  }

  /** For a host that does not `start`, and so takes over no build that a killed process left. */
  async endAbandonedBuilds(): Promise<void> {
    for (const { id } of (await this.#context.repos.all()).filter(isBuilding))
      await this.#upkeep.builds.endIfAbandoned(id);
  }

  /** `settings` are what a new repo starts with. */
  async addRemote(options: AddRemoteOptions, settings?: Partial<RepoSettings>): Promise<Repo> {
    const repo = await this.#welcome(await addRemote(this.#context, options, settings));
    // A mistyped folder has left a repo with nothing in it, and this is the user's next try.
    for (const { id, sourceId, ref, index, builds } of await this.#context.repos.all()) {
      const isDead = !index && builds[0]?.error?.code === 'root-not-found';
      if (isDead && id !== repo.id && sourceId === repo.sourceId && ref === repo.ref) await this.remove(id);
    }
    return repo;
  }

  /** Adds nothing. An address without a ref means whichever is the default branch. */
  async refMeantBy(options: AddRemoteOptions): Promise<string | null> {
    return (await findRemote(this.#context, options)).ref;
  }

  /** Indexes another branch, tag or commit of a repo's source, beside it. */
  async addRef(repoId: string, ref: string): Promise<Repo> {
    const repo = await this.#context.repos.get(repoId);
    const { source, root, name } = repo;
    if (source.kind === 'remote' && !/[~^]/.test(ref)) return this.addRemote({ url: source.url, root, name, ref });
    const full = await this.history.fullName(repoId, ref);
    return source.kind === 'remote'
      ? this.addRef(repoId, full)
      : this.#welcome(await addRevision(this.#context, repo, full));
  }

  async addSample(): Promise<Repo> {
    return this.#welcome(await addSample(this.#context));
  }

  async #welcome(repo: RepoRecord): Promise<Repo> {
    await noteClient(this.#context, repo.id);
    if (!repo.index && !isBuilding(repo)) await this.#upkeep.builds.request(repo.id).started;
    else if (repo.check?.error || repo.updateError || repo.awaitsConsent) await this.#upkeep.checkAfresh(repo.id);
    return this.#describe(await this.#context.repos.get(repo.id));
  }

  /** A folder, an upload or an archive. Giving a later state of one, or giving `into`, updates the repo that is there. */
  async addLocal(input: LocalInput, options: LocalOptions = {}): Promise<Repo> {
    const repo = await addLocal(this.#context, input, options);
    await noteClient(this.#context, repo.id);
    this.#upkeep.watchers.restart(repo);
    // A folder that is only reconnected keeps to its setting for updates.
    if (repo.index && input.kind === 'folder') await this.#upkeep.checkAfresh(repo.id);
    else await this.#upkeep.builds.request(repo.id).started;
    return this.#describe(await this.#context.repos.get(repo.id));
  }

  /** For asking the user to grant access again, which only the page can do. */
  async folderLocation(repoId: string): Promise<FolderLocation | undefined> {
    const { sourceId, source } = await this.#context.repos.get(repoId);
    return source.kind === 'folder' || source.kind === 'revision'
      ? ((await this.#context.store.get('locations', sourceId)) as FolderLocation)
      : undefined;
  }

  async repos(): Promise<Repo[]> {
    return (await this.#context.repos.all()).map((repo) => this.#describe(repo));
  }

  /** With `isUnattended`, it waits for nothing that only a page could set going: the repo's own model, or paused cards. */
  async settled(repoId: string, { fully = false, isUnattended = false } = {}): Promise<Repo> {
    const { repos, bus } = this.#context;
    const { builds, cards, models } = this.#upkeep;
    if (fully) await cards.recount(repoId).then(() => cards.wake(repoId));
    await this.#upkeep.cover(this.#context.client, repoId);
    for (;;) {
      let stopListening = (): void => {};
      const news = new Promise((resolve) => {
        stopListening = bus.listen(resolve);
      });
      try {
        await builds.idle(repoId);
        if (fully) await this.#upkeep.tidying;
        const { servingModel, settings } = await repos.get(repoId);
        const isServing = servingModel && isSameModel(servingModel, settings.model);
        if (!isUnattended && (fully || isServing)) await models.idle(repoId);
        const repo = await repos.get(repoId);
        const mayWait = fully && !(isUnattended && (await this.preferences()).cardsPaused);
        const waitsForCards = mayWait && repo.index?.cardsPending && !cards.isStuckOn(repo);
        if (!isBuilding(repo) && !waitsForCards) return this.#describe(repo);
        await news;
      } finally {
        stopListening();
      }
    }
  }

  /** For a process that is about to end: merging and garbage collection follow a build in the background. */
  async tidied(): Promise<void> {
    await this.#upkeep.tidying;
  }

  /** For a host that sets `collectsOnRequest`. It does nothing while a build runs. */
  async collect(): Promise<void> {
    await this.#upkeep.tidying;
    await collectGarbage(this.#context);
  }

  /** Writes the rows of a repo's index to the external index again. */
  refill(repoId: string): Promise<void> {
    return refill(this.#context, repoId);
  }

  async configure(repoId: string, settings: Partial<RepoSettings>): Promise<Repo> {
    const { model, ...changes } = parsed(REPO_SETTINGS, settings);
    await noteClient(this.#context, repoId);
    if (model) await chooseModel(this.#context, repoId, model);
    const repo = await this.#context.repos.edit(repoId, (repo) => Object.assign(repo.settings, changes));
    // Only now, so that a provider gets nothing that the same call excludes.
    if (model) this.#upkeep.models.restart(repoId);
    // Other patterns are the way out of a build that was asked for, and refused for its size.
    const refusal = repo.index ? repo.updateError : repo.builds[0]?.error;
    const mayNowFit =
      refusal?.code === 'too-large' && !repo.builds[0].patternsOnly && (changes.exclude || changes.include);
    if (mayNowFit) this.#upkeep.builds.request(repoId);
    await this.#upkeep.followSettings(repo);
    return this.#describe(repo);
  }

  async checkedModel(model: ModelChoice): Promise<ModelChoice> {
    return parsed(MODEL, model);
  }

  async checkedPatterns(exclude: string[]): Promise<string[] | undefined> {
    return parsed(PREFERENCES, { exclude }).exclude;
  }

  fillWithOwnModel(repoId: string, model: ModelChoice, options: Abortable): Promise<ModelWork> {
    return fillWithOwnModel(this.#context, repoId, model as ChosenModel, options);
  }

  modelCost(repoId: string, model: ModelChoice): Promise<ModelCost> {
    return costOf(this.#context, repoId, parsed(MODEL, model));
  }

  /** Sends one word and no code. Rejects with the cause if the model does not answer. */
  async testModel(choice: ModelChoice): Promise<void> {
    const model = parsed(MODEL, choice);
    if (model.provider === 'built-in') return;
    const key = (isRemote(model) && model.key) || (await this.#context.secrets.get(keyName(model)));
    await this.#context.models(model, key).embed(['test'], 'query');
  }

  /** An empty token forgets the one in use, and null stands for it. One that does not work never takes another's place. */
  async setToken(repoId: string, token: string | null, { remember = false } = {}): Promise<Freshness> {
    const { repos } = this.#context;
    const repo = await repos.get(repoId);
    const error = await offerToken(this.#context, repo, token, remember);
    if (error) return freshnessOf({ ...repo, check: unreached(repo.check, error) });
    for (const { id, index } of (await repos.all()).filter(({ sourceId }) => sourceId === repo.sourceId)) {
      if (index) await this.#upkeep.checkAfresh(id);
      else if (token) this.#upkeep.builds.request(id);
    }
    return freshnessOf(await repos.get(repoId));
  }

  secrets(): Promise<Secret[]> {
    return listSecrets(this.#context);
  }

  forgetSecret(id: string): Promise<void> {
    return this.#context.secrets.set(String(id), '');
  }

  async remove(repoId: string): Promise<void> {
    this.#upkeep.models.stop(repoId);
    await this.#upkeep.tidying;
    await removeRepo(this.#context, repoId);
    this.#upkeep.watchers.stop(repoId);
    this.#upkeep.cards.wake();
  }

  async check(repoId: string, options?: { onlyReports?: boolean }): Promise<Freshness> {
    await noteClient(this.#context, repoId);
    return freshnessOf(await this.#upkeep.checkAfresh(repoId, options ?? undefined));
  }

  watch(repoId: string): Promise<void> {
    return this.#upkeep.watch(repoId);
  }

  /** For when the user comes back to the tab, or the network does. */
  async checkSoon(): Promise<void> {
    await this.#upkeep.cover(this.#context.client);
    await Promise.all([
      this.#upkeep.schedule.checkSoon(),
      this.#upkeep.models.resumeUnreached(),
      this.#upkeep.resumeBuiltInModel(),
    ]);
  }

  async missing(repoId: string): Promise<Missing> {
    const repo = await this.#context.repos.get(repoId);
    return missingOf(repo, await this.#context.store.get('missing', repo.id));
  }

  async update(repoId: string): Promise<Build> {
    // Queued before anything is awaited, so that a `settled` that follows finds it.
    const [, build] = await Promise.all([
      this.#upkeep.distrustWatcher(repoId),
      this.#upkeep.builds.request(repoId).ended,
    ]);
    return build;
  }

  /** Analyses every file again, beside the old index, which answers until the new one is whole. */
  async rebuild(repoId: string): Promise<Build> {
    await this.#upkeep.builds.idle(repoId);
    await this.#context.repos.edit(repoId, (repo) =>
      Object.assign(repo, { redo: 'all', draft: repo.redo === 'all' ? repo.draft : null }),
    );
    return this.update(repoId);
  }

  async verify(repoId: string): Promise<Verification> {
    await this.#upkeep.builds.idle(repoId);
    const problems = await findDamage(this.#context, repoId);
    return { problems, repair: problems.length > 0 ? await this.update(repoId) : null };
  }

  async cancel(repoId: string, { isInterrupted = false } = {}): Promise<void> {
    this.#context.bus.send({ type: 'cancel', repoId, isInterrupted });
    await this.#upkeep.builds.idle(repoId);
  }

  async builds(repoId: string): Promise<Build[]> {
    return (await this.#context.repos.get(repoId)).builds;
  }

  files(repoId: string): Promise<FileEntry[]> {
    return this.#context.repos.retryIfIndexMoves(repoId, async () =>
      describeFiles(this.#context, await readView(this.#context, repoId)),
    );
  }

  /** Before comparing a folder with HEAD. */
  storeCommittedFiles(repoId: string): Promise<void> {
    return storeCommittedFiles(this.#context, repoId);
  }

  exportIndex(repoId: string): Promise<Blob> {
    return exportIndex(this.#context, repoId);
  }

  async importIndex(file: Blob, options: ReplaceOptions & { into?: string } = {}): Promise<Repo> {
    const repo = await importIndex(this.#context, file, options);
    this.#upkeep.afterImport(repo);
    return this.#describe(repo);
  }

  storedBytes(repoId: string): Promise<number> {
    return storedBytes(this.#context, repoId);
  }

  preferences(): Promise<Preferences> {
    return readPreferences(this.#context.store);
  }

  async setPreferences(changes: Partial<Preferences>): Promise<Preferences> {
    const { store, bus, repos, locks } = this.#context;
    const checked = parsed(PREFERENCES, changes);
    await locks.hold(LOCK.preferences, 'exclusive', async () => {
      const value = { ...(await store.get('preferences', 'all')), ...checked };
      await store.write([{ table: 'preferences', key: 'all', value }]);
    });
    for (const repo of await repos.all()) await this.#upkeep.followSettings(repo);
    bus.send({ type: 'changed' });
    this.#upkeep.cards.wake();
    return this.preferences();
  }

  #describe(repo: RepoRecord): Repo {
    return describeRepo(repo, isBuilding(repo) && !this.#upkeep.builds.isRunning(repo.id));
  }
}
