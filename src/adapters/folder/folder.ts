import { TidemarkError } from '../../core/errors';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { fileName, folderOf, type RepoPath } from '../../core/paths';
import type { BlobId } from '../../core/snapshot/merkle';
import type { SourceTree, TreeEntry } from '../../engine/ports';
import type { FolderLocation } from '../../engine/storage/records';

export interface FolderFile {
  size: number;
  /** NaN where a time proves nothing. */
  modified: number;
  /** Its inode's number and time of change, which no program can set. A browser does not tell them. */
  inode?: { id: number; changed: number };
  read(start?: number, end?: number): Promise<Uint8Array<ArrayBuffer>>;
}

export type FolderEntry = Pick<TreeEntry, 'name' | 'kind'>;

/** Stands for the name of an entry where the platform will not give it. */
export const UNKNOWN_NAME = '\ufffd';

/** The coarsest clock of a common file system. A file that was written within it can change again and keep its time. */
export const CLOCK_TICK_MS = 2000;

export interface FolderChange {
  /** '' for "anything". */
  path: RepoPath;
  isFolder: boolean;
}

/** What only a platform that can read the whole disk knows. Its folders also take paths that start with `..`. */
export interface Surroundings {
  /** The folder's path in the git checkout that holds it; '' for its top, or if there is none. */
  placeInCheckout(): RepoPath;
  /** The path of the folder `top` from the top of its disk. */
  placeOnDisk(top: RepoPath): RepoPath;
  /** `target` is absolute, or relative to the folder `from`. */
  locate(from: RepoPath, target: string): RepoPath;
  /** The text of the ignore file that the config of the checkout at `top` names in place of the user's global one. */
  excludesFileOfRepo(top: RepoPath): Promise<string | undefined>;
}

/** Files that can only be read: on disk, from an upload, or out of an archive. Undefined means "not there". */
export interface Folder {
  list(path: RepoPath): Promise<FolderEntry[] | undefined>;
  open(path: RepoPath): Promise<FolderFile | undefined>;
  /** Whether something that is missing from a listing is only being kept from us. */
  hides?(path: RepoPath): Promise<boolean>;
  /** The target of a symlink, where `open` does not follow it. */
  linkAt?(path: RepoPath): string | undefined;
  surroundings?: Surroundings;
  /** Resolves with how to stop, or with undefined where changes cannot be observed. */
  watch?(onChange: (change: FolderChange) => void, onLost: () => void): Promise<(() => void) | undefined>;
  /** Looks again at all that has been listed or opened, and gives each path that may have changed, once. */
  changes?(): Promise<RepoPath[]>;
  /** The commit that it is an export of. All its files are then tracked ones. */
  exportOf?: string;
}

/** How this platform reaches folders on disk. */
export interface Folders {
  /** Rejects if it is no folder. `location` is the one to keep. */
  find(given: FolderLocation): Promise<{ name: string; location: FolderLocation; path?: string }>;
  isSame(a: FolderLocation, b: FolderLocation): Promise<boolean>;
  open(location: FolderLocation): Folder;
}

export function changedWhileRead(path: RepoPath): TidemarkError {
  return new TidemarkError('source-changed', `${path || 'The folder'} kept changing while it was read. Try again.`);
}

export function blobFile(blob: Blob, modified: number): FolderFile {
  return {
    size: blob.size,
    modified,
    read: async (start, end) => new Uint8Array(await blob.slice(start, end).arrayBuffer()),
  };
}

function listingsOf(kinds: Iterable<[RepoPath, FolderEntry['kind']]>): Map<RepoPath, FolderEntry[]> {
  const listings = new Map<RepoPath, FolderEntry[]>([['', []]]);
  const place = (path: RepoPath, kind: FolderEntry['kind']): void => {
    const parent = folderOf(path);
    if (!listings.has(parent)) {
      listings.set(parent, []);
      place(parent, 'folder');
    }
    listings.get(parent)?.push({ name: fileName(path), kind });
  };
  for (const [path, kind] of kinds) place(path, kind);
  return listings;
}

/** A commit's tree, from a flat list of its entries. */
export function listedTree(
  entries: ReadonlyMap<RepoPath, { kind: FolderEntry['kind']; blob: BlobId | SkipReason }>,
  read: SourceTree['read'],
): SourceTree {
  const listings = listingsOf([...entries].map(([path, { kind }]) => [path, kind]));
  return {
    list: async (folder) => listings.get(folder)?.map((entry) => ({ ...entry, tracked: true })) ?? [],
    identify: async (path) => entries.get(path)?.blob as BlobId | SkipReason,
    submoduleCommit: (path) => entries.get(path)?.blob as string,
    read,
  };
}

/** A symlink is given as its target. */
export function memoryFolder(files: ReadonlyMap<RepoPath, FolderFile | string>): Folder {
  const listings = listingsOf([...files].map(([path, file]) => [path, typeof file === 'string' ? 'symlink' : 'file']));
  return {
    list: async (path) => listings.get(path),
    async open(path) {
      const file = files.get(path);
      return typeof file === 'string' ? undefined : file;
    },
    linkAt(path) {
      const file = files.get(path);
      return typeof file === 'string' ? file : undefined;
    },
  };
}
