import type { SkipReason } from '../../core/inclusion/skip-reason';
import { folderOf, isWithin, type RepoPath } from '../../core/paths';
import type { BlobId } from '../../core/snapshot/merkle';
import type { FolderEntry } from './folder';

/** Caches what earlier scans saw, so that a save reported by the watcher costs one listing and one read. */
export class ScanCache {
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
