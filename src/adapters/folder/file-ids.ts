/** Gives a folder's files their blob ids, reading as little as it safely can. */
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { hasCode, toFailure } from '../../core/errors';
import { tooLarge } from '../../core/inclusion/content';
import { folderOf, type RepoPath } from '../../core/paths';
import type { BlobId, TreeFile } from '../../core/snapshot/merkle';
import type { FileStat } from '../../engine/storage/records';
import { type ContentIds, contentIdsOf } from './content-ids';
import type { FolderFileAddress } from './file-address';
import { isSettled } from './file-facts';
import {
  CALLS_IN_FLIGHT,
  changedWhileRead,
  type FileFacts,
  type Folder,
  type FolderFile,
  type Folders,
  type Period,
} from './folder';
import type { FolderReaders } from './folder-readers';
import type { FileId } from './scan-cache';

const READ_TRIES = 3;
/** The stats are saved once this share of them has changed. */
const UNSAVED_SHARE = 0.01;

export interface IdScan {
  readers: FolderReaders;
  /** Gives a path's blob in git's index. Git sees inodes, so a new value reveals edits that a browser hides. */
  staged(path: RepoPath): BlobId | undefined;
  /** The last try failed because a file changed between its listing and its reading. */
  isRetry: boolean;
}

const witnessOf = (path: RepoPath, { inode }: FileFacts, scan: IdScan): string | undefined =>
  inode ? `${inode.id} ${inode.changed}` : scan.staged(path);

export class FileIds {
  readonly stats: Map<RepoPath, FileStat>;
  readonly #folder: Folder;
  readonly #folders: Folders;
  /** How many stats have changed since they were saved. It is infinite if a change must not be lost. */
  #unsaved = 0;
  /** Caches the hashed bytes, so that they are what gets indexed even if the file is written again in between. */
  readonly #recent = new LRUCache<BlobId, Uint8Array>({
    maxSize: 48 * 2 ** 20,
    sizeCalculation: (bytes) => bytes.length + 100,
  });

  constructor(folders: Folders, folder: Folder, stats: Map<RepoPath, FileStat>) {
    this.#folders = folders;
    this.#folder = folder;
    this.stats = stats;
  }

  /** Each step takes the files that the steps before it have left: unchanged ones, then many in workers, then few here. */
  async identify(paths: readonly RepoPath[], scan: IdScan, signal?: AbortSignal): Promise<FileId[]> {
    const ids: (FileId | undefined)[] = paths.map(() => undefined);
    const step = async (
      takes: (path: RepoPath) => boolean,
      find: (paths: RepoPath[]) => Promise<(FileId | undefined)[]>,
    ): Promise<void> => {
      const places = [...paths.keys()].filter((i) => !ids[i] && takes(paths[i]));
      if (places.length === 0) return;
      (await find(places.map((i) => paths[i]))).forEach((id, nth) => {
        ids[places[nth]] = id;
      });
    };
    const options = { concurrency: CALLS_IN_FLIGHT, signal };
    await step(
      (path) => !Number.isNaN(this.stats.get(path)?.modified ?? Number.NaN),
      (known) => this.#unchanged(known, scan, signal),
    );
    await step(
      () => true,
      (left) => this.#hashInWorkers(left, scan, signal),
    );
    await step(
      () => true,
      (left) => pMap(left, (path) => this.#hashHere(path, scan), options),
    );
    return ids as FileId[];
  }

  async read({ path, blob }: TreeFile): Promise<Uint8Array> {
    const recent = this.#recent.get(blob);
    if (recent) return recent;
    const file = await this.#folder.open(path);
    const read = file && !tooLarge(file.size) && (await this.#readAndHash(path, file, this.stats.get(path)?.witness));
    if (read && read.blob === blob) return read.bytes;
    throw changedWhileRead(path);
  }

  /** A file whose bytes are cached has no address, because the file itself may have been written again. */
  addressOf({ path, blob }: TreeFile): FolderFileAddress | undefined {
    const { location } = this.#folder;
    return !location || this.#recent.has(blob) ? undefined : { kind: 'file', location, path, blob };
  }

  /** Makes the next scan read the file, whatever its size and time. */
  distrust(path: RepoPath): void {
    const stat = this.stats.get(path);
    if (stat) stat.modified = Number.NaN;
  }

  distrustInside(folders: ReadonlySet<RepoPath>): void {
    if (folders.size === 0) return;
    const isInside = (path: RepoPath): boolean => path !== '' && (folders.has(path) || isInside(folderOf(path)));
    for (const path of this.stats.keys()) if (isInside(folderOf(path))) this.distrust(path);
  }

  /** Records that this content is stored as `stored` under a filter. Git's index shows that only until a touch. */
  noteFiltered({ path, blob }: TreeFile, stored: BlobId): void {
    const stat = this.stats.get(path);
    if (stat) stat.filtered = { blob, stored };
    this.#unsaved = Number.POSITIVE_INFINITY;
  }

  forgetBytes(): void {
    this.#recent.clear();
  }

  /** Returns the stats of the files in the `listed` folders, if enough has changed since the last call that did. */
  takeUnsaved(listed: ReadonlySet<RepoPath>): Map<RepoPath, FileStat> | undefined {
    if (this.#unsaved <= this.stats.size * UNSAVED_SHARE) return undefined;
    this.#unsaved = 0;
    for (const path of this.stats.keys()) if (!listed.has(folderOf(path))) this.stats.delete(path);
    return this.stats;
  }

  /** Gives the id of each file whose facts are those of its stat. */
  async #unchanged(paths: RepoPath[], scan: IdScan, signal: AbortSignal | undefined): Promise<(BlobId | undefined)[]> {
    const from = Date.now();
    const open = (path: RepoPath): Promise<FileFacts | undefined> => this.#folder.open(path).catch(() => undefined);
    const files = await (scan.readers.peek?.files(paths) ??
      pMap(paths, open, { concurrency: CALLS_IN_FLIGHT, signal }));
    const seen = { from, until: Date.now() };
    return paths.map((path, i) => {
      const [known, file] = [this.stats.get(path), files[i]];
      if (!file || known?.size !== file.size || known.modified !== file.modified) return undefined;
      if (known.witness !== witnessOf(path, file, scan)) return undefined;
      this.#folder.track?.(path, file, seen);
      return known.blob;
    });
  }

  async #hashInWorkers(
    paths: RepoPath[],
    scan: IdScan,
    signal: AbortSignal | undefined,
  ): Promise<(FileId | undefined)[]> {
    return (await scan.readers.hash(paths, signal)).map((file, i) => {
      if (!file) return undefined;
      const [path, { facts, ids, seen }] = [paths[i], file];
      // This may be the file that keeps changing. It is read here, so that its bytes are cached.
      const before = this.stats.get(path)?.blob;
      if (scan.isRetry && before && before !== ids?.blob) return undefined;
      this.#folder.track?.(path, facts, seen);
      if (ids) this.#note(path, facts, seen, witnessOf(path, facts, scan), ids);
      return ids?.blob ?? tooLarge(facts.size);
    });
  }

  async #hashHere(path: RepoPath, scan: IdScan): Promise<FileId> {
    for (let tries = 1; ; tries++) {
      try {
        const file = await this.#folder.open(path);
        if (!file) return Promise.reject(changedWhileRead(path));
        return tooLarge(file.size) ?? (await this.#readAndHash(path, file, witnessOf(path, file, scan))).blob;
      } catch (error) {
        if (hasCode(error, 'no-permission')) throw error;
        if (tries === READ_TRIES) return { kind: 'failed', message: toFailure(error).message };
      }
    }
  }

  async #readAndHash(
    path: RepoPath,
    file: FolderFile,
    witness: string | undefined,
  ): Promise<{ blob: BlobId; bytes: Uint8Array }> {
    const from = Date.now();
    const bytes = await file.read();
    const ids = await contentIdsOf(this.#folders, bytes);
    this.#note(path, { ...file, size: bytes.length }, { from, until: Date.now() }, witness, ids);
    this.#recent.set(ids.blob, bytes);
    return { blob: ids.blob, bytes };
  }

  #note(
    path: RepoPath,
    { size, modified, inode }: FileFacts,
    seen: Period,
    witness: string | undefined,
    { blob, blobWithLf }: ContentIds,
  ): void {
    const isTrusted = isSettled(modified, seen) && (!inode || isSettled(inode.changed, seen));
    const before = this.stats.get(path);
    const filtered = before?.filtered;
    this.stats.set(path, { size, modified: isTrusted ? modified : Number.NaN, witness, blob, blobWithLf, filtered });
    // An outdated stat costs only a read, unless it has no ctime and could hide an edit that kept size and time.
    this.#unsaved += !inode && before?.size === size && before.blob !== blob ? Number.POSITIVE_INFINITY : 1;
  }
}
