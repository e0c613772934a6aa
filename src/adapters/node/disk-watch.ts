/** Watches only the folders that scans enter, because a recursive watch on Linux would walk node_modules too. */
import { type FSWatcher, watch } from 'node:fs';
import { resolve, sep } from 'node:path';
import { joinPath, type RepoPath } from '../../core/paths';
import type { FolderChange } from '../folder/folder';

/** On these systems, a recursive watch costs no more than watching one folder. */
const IS_RECURSIVE = process.platform === 'darwin' || process.platform === 'win32';

export class DiskWatch {
  readonly #root: string;
  readonly #watchers = new Map<RepoPath, FSWatcher | undefined>([['', undefined]]);
  #onChange: ((change: FolderChange) => void) | undefined;

  constructor(root: string) {
    this.#root = root;
  }

  /** Returns a function that stops watching. */
  start(onChange: (change: FolderChange) => void): () => void {
    this.#onChange = onChange;
    for (const folder of this.#watchers.keys()) this.#attach(folder);
    return () => {
      if (this.#onChange !== onChange) return;
      this.#onChange = undefined;
      for (const watcher of this.#watchers.values()) watcher?.close();
    };
  }

  include(folder: RepoPath): void {
    if (!IS_RECURSIVE && !this.#watchers.has(folder)) this.#attach(folder);
  }

  #attach(folder: RepoPath): void {
    this.#watchers.get(folder)?.close();
    this.#watchers.set(folder, undefined);
    if (!this.#onChange) return;
    const tell = (_: string, name: string | null): void =>
      this.#onChange?.({ path: name ? joinPath(folder, name.replaceAll(sep, '/')) : folder, isFolder: !name });
    try {
      const watcher = watch(resolve(this.#root, folder), { persistent: false, recursive: IS_RECURSIVE }, tell);
      this.#watchers.set(
        folder,
        watcher.on('error', () => watcher.close()),
      );
    } catch {
      // The folder is gone, or the system's watch limit is reached. Scans will still find the changes.
      if (folder) this.#watchers.delete(folder);
    }
  }
}
