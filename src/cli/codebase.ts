/** One folder or URL with its index in the cache, over the same engine as the app. */
import { existsSync, mkdirSync, readdirSync, watch } from 'node:fs';
import { join, sep } from 'node:path';
import { fileURLToPath } from 'node:url';
import { folderAssets } from '../adapters/node/assets';
import { diskFolders } from '../adapters/node/disk-folder';
import { fileLocks } from '../adapters/node/file-locks';
import { fileClones, fileStore } from '../adapters/node/file-store';
import { processBus } from '../adapters/node/in-process';
import { nodePorts } from '../adapters/node/ports';
import { memoised } from '../core/collections';
import { hasCode, TidemarkError } from '../core/errors';
import { contentId } from '../core/hash';
import { isRemote, isSameModel } from '../core/models/choice';
import { parseRemoteAddress } from '../core/source/remote-address';
import { isLoginRefused, loginsFor } from '../core/source/token';
import { printable } from '../core/wording';
import type { Progress, Repo } from '../engine/api';
import { Engine } from '../engine/engine';
import { Searcher } from '../engine/search/searcher';
import { readRepos } from '../engine/storage/repo-table';
import { type Questions, questionsOver } from '../service/questions';
import { cacheFolder, modelFromEnvironment, patternsFromEnvironment } from './environment';
import { refChange } from './format';
import type { Target } from './target';

/** The built app, whose model and grammars the command shares. The source and the bundle lie equally deep. */
export const SITE_FOLDER: string = fileURLToPath(new URL('../../dist', import.meta.url));

const portsFor = memoised((site) => nodePorts(folderAssets(site)));

/**
 * The folders of one checkout share a store, so that none parses or embeds what another has. A sub-folder that the first
 * release gave a store of its own keeps it.
 */
function cacheFolderOf({ identity, top = identity }: Target): string {
  const [own, shared] = [identity, top].map((name) => join(cacheFolder(), contentId(name).slice(0, 16)));
  return existsSync(join(own, 'repos')) && readdirSync(join(own, 'repos')).length > 0 ? own : shared;
}

export class Codebase {
  readonly target: Target;
  readonly engine: Engine;
  progress: Progress | undefined;
  readonly #searcher: Searcher;
  #isDamaged = false;

  constructor(target: Target) {
    this.target = target;
    const folder = cacheFolderOf(target);
    const bus = processBus();
    const onDamage = (): void => {
      if (!this.#isDamaged) console.error(`The cached index in ${folder} is damaged. What is lost is made again.`);
      this.#isDamaged = true;
    };
    try {
      mkdirSync(join(folder, 'repos'), { recursive: true, mode: 0o700 });
    } catch (error) {
      throw new TidemarkError(
        'storage-unavailable',
        `Cannot use the cache folder (${(error as Error).message}). Set XDG_CACHE_HOME to a folder that can be written.`,
        { cause: error },
      );
    }
    // Another process's changes arrive the way another tab's do.
    watch(join(folder, 'repos'), { persistent: false }, () => bus.send({ type: 'changed' })).on('error', () => {});
    const storage = {
      store: fileStore(folder, onDamage),
      clones: fileClones(join(folder, 'clones'), onDamage),
      locks: fileLocks(join(folder, 'locks')),
      bus,
    };
    const ports = portsFor(SITE_FOLDER)(storage);
    this.engine = new Engine(ports);
    this.#searcher = new Searcher(ports);
    bus.listen((event) => {
      if (event.type === 'progress') this.progress = event.progress;
      if (event.type === 'migration' && event.done === 0)
        console.error('Bringing the cached index to this version’s format.');
      if (event.type === 'model' && event.problem)
        console.error(printable(`File cards cannot be made. ${event.problem.message}`));
    });
  }

  async repo(): Promise<Repo | undefined> {
    const { engine, target } = this;
    await engine.endAbandonedBuilds();
    return target.kind === 'folder' ? this.#repoAt(target.where) : (await engine.repos()).at(-1);
  }

  /** For a sub-folder: the repo of its whole checkout. */
  async enclosingRepo(): Promise<Repo | undefined> {
    const { where, top = where } = this.target;
    return top === where ? undefined : this.#repoAt(top);
  }

  /** Removes its index and those of its sub-folders. False if there was none. */
  async clear(): Promise<boolean> {
    const own = await this.repo();
    let isCleared = false;
    for (const { id } of await this.engine.repos()) {
      const isInside = String(await this.engine.folderLocation(id)).startsWith(join(this.target.where, sep));
      if (id !== own?.id && !isInside) continue;
      await this.engine.remove(id);
      isCleared = true;
    }
    return isCleared;
  }

  async #repoAt(folder: string): Promise<Repo | undefined> {
    for (const repo of await this.engine.repos()) {
      const location = (await this.engine.folderLocation(repo.id)) as string | undefined;
      if (location && (await diskFolders.isSame(location, folder))) return repo;
    }
    return undefined;
  }

  /** The URL may by now mean another ref, as after a change of the default branch. Out of reach, the index still answers. */
  async #addRemote(known: Repo | undefined): Promise<Repo> {
    const { engine, target } = this;
    try {
      const repo = await engine.addRemote({ url: target.where, token: process.env.TIDEMARK_GIT_TOKEN });
      if (!known || known.id === repo.id) return repo;
      console.error(printable(refChange(known, repo.ref)));
      if ((await engine.settled(repo.id)).index) await engine.remove(known.id);
      return repo;
    } catch (error) {
      if (known?.index && hasCode(error, 'unreachable', 'timeout', 'host-error')) return known;
      throw error;
    }
  }

  /** Compares an index with its source, and changes nothing else. */
  async check({ id, index }: Repo): Promise<void> {
    const { engine, target } = this;
    if (!index || target.kind === 'folder') return void (await engine.check(id));
    const { user, token } = parseRemoteAddress(target.where);
    for (const login of loginsFor(user, process.env.TIDEMARK_GIT_TOKEN || token)) {
      const { error } = await engine.setToken(id, login.token ?? '');
      if (!isLoginRefused(error)) return;
    }
  }

  /** The ref that the next build is of, if that is not the index's. A host that is out of reach is for `check` to report. */
  async otherRef({ ref }: Repo): Promise<string | undefined> {
    if (this.target.kind === 'folder') return undefined;
    const meant = await this.engine.refMeantBy({ url: this.target.where }).catch(() => null);
    return meant && meant !== ref ? meant : undefined;
  }

  /** Starts whatever build is needed, and does not wait for it. */
  async refresh({ exclude, force = false }: { exclude?: string[]; force?: boolean } = {}): Promise<Repo> {
    const { engine, target } = this;
    const model = modelFromEnvironment();
    const known = await this.repo();
    const excludeAbove = (await this.enclosingRepo())?.settings.exclude;
    // Only a command updates it, so that `status` can report without changing anything.
    const settings = {
      autoUpdate: 'off' as const,
      ...(exclude && { exclude }),
      ...(excludeAbove && { excludeAbove }),
      excludeByEnvironment: patternsFromEnvironment(),
    };
    const repo =
      target.kind === 'remote'
        ? await this.#addRemote(known)
        : (known ?? (await engine.addLocal({ kind: 'folder', location: target.where }, { settings })));
    if (isRemote(model) && model.key) await this.#searcher.holdKey(model, model.key);
    const changesModel = isRemote(model) || !isSameModel(model, repo.settings.model);
    await engine.configure(repo.id, { ...settings, ...(changesModel && { model }) });
    if (!known) return repo;

    const freshness = repo.index && repo.lastBuild?.status !== 'running' ? await engine.check(repo.id) : undefined;
    const isCurrent =
      freshness?.isStale === false && !freshness.leftOutDiffers && freshness.headCommit === freshness.indexedCommit;
    // How it ends is in the repo's last build.
    if (force || !isCurrent) (force ? engine.rebuild(repo.id) : engine.update(repo.id)).catch(() => {});
    return repo;
  }

  /** Rejects if there is no index at the end of it. */
  async settled(repoId: string, fully = false): Promise<Repo> {
    if (this.#isDamaged) await this.engine.verify(repoId);
    this.#isDamaged = false;
    const repo = await this.engine.settled(repoId, { fully });
    if (!repo.index && repo.lastBuild?.error)
      throw new TidemarkError(repo.lastBuild.error.code, repo.lastBuild.error.message);
    return repo;
  }

  questions(repoId: string): Questions {
    const { engine } = this;
    return questionsOver({
      engine: (use) => use(engine),
      history: (use) => use(engine.history),
      searcher: (use) => this.read(repoId, use),
    });
  }

  /** Reads the index as it now stands, and mends it first if a part of it turns out to be lost. */
  async read<T>(repoId: string, use: (searcher: Searcher) => Promise<T>): Promise<T> {
    const attempt = async (): Promise<T> => {
      await this.#searcher.invalidate();
      await this.#searcher.waitForModels();
      return use(this.#searcher);
    };
    try {
      return await attempt();
    } catch (error) {
      if (!hasCode(error, 'storage-damaged')) throw error;
      await this.engine.verify(repoId);
      return attempt();
    }
  }
}

export async function cachedTargets(): Promise<string[]> {
  const found: string[] = [];
  for (const name of existsSync(cacheFolder()) ? readdirSync(cacheFolder()) : []) {
    const store = fileStore(join(cacheFolder(), name), () => {});
    for (const { source, sourceId } of await readRepos(store))
      found.push(source.kind === 'remote' ? source.url : String(await store.get('locations', sourceId)));
  }
  return found.sort();
}
