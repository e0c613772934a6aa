/** A folder as a scan sees it: what is on disk, set against HEAD's tree. */

import { shared } from '../../core/async';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { fileName, folderOf, isWithin, joinPath, type RepoPath } from '../../core/paths';
import type { BlobId, Delta, TreeFile } from '../../core/snapshot/merkle';
import type { Uncommitted } from '../../core/snapshot/snapshot';
import type { SourceTree, TreeEntry } from '../../engine/ports';
import type { GitTreeEntry } from '../git/objects';
import type { FileIds } from './file-ids';
import { changedWhileRead, type Folder, type FolderEntry } from './folder';

/** HEAD's entries by folder, then by name. */
export type Committed = ReadonlyMap<RepoPath, ReadonlyMap<string, GitTreeEntry>>;

/** What earlier scans saw. While a watcher reports every change, a save costs one listing and one read. */
export class Sightings {
  readonly listings = new Map<RepoPath, Promise<FolderEntry[] | undefined>>();
  readonly ids = new Map<RepoPath, Promise<BlobId | SkipReason>>();

  forget(path: RepoPath): void {
    this.listings.delete(folderOf(path));
    this.ids.delete(path);
    if (!this.listings.has(path) && path !== '') return;
    for (const seen of [this.listings, this.ids])
      for (const key of seen.keys()) if (isWithin(key, path)) seen.delete(key);
  }
}

export class WorkingTree implements SourceTree {
  readonly gitExclude: string;
  /** The folders that this scan has entered. */
  readonly listed = new Set<RepoPath>();
  readonly #folder: Folder;
  readonly #ids: FileIds;
  readonly #seen: Sightings;
  readonly #committed: Committed | undefined;
  readonly #removed: RepoPath[] = [];

  constructor(folder: Folder, ids: FileIds, seen: Sightings, git: { committed?: Committed; exclude: string }) {
    this.#folder = folder;
    this.#ids = ids;
    this.#seen = seen;
    this.#committed = git.committed;
    this.gitExclude = git.exclude;
  }

  async list(folder: RepoPath): Promise<TreeEntry[]> {
    this.listed.add(folder);
    const onDisk = await shared(this.#seen.listings, folder, () => this.#folder.list(folder));
    if (!onDisk) throw changedWhileRead(folder);
    const committed = this.#committed?.get(folder) ?? new Map<string, GitTreeEntry>();
    const entries = new Map<string, TreeEntry>();
    for (const { name, kind } of onDisk) {
      const inHead = committed.get(name)?.kind;
      const tracked = inHead === kind || this.#folder.exportOf !== undefined;
      if (name !== '.git')
        entries.set(name, { name, kind: inHead === 'submodule' && kind === 'folder' ? inHead : kind, tracked });
    }
    for (const { name, kind } of committed.values()) {
      if (entries.has(name)) continue;
      const path = joinPath(folder, name);
      // A browser lists no symlinks, so their absence proves nothing.
      if (kind === 'submodule' || (kind === 'symlink' && this.#folder.hides))
        entries.set(name, { name, kind, tracked: true });
      else if (await this.#folder.hides?.(path)) entries.set(name, { name, kind: 'hidden', tracked: true });
      else this.#removed.push(...this.#committedFiles(path, kind));
    }
    return [...entries.values()];
  }

  identify(path: RepoPath): Promise<BlobId | SkipReason> {
    return shared(this.#seen.ids, path, () => this.#ids.identify(path));
  }

  read(file: TreeFile): Promise<Uint8Array> {
    return this.#ids.read(file);
  }

  uncommitted(files: readonly TreeFile[]): Uncommitted | undefined {
    if (!this.#committed) return undefined;
    const entryAt = (path: RepoPath): GitTreeEntry | undefined =>
      this.#committed?.get(folderOf(path))?.get(fileName(path));
    const delta: Delta<RepoPath> = { added: [], modified: [], removed: this.#removed };
    for (const { path, blob } of files) {
      const inHead = entryAt(path);
      if (inHead?.kind !== 'file') delta.added.push(path);
      else if (inHead.id !== blob && inHead.id !== this.#ids.stats.get(path)?.blobWithLf) delta.modified.push(path);
    }
    return {
      uncommitted: delta,
      committed: [...delta.modified, ...delta.removed].map((path) => ({ path, blob: entryAt(path)?.id as BlobId })),
    };
  }

  #committedFiles(path: RepoPath, kind: TreeEntry['kind']): RepoPath[] {
    if (kind === 'file') return [path];
    return [...(this.#committed?.get(path)?.values() ?? [])].flatMap((entry) =>
      this.#committedFiles(joinPath(path, entry.name), entry.kind),
    );
  }
}
