/** One folder or URL with its index in the cache, over the same engine as the app. */
import { existsSync, mkdirSync, readdirSync, watch } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { folderAssets } from '../adapters/node/assets';
import { fileLocks } from '../adapters/node/file-locks';
import { fileClones, fileStore } from '../adapters/node/file-store';
import { processBus } from '../adapters/node/in-process';
import { nodePorts } from '../adapters/node/ports';
import { memoised } from '../core/collections';
import { hasCode, TidemarkError } from '../core/errors';
import { contentId } from '../core/hash';
import { isRemote, isSameModel } from '../core/models/choice';
import type { Progress, Repo } from '../engine/api';
import { Engine } from '../engine/engine';
import { Searcher } from '../engine/search/searcher';
import { readRepos } from '../engine/storage/repo-table';
import { cacheFolder, modelFromEnvironment } from './environment';
import type { Target } from './target';

/** The built app, whose model and grammars the command shares. The source and the bundle lie equally deep. */
export const SITE_FOLDER: string = fileURLToPath(new URL('../../dist', import.meta.url));

const portsFor = memoised((site) => nodePorts(folderAssets(site)));

export class Codebase {
  readonly target: Target;
  readonly engine: Engine;
  progress: Progress | undefined;
  readonly #searcher: Searcher;
  #isDamaged = false;

  constructor(target: Target) {
    this.target = target;
    const folder = join(cacheFolder(), contentId(target.identity).slice(0, 16));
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
      if (event.type === 'model' && event.problem) console.error(`File cards cannot be made. ${event.problem.message}`);
    });
  }

  async repo(): Promise<Repo | undefined> {
    return (await this.engine.repos())[0];
  }

  /** Starts whatever build is needed, and does not wait for it. */
  async refresh({ exclude, force = false }: { exclude?: string[]; force?: boolean } = {}): Promise<Repo> {
    const { engine, target } = this;
    const model = modelFromEnvironment();
    const known = await this.repo();
    const repo =
      (target.kind === 'folder' && known) ||
      (await (target.kind === 'folder'
        ? engine.addLocal({ kind: 'folder', location: target.where })
        : engine.addRemote({ url: target.where, token: process.env.TIDEMARK_GIT_TOKEN })));
    if (isRemote(model) && model.key) await this.#searcher.holdKey(model, model.key);
    const changesModel = isRemote(model) || !isSameModel(model, repo.settings.model);
    // Only a command updates it, so that `status` can report without changing anything.
    await engine.configure(repo.id, { autoUpdate: 'off', ...(exclude && { exclude }), ...(changesModel && { model }) });
    if (!known) return repo;

    const freshness = repo.index && repo.lastBuild?.status !== 'running' ? await engine.check(repo.id) : undefined;
    const isCurrent = freshness?.isStale === false && freshness.headCommit === freshness.indexedCommit;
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

  /** Reads the index as it now stands, and mends it first if a part of it turns out to be lost. */
  async read<T>(repoId: string, use: (searcher: Searcher) => Promise<T>): Promise<T> {
    const attempt = async (): Promise<T> => {
      await this.#searcher.invalidate();
      await this.#searcher.prepare(repoId, true);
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
