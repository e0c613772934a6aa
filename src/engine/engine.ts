/** The calls that change or describe repos. Searching is apart, in `Searcher`, so that a build never delays it. */

import { isRemote, isSameModel, keyName, type ModelChoice } from '../core/models/choice';
import type {
  AddRemoteOptions,
  Build,
  FileEntry,
  Freshness,
  Missing,
  ModelCost,
  Preferences,
  Repo,
  RepoSettings,
  Verification,
} from './api';
import { isBuilding } from './build/record';
import { type Context, createContext } from './context';
import { freshnessOf, missingOf } from './freshness/describe';
import { storeCommittedFiles } from './graph/committed';
import { chooseModel, costOf } from './models/filler';
import type { EnginePorts, LocalInput } from './ports';
import { addLocal, addRemote, addSample } from './repos/add';
import { describeFiles, describeRepo } from './repos/describe';
import { removeRepo } from './repos/remove';
import { MODEL, PREFERENCES, parsed, REPO_SETTINGS } from './repos/settings';
import { exportIndex } from './sharing/export';
import { importIndex } from './sharing/import';
import { readPreferences } from './storage/read';
import type { FolderLocation, RepoRecord } from './storage/records';
import { storedBytes } from './storage/size';
import { findDamage } from './storage/verify';
import { Upkeep } from './upkeep';

export class Engine {
  readonly #context: Context;
  readonly #upkeep: Upkeep;

  constructor(ports: EnginePorts) {
    this.#context = createContext(ports);
    this.#upkeep = new Upkeep(this.#context);
  }

  start(): Promise<void> {
    return this.#upkeep.start();
  }

  /** For a host that does not `start`, and so takes over no build that a killed process left. */
  async endAbandonedBuilds(): Promise<void> {
    for (const { id } of (await this.#context.repos.all()).filter(isBuilding))
      await this.#upkeep.builds.endIfAbandoned(id);
  }

  async addRemote(options: AddRemoteOptions): Promise<Repo> {
    return this.#welcome(await addRemote(this.#context, options));
  }

  async addSample(): Promise<Repo> {
    return this.#welcome(await addSample(this.#context));
  }

  async #welcome(repo: RepoRecord): Promise<Repo> {
    if (!repo.index && !isBuilding(repo)) await this.#upkeep.builds.request(repo.id).started;
    else if (repo.check?.error || repo.updateError || repo.awaitsConsent) await this.#upkeep.checkAfresh(repo.id);
    return this.#describe(await this.#context.repos.get(repo.id));
  }

  /** A folder, an upload or an archive. Giving one again, or giving `intoId`, updates the repo that is there. */
  async addLocal(input: LocalInput, intoId?: string, settings?: Partial<RepoSettings>): Promise<Repo> {
    const repo = await addLocal(this.#context, input, intoId, settings);
    this.#upkeep.watchers.restart(repo);
    // A folder that is only reconnected keeps to its setting for updates.
    if (repo.index && input.kind === 'folder') await this.#upkeep.checkAfresh(repo.id);
    else await this.#upkeep.builds.request(repo.id).started;
    return this.#describe(await this.#context.repos.get(repo.id));
  }

  /** For asking the user to grant access again, which only the page can do. */
  async folderLocation(repoId: string): Promise<FolderLocation | undefined> {
    const { sourceId, source } = await this.#context.repos.get(repoId);
    return source.kind === 'folder'
      ? ((await this.#context.store.get('locations', sourceId)) as FolderLocation)
      : undefined;
  }

  async repos(): Promise<Repo[]> {
    return (await this.#context.repos.all()).map((repo) => this.#describe(repo));
  }

  async settled(repoId: string, { fully = false } = {}): Promise<Repo> {
    const { repos, bus } = this.#context;
    const { builds, cards, models } = this.#upkeep;
    if (fully) cards.wake();
    for (;;) {
      let stopListening = (): void => {};
      const news = new Promise((resolve) => {
        stopListening = bus.listen(resolve);
      });
      try {
        await builds.idle(repoId);
        if (fully) await this.#upkeep.tidying;
        const { servingModel, settings } = await repos.get(repoId);
        if (fully || (servingModel && isSameModel(servingModel, settings.model))) await models.idle(repoId);
        const repo = await repos.get(repoId);
        const waitsForCards = fully && repo.index?.cardsPending && !cards.problem;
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

  async configure(repoId: string, settings: Partial<RepoSettings>): Promise<Repo> {
    const { model, ...changes } = parsed(REPO_SETTINGS, settings);
    if (model) {
      await chooseModel(this.#context, repoId, model);
      this.#upkeep.models.restart(repoId);
    }
    const repo = await this.#context.repos.edit(repoId, (repo) => Object.assign(repo.settings, changes));
    // Other patterns are the way out of a first build that was refused for its size.
    const mayNowFit =
      !repo.index && repo.builds[0]?.error?.code === 'too-large' && (changes.exclude || changes.include);
    if (mayNowFit) this.#upkeep.builds.request(repoId);
    await this.#upkeep.followSettings(repo);
    return this.#describe(repo);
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

  /** An empty token forgets the one that was there. */
  async setToken(repoId: string, token: string, { remember = false } = {}): Promise<Freshness> {
    const { repos, secrets } = this.#context;
    const { sourceId } = await repos.get(repoId);
    await secrets.set(sourceId, token.trim(), remember);
    for (const repo of (await repos.all()).filter((repo) => repo.sourceId === sourceId)) {
      if (repo.index) await this.#upkeep.checkAfresh(repo.id);
      else if (token) this.#upkeep.builds.request(repo.id);
    }
    return freshnessOf(await repos.get(repoId));
  }

  async remove(repoId: string): Promise<void> {
    this.#upkeep.models.stop(repoId);
    await this.#upkeep.tidying;
    await removeRepo(this.#context, repoId);
    this.#upkeep.cards.wake();
  }

  async check(repoId: string): Promise<Freshness> {
    return freshnessOf(await this.#upkeep.checkAfresh(repoId));
  }

  /** For when the user comes back to the tab, or the network does. */
  checkSoon(): Promise<void> {
    return this.#upkeep.schedule.checkSoon();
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

  async cancel(repoId: string): Promise<void> {
    this.#context.bus.send({ type: 'cancel', repoId });
    await this.#upkeep.builds.idle(repoId);
  }

  async builds(repoId: string): Promise<Build[]> {
    return (await this.#context.repos.get(repoId)).builds;
  }

  files(repoId: string): Promise<FileEntry[]> {
    return describeFiles(this.#context, repoId);
  }

  /** Before comparing a folder with HEAD. */
  storeCommittedFiles(repoId: string): Promise<void> {
    return storeCommittedFiles(this.#context, repoId);
  }

  exportIndex(repoId: string): Promise<Blob> {
    return exportIndex(this.#context, repoId);
  }

  async importIndex(file: Blob): Promise<Repo> {
    const repo = await importIndex(this.#context, file);
    this.#upkeep.tidy(repo.id);
    return this.#describe(repo);
  }

  storedBytes(repoId: string): Promise<number> {
    return storedBytes(this.#context, repoId);
  }

  preferences(): Promise<Preferences> {
    return readPreferences(this.#context.store);
  }

  async setPreferences(changes: Partial<Preferences>): Promise<Preferences> {
    const { store, bus, repos } = this.#context;
    const value = { ...(await store.get('preferences', 'all')), ...parsed(PREFERENCES, changes) };
    await store.write([{ table: 'preferences', key: 'all', value }]);
    for (const repo of await repos.all()) await this.#upkeep.followSettings(repo);
    bus.send({ type: 'changed' });
    this.#upkeep.cards.wake();
    return this.preferences();
  }

  #describe(repo: RepoRecord): Repo {
    return describeRepo(repo, isBuilding(repo) && !this.#upkeep.builds.isRunning(repo.id));
  }
}
