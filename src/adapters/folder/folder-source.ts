import { sleep, untilItWorks } from '../../core/async';
import { hasCode, TidemarkError } from '../../core/errors';
import type { Distance } from '../../core/freshness/distance';
import { folderOf, type RepoPath } from '../../core/paths';
import type { Head, Job, Source, SourceTree, Store } from '../../engine/ports';
import { LocalGit } from '../git/local-git';
import { FileIds } from './file-ids';
import type { Folder } from './folder';
import { Sightings, WorkingTree } from './working-tree';

const SCAN_TRIES = 5;
const KEEP_BYTES_MS = 10_000;
const GIT_STATE = /^\.git($|\/(HEAD$|packed-refs$|refs\/|info\/exclude$|MERGE_HEAD$|rebase-))/;

/** Lives as long as its repo, so that it can remember what it has seen between saves. */
export class FolderSource implements Source {
  readonly #sourceId: string;
  readonly #store: Store;
  readonly #opened: () => Promise<{ folder: Folder; git: LocalGit; ids: FileIds }>;
  readonly #seen = new Sightings();
  #entered = new Set<RepoPath>(['']);
  #isWatched = false;
  #forgetTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(sourceId: string, store: Store, openFolder: () => Promise<Folder>) {
    this.#sourceId = sourceId;
    this.#store = store;
    this.#opened = untilItWorks(async () => {
      const [folder, stats] = await Promise.all([openFolder(), store.get('fileStats', sourceId)]);
      return { folder, git: new LocalGit(folder), ids: new FileIds(folder, stats ?? new Map()) };
    });
  }

  async head(): Promise<Head> {
    const { folder, git } = await this.#opened();
    if (!(await folder.list(''))) {
      throw new TidemarkError(
        'source-missing',
        'The folder is no longer there. Put it back, or remove this repo and add the folder from its new place.',
      );
    }
    return folder.exportOf ? { commit: folder.exportOf, ref: null } : git.head();
  }

  async withTree<T>(head: Head, _job: Job, use: (tree: SourceTree) => Promise<T>): Promise<T> {
    const { folder, git, ids } = await this.#opened();
    const [committed, exclude] = await Promise.all([
      head.commit && !folder.exportOf ? git.treeOf(head.commit) : undefined,
      git.exclude(),
    ]);
    clearTimeout(this.#forgetTimer);
    for (let tries = 1; ; tries++) {
      if (!this.#isWatched || tries > 1) this.distrustWatcher();
      const tree = new WorkingTree(folder, ids, this.#seen, { committed, exclude });
      try {
        const result = await use(tree);
        this.#entered = tree.listed;
        await this.#saveStats(ids, tree.listed);
        return result;
      } catch (error) {
        if (!hasCode(error, 'source-changed') || tries === SCAN_TRIES) throw error;
        await sleep(50 * tries);
      } finally {
        this.#forgetTimer = setTimeout(() => ids.forgetBytes(), KEEP_BYTES_MS);
      }
    }
  }

  async distance(indexed: string | null, head: string): Promise<Distance> {
    return (await this.#opened()).git.distance(indexed, head);
  }

  async readCommitted(blob: string): Promise<Uint8Array> {
    return (await this.#opened()).git.objects.blob(blob);
  }

  /** Where it cannot start, rescans on focus and on the timer are all there is. */
  async watch(onChange: () => void): Promise<() => void> {
    const lose = (): void => {
      this.#isWatched = false;
    };
    const start = async (): Promise<(() => void) | undefined> => {
      const { folder, ids } = await this.#opened();
      return folder.watch?.((path) => {
        if (path.split('/')[0] === '.git') return GIT_STATE.test(path) ? onChange() : undefined;
        if (!this.#entered.has(folderOf(path)) && !this.#seen.listings.has(folderOf(path))) return;
        this.#seen.forget(path);
        // A write can leave both size and time as they were.
        ids.stats.delete(path);
        onChange();
      }, lose);
    };
    const stop = await start().catch(() => undefined);
    this.distrustWatcher();
    this.#isWatched = stop !== undefined;
    // For whatever was written while the watcher was starting.
    if (stop) onChange();
    return () => {
      lose();
      stop?.();
    };
  }

  distrustWatcher(): void {
    this.#seen.forget('');
  }

  async #saveStats(ids: FileIds, listed: ReadonlySet<RepoPath>): Promise<void> {
    if (!ids.isUnsaved || (await this.#opened()).folder.exportOf) return;
    ids.isUnsaved = false;
    for (const path of ids.stats.keys()) if (!listed.has(folderOf(path))) ids.stats.delete(path);
    await this.#store.write([{ table: 'fileStats', key: this.#sourceId, value: ids.stats }]);
  }
}
