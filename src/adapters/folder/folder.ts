import { TidemarkError } from '../../core/errors';
import { tooLarge } from '../../core/inclusion/content';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { fileName, folderOf, type RepoPath } from '../../core/paths';
import type { BlobId } from '../../core/snapshot/merkle';
import type { SourceTree, TreeEntry } from '../../engine/ports';
import type { FolderLocation } from '../../engine/storage/records';

export interface FileFacts {
  size: number;
  /** The modification time, or NaN if it cannot be trusted to show a change. */
  modified: number;
  /** The inode number and ctime, which no program can set. A browser does not provide them. */
  inode?: { id: number; changed: number };
  /** The file has another name too, or the path is a symlink, so it can be written from outside its folder. */
  isLinked?: boolean;
}

export interface FolderFile extends FileFacts {
  read(start?: number, end?: number): Promise<Uint8Array<ArrayBuffer>>;
}

export interface WholeFile {
  facts: FileFacts;
  /** A file that is too large to index is not read. */
  bytes: Uint8Array | undefined;
}

export type FolderEntry = Pick<TreeEntry, 'name' | 'kind'>;

/** The placeholder for an entry's name when the platform cannot provide it. */
export const UNKNOWN_NAME = '\ufffd';

/** The coarsest time resolution of common file systems. Two writes within it can give a file the same time. */
export const CLOCK_TICK_MS = 2000;

/** A browser's calls each wait for another process, so this many are made at once. */
export const CALLS_IN_FLIGHT = 16;

/** The clock's times before and after something was seen. */
export interface Period {
  from: number;
  until: number;
}

/** Examines many paths without reading or tracking them. It never rejects. */
export interface Peek {
  files(paths: readonly RepoPath[]): Promise<(FileFacts | undefined)[]>;
  /** Gives for each folder a text that changes with its entries, or undefined if it cannot be listed. */
  listings(paths: readonly RepoPath[]): Promise<(string | undefined)[]>;
}

export interface FolderChange {
  /** The empty path means that anything may have changed. */
  path: RepoPath;
  isFolder: boolean;
}

/** What lies outside a folder. Only a platform with full disk access has it, and its folders accept `..` in paths. */
export interface DiskContext {
  /** Returns the folder's path within its git checkout, or '' if it is the root or is in no checkout. */
  placeInCheckout(): RepoPath;
  /** Returns the path of the folder `top`, relative to the root of its file system. */
  placeOnDisk(top: RepoPath): RepoPath;
  /** Makes `target`, which is absolute or relative to `from`, relative to the opened folder. */
  locate(from: RepoPath, target: string): RepoPath;
  /** Reads the file that `core.excludesFile` names in the config of the checkout at `top`, if that sets it. */
  excludesFileOfRepo(top: RepoPath): Promise<string | undefined>;
}

/** A read-only folder on disk, in an upload or in an archive. Its methods give undefined for a missing path. */
export interface Folder {
  /** Where a worker can find the same folder. An upload or an archive has no such place. */
  location?: FolderLocation;
  list(path: RepoPath): Promise<FolderEntry[] | undefined>;
  open(path: RepoPath): Promise<FolderFile | undefined>;
  /** Whether the platform hides this path, so that its absence from a listing does not mean that it was deleted. */
  hides?(path: RepoPath): Promise<boolean>;
  /** The target of a symlink, where `open` does not follow it. */
  linkAt?(path: RepoPath): string | undefined;
  diskContext?: DiskContext;
  /** Resolves to a function that stops watching, or to undefined if changes cannot be observed. */
  watch?(onChange: (change: FolderChange) => void, onLost: () => void): Promise<(() => void) | undefined>;
  /** Re-checks every path that was listed or opened, and returns those that may have changed, each only once. */
  changes?(peek: Peek): Promise<RepoPath[]>;
  /** Makes `changes` cover a file that was seen without `open`. */
  track?(path: RepoPath, facts: FileFacts, seen: Period): void;
  /** The commit that `git archive` made this folder from. All its files then count as tracked. */
  exportOf?: string;
}

/** How this platform reaches folders on disk. */
export interface Folders {
  /** Rejects if `given` is not a folder. The returned `location` is normalised, and is the one to store. */
  find(given: FolderLocation): Promise<{ name: string; location: FolderLocation; path?: string }>;
  isSame(a: FolderLocation, b: FolderLocation): Promise<boolean>;
  open(location: FolderLocation): Folder;
  /**
   * Reads a listed file for a worker, which tracks no changes. It gives undefined if that is no longer a file. It may
   * read into `spare`, which must have room for the largest file, and so save the time of allocating.
   */
  readWhole(location: FolderLocation, path: RepoPath, spare?: Uint8Array<ArrayBuffer>): Promise<WholeFile | undefined>;
  /** Hashes in the platform's quickest way. */
  blobIdOf(bytes: Uint8Array): BlobId | Promise<BlobId>;
  /** A platform has this if its folders have `changes`. */
  peek?(location: FolderLocation): Peek;
}

export function changedWhileRead(path: RepoPath): TidemarkError {
  return new TidemarkError('source-changed', `${path || 'The folder'} kept changing while it was read. Try again.`);
}

export async function readWhole(folder: Folder, path: RepoPath): Promise<WholeFile | undefined> {
  const file = await folder.open(path);
  if (!file) return undefined;
  const { read, ...facts } = file;
  return { facts, bytes: tooLarge(file.size) ? undefined : await read() };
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

/** Builds a commit's tree from a flat list of its entries. */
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

/** A string in `files` is a symlink's target. */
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
