import { remembered } from '../../core/collections';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { folderOf, type RepoPath } from '../../core/paths';
import type { BlobId } from '../../core/snapshot/merkle';
import type { FolderEntry } from './folder';

export type FileId = BlobId | SkipReason;

/** Caches what earlier scans saw, so that a save reported by the watcher costs one listing and one read. */
export class ScanCache {
  readonly listings = new Map<RepoPath, Promise<FolderEntry[] | undefined>>();
  readonly #ids = new Map<RepoPath, FileId>();
  #timesForgotten = 0;
  /** A folder has an id for as long as nothing inside it is forgotten. */
  readonly #folderIds = new Map<RepoPath, string>();
  #gitState: unknown[] = [];

  get isEmpty(): boolean {
    return this.#ids.size === 0;
  }

  /** Asks `identify` for the ids that are not cached. It keeps none of them if a change is reported meanwhile. */
  async ids(paths: readonly RepoPath[], identify: (paths: RepoPath[]) => Promise<FileId[]>): Promise<FileId[]> {
    const cached = paths.map((path) => this.#ids.get(path));
    const lacking = paths.filter((_, i) => !cached[i]);
    const timesForgotten = this.#timesForgotten;
    const found = lacking.length > 0 ? await identify(lacking) : [];
    if (timesForgotten === this.#timesForgotten)
      for (const [i, path] of lacking.entries()) this.#ids.set(path, found[i]);
    let next = 0;
    return cached.map((id) => id ?? found[next++]);
  }

  folderId(folder: RepoPath): string {
    return remembered(this.#folderIds, folder, () => crypto.randomUUID());
  }

  /** Gives new ids to the folder and to those above it. */
  touch(folder: RepoPath): void {
    for (let path = folder; path !== ''; path = folderOf(path)) this.#folderIds.delete(path);
  }

  /** How any folder is listed also depends on git's commit and index. */
  noteGitState(...state: unknown[]): void {
    if (state.some((part, i) => part !== this.#gitState[i])) this.#folderIds.clear();
    this.#gitState = state;
  }

  /** What is inside a folder is not forgotten with it. */
  forget(path: RepoPath): void {
    this.listings.delete(folderOf(path));
    this.listings.delete(path);
    this.#ids.delete(path);
    this.touch(path);
    this.#timesForgotten++;
  }

  clear(): void {
    this.listings.clear();
    this.#ids.clear();
    this.#folderIds.clear();
    this.#timesForgotten++;
  }
}
