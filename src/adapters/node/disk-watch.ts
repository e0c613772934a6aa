/** Watches only the folders that scans enter, because a recursive watch on Linux would walk node_modules too. */
import { type FSWatcher, lstatSync, statfsSync, watch } from 'node:fs';
import { resolve, sep } from 'node:path';
import { remembered } from '../../core/collections';
import { folderOf, joinPath, type RepoPath } from '../../core/paths';
import type { FolderChange } from '../folder/folder';
import type { Markers } from './markers';

/** On these systems, a recursive watch costs no more than watching one folder. */
const IS_RECURSIVE = process.platform === 'darwin' || process.platform === 'win32';
/** Only this machine writes to ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS and F2FS, so it reports every write. */
const LOCAL_FILE_SYSTEMS = [0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010];
/** Nothing reports a write through a memory map, a new mount or a new hard link, so every file is looked at this often. */
const FULL_CHECK_EVERY_MS = 10 * 60_000;
/** A path that leaves the root. */
const IS_OUTSIDE = /^\/|(^|\/)\.\.(\/|$)/;

interface Watched {
  watcher: FSWatcher;
  /** The device and inode of a folder whose events can be relied on. A watcher follows its inode, wherever that moves. */
  identity: string | undefined;
}

export class DiskWatch {
  readonly #root: string;
  readonly #markers: Markers | undefined;
  readonly #watched = new Map<RepoPath, Watched | undefined>([['', undefined]]);
  /** The folders that have had an event or a new watcher, and those that their parents have named in an event. */
  #active = new Set<RepoPath>();
  readonly #named = new Set<RepoPath>();
  #last = { events: 0, fullCheckAt: 0 };
  #onChange: ((change: FolderChange) => void) | undefined;

  constructor(root: string, markers?: Markers) {
    this.#root = root;
    this.#markers = markers;
  }

  /** Returns a function that stops watching. */
  start(onChange: (change: FolderChange) => void): () => void {
    this.#onChange = onChange;
    for (const folder of [...this.#watched.keys()]) this.#attach(folder);
    return () => {
      if (this.#onChange !== onChange) return;
      this.#onChange = undefined;
      for (const folder of this.#watched.keys()) this.#detach(folder);
    };
  }

  include(folder: RepoPath): void {
    if (!IS_RECURSIVE && !this.#watched.has(folder)) this.#attach(folder);
  }

  /**
   * Gives a test for the folders in which nothing has happened from the last call until this one began. It gives undefined
   * after a possible overflow or any other doubt. The caller must then look at everything.
   */
  async takeQuiet(): Promise<((folder: RepoPath) => boolean) | undefined> {
    const markers = this.#markers;
    if (!markers || !this.#onChange) return undefined;
    const hasCaughtUp = await markers.catchUp();
    const isSure =
      hasCaughtUp &&
      markers.events - this.#last.events < markers.safeEvents &&
      performance.now() < this.#last.fullCheckAt &&
      this.#identityOf('') === this.#watched.get('')?.identity;

    // A folder that was moved or replaced takes all its watchers with it.
    const named = new Map<RepoPath, boolean>([['', !isSure]]);
    const isNamed = (folder: RepoPath): boolean =>
      remembered(named, folder, () => this.#named.has(folder) || isNamed(folderOf(folder)));
    const suspects = isSure && this.#named.size === 0 ? [] : [...this.#watched.keys()].filter(isNamed);
    for (const folder of suspects) {
      this.#active.add(folder);
      if (this.#named.has(folder) || this.#identityOf(folder) !== this.#watched.get(folder)?.identity)
        this.#attach(folder);
    }
    const active = this.#active;
    this.#active = new Set();
    this.#named.clear();
    this.#last.events = markers.events;
    if (!isSure) this.#last.fullCheckAt = performance.now() + FULL_CHECK_EVERY_MS;

    const covered = new Map<RepoPath, boolean>();
    const isCovered = (folder: RepoPath): boolean =>
      remembered(
        covered,
        folder,
        () => Boolean(this.#watched.get(folder)?.identity) && (folder === '' || isCovered(folderOf(folder))),
      );
    return isSure ? (folder) => !active.has(folder) && isCovered(folder) : undefined;
  }

  #attach(folder: RepoPath): void {
    this.#detach(folder);
    if (!this.#onChange) return;
    const tell = (_: string, name: string | null): void => {
      const path = name ? joinPath(folder, name.replaceAll(sep, '/')) : folder;
      if (this.#markers) {
        this.#markers.events++;
        this.#active.add(folder);
        if (this.#watched.has(path)) this.#named.add(path);
      }
      this.#onChange?.({ path, isFolder: !name });
    };
    try {
      // The identity is taken first, so that a folder that is replaced just now does not match it later.
      const identity = this.#identityOf(folder);
      const watcher = watch(resolve(this.#root, folder), { persistent: false, recursive: IS_RECURSIVE }, tell);
      this.#watched.set(folder, { identity, watcher: watcher.on('error', () => this.#detach(folder)) });
      this.#active.add(folder);
    } catch {
      // The folder is gone, or the system's watch limit is reached. Scans will still find the changes.
      if (folder) this.#watched.delete(folder);
    }
  }

  #detach(folder: RepoPath): void {
    const { watcher } = this.#watched.get(folder) ?? {};
    this.#watched.set(folder, undefined);
    watcher?.close();
    // Node drops the queued events of a closed watcher uncounted, and they may have filled the queue.
    if (watcher && this.#markers) this.#markers.events += this.#markers.safeEvents;
  }

  #identityOf(folder: RepoPath): string | undefined {
    if (!this.#markers || IS_OUTSIDE.test(folder)) return undefined;
    const path = resolve(this.#root, folder);
    try {
      const stats = lstatSync(path);
      const isLocal = stats.isDirectory() && LOCAL_FILE_SYSTEMS.includes(statfsSync(path).type >>> 0);
      return isLocal ? `${stats.dev} ${stats.ino} ${stats.birthtimeMs}` : undefined;
    } catch {
      return undefined;
    }
  }
}
