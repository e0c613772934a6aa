/** Reads the state of one checkout from git's own files. It never writes them, and needs no git program. */
import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import { hasCode, toFailure } from '../../core/errors';
import type { Distance } from '../../core/freshness/distance';
import type { RepoPath } from '../../core/paths';
import { isCommitId, shortRef, webUrlOfRemote } from '../../core/source/remote-address';
import type { Head } from '../../engine/ports';
import type { Folder } from '../folder/folder';
import { GitDir } from './git-dir';
import { GitIndex } from './git-index';
import { localDistance } from './local-history';
import { historyUnavailable, LocalObjects } from './local-objects';
import type { GitTreeEntry } from './objects';

export type TreeEntries = ReadonlyMap<string, GitTreeEntry>;

const NO_HISTORY: Head = { commit: null, ref: null };
const TREES_KEPT = 50_000;

export class LocalGit {
  /** The checkout's root, relative to the opened folder. */
  readonly top: RepoPath;
  readonly #folder: Folder;
  /** Caches parsed trees by id. Successive HEADs share nearly all their trees. */
  readonly #trees = new LRUCache<string, Promise<TreeEntries>>({ maxSize: TREES_KEPT, sizeCalculation: () => 1 });
  #objects: LocalObjects | undefined;
  #index: { stamp: string; index: GitIndex } | undefined;
  #lastCount: { between: string; distance: Distance } | undefined;

  constructor(folder: Folder, top: RepoPath) {
    this.#folder = folder;
    this.top = top;
  }

  gitDir(): Promise<GitDir | undefined> {
    return GitDir.of(this.#folder, this.top).catch(unlessForbidden);
  }

  /** An unreadable history is returned as `historyProblem`, because the files can be indexed without it. */
  async head(): Promise<Head> {
    try {
      const gitDir = await GitDir.of(this.#folder, this.top);
      return gitDir ? await this.#readHead(gitDir) : NO_HISTORY;
    } catch (error) {
      if (hasCode(error, 'no-permission')) throw error;
      const named = hasCode(error, 'history-unavailable') ? error : historyUnavailable(toFailure(error).message);
      return { ...NO_HISTORY, historyProblem: toFailure(named) };
    }
  }

  /** Returns undefined if the index cannot be read. Callers then treat the files of HEAD as the tracked ones. */
  async index(gitDir: GitDir): Promise<GitIndex | undefined> {
    const read = async (): Promise<GitIndex | undefined> => {
      const file = await this.#folder.open(`${gitDir.own}/index`);
      if (!file) return undefined;
      // The file ends with its own checksum, or with zeros under `index.skipHash`.
      const stamp = `${file.size} ${file.modified} ${await file.read(file.size - 20)}`;
      if (this.#index?.stamp !== stamp)
        this.#index = { stamp, index: new GitIndex(await file.read(), gitDir.isSha256 ? 32 : 20) };
      return this.#index.index;
    };
    return read().catch(unlessForbidden);
  }

  async rootTree(commit: string): Promise<TreeEntries> {
    return this.tree((await (await this.objects()).commit(commit)).tree);
  }

  tree(id: string): Promise<TreeEntries> {
    return shared(this.#trees, id, async () => {
      const entries = await (await this.objects()).tree(id);
      return new Map(entries.map((entry) => [entry.name, entry]));
    });
  }

  async objects(): Promise<LocalObjects> {
    if (!this.#objects) await this.head();
    return this.#objects ?? Promise.reject(historyUnavailable('its .git is gone'));
  }

  async distance(indexed: string | null, head: string): Promise<Distance> {
    const shallow = (await (await this.gitDir())?.text('shallow')) ?? '';
    const between = `${indexed} ${head} ${shallow}`;
    if (this.#lastCount?.between !== between) {
      const distance = await localDistance(await this.objects(), new Set(shallow.split('\n')), indexed, head);
      this.#lastCount = { between, distance };
    }
    return this.#lastCount.distance;
  }

  async #readHead(gitDir: GitDir): Promise<Head> {
    if (gitDir.isSha256) throw historyUnavailable('it uses SHA-256 object ids');
    const objectsAt = `${gitDir.common}/objects`;
    const objects = this.#objects?.path === objectsAt ? this.#objects : new LocalObjects(this.#folder, objectsAt);
    const [head, entries] = await Promise.all([
      gitDir.ref('HEAD'),
      this.#folder.list(gitDir.own),
      objects.findAlternates(),
    ]);
    this.#objects = objects;
    if (objects.borrowsOutOfReach) return NO_HISTORY;

    const branch = /^ref: (.+)/.exec(head ?? '')?.[1];
    const commit = branch ? await gitDir.ref(branch) : (head ?? '');
    if (commit !== null && !isCommitId(commit)) throw historyUnavailable('HEAD is damaged');
    if (commit) await this.rootTree(commit);

    const has = (name: string): boolean => entries?.some((entry) => entry.name === name) ?? false;
    const ofOrigin = /^ref: refs\/remotes\/origin\/(.+)/.exec(
      (await gitDir.ref('refs/remotes/origin/HEAD')) ?? '',
    )?.[1];
    return {
      commit,
      ref: branch ? shortRef(branch) : null,
      origin: webUrlOfRemote(gitDir.config.get('remote.origin.url') ?? ''),
      defaultBranch:
        ofOrigin ??
        ((await gitDir.ref('refs/heads/main')) ? 'main' : (await gitDir.ref('refs/heads/master')) && 'master'),
      operation: has('rebase-merge') || has('rebase-apply') ? 'rebase' : has('MERGE_HEAD') ? 'merge' : undefined,
    };
  }
}

export function unlessForbidden(error: unknown): undefined {
  if (hasCode(error, 'no-permission')) throw error;
  return undefined;
}
