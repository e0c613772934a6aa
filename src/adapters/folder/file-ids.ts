/** Gives a folder's files their blob ids, reading as little as it safely can. */
import { LRUCache } from 'lru-cache';
import { hasCode, toFailure } from '../../core/errors';
import { tooLarge } from '../../core/inclusion/content';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { blobIdOf } from '../../core/object-id';
import type { RepoPath } from '../../core/paths';
import type { BlobId, TreeFile } from '../../core/snapshot/merkle';
import type { FileStat } from '../../engine/storage/records';
import type { FolderFileAddress } from './file-address';
import { CLOCK_TICK_MS, changedWhileRead, type Folder, type FolderFile } from './folder';

const READ_TRIES = 3;
const [CR, LF] = [13, 10];

export class FileIds {
  readonly stats: Map<RepoPath, FileStat>;
  /** Whether `stats` has changed since it was saved. */
  isUnsaved = false;
  readonly #folder: Folder;
  /** Caches the hashed bytes, so that they are what gets indexed even if the file is written again in between. */
  readonly #recent = new LRUCache<BlobId, Uint8Array>({
    maxSize: 48 * 2 ** 20,
    sizeCalculation: (bytes) => bytes.length + 100,
  });

  constructor(folder: Folder, stats: Map<RepoPath, FileStat>) {
    this.#folder = folder;
    this.stats = stats;
  }

  /** `staged` is the path's blob in git's index. Git sees inodes, so a new value reveals edits that a browser hides. */
  async identify(path: RepoPath, staged: BlobId | undefined): Promise<BlobId | SkipReason> {
    for (let tries = 1; ; tries++) {
      try {
        const file = await this.#folder.open(path);
        if (!file) return Promise.reject(changedWhileRead(path));
        const known = this.stats.get(path);
        const witness = file.inode ? `${file.inode.id} ${file.inode.changed}` : staged;
        if (known?.size === file.size && known.modified === file.modified && known.witness === witness)
          return known.blob;
        return tooLarge(file.size) ?? (await this.#hash(path, await file.read(), file, witness));
      } catch (error) {
        if (hasCode(error, 'no-permission')) throw error;
        if (tries === READ_TRIES) return { kind: 'failed', message: toFailure(error).message };
      }
    }
  }

  async read({ path, blob }: TreeFile): Promise<Uint8Array> {
    const recent = this.#recent.get(blob);
    if (recent) return recent;
    const file = await this.#folder.open(path);
    const bytes = file && !tooLarge(file.size) ? await file.read() : undefined;
    if (file && bytes && (await this.#hash(path, bytes, file, this.stats.get(path)?.witness)) === blob) return bytes;
    throw changedWhileRead(path);
  }

  /** A file whose bytes are cached has no address, because the file itself may have been written again. */
  addressOf({ path, blob }: TreeFile): FolderFileAddress | undefined {
    const { location } = this.#folder;
    if (!location || this.#recent.has(blob)) return undefined;
    return { kind: 'file', location, path, blob };
  }

  /** Makes the next scan read the file, whatever its size and time. */
  distrust(path: RepoPath): void {
    const stat = this.stats.get(path);
    if (stat) stat.modified = Number.NaN;
  }

  /** Records that this content is stored as `stored` under a filter. Git's index shows that only until a touch. */
  noteFiltered({ path, blob }: TreeFile, stored: BlobId): void {
    const stat = this.stats.get(path);
    if (stat) stat.filtered = { blob, stored };
    this.isUnsaved = true;
  }

  forgetBytes(): void {
    this.#recent.clear();
  }

  async #hash(
    path: RepoPath,
    bytes: Uint8Array,
    { modified }: FolderFile,
    witness: string | undefined,
  ): Promise<BlobId> {
    const blob = await blobIdOf(bytes);
    const hasCrLf = bytes[bytes.indexOf(LF) - 1] === CR;
    const blobWithLf = hasCrLf
      ? await blobIdOf(bytes.filter((byte, at) => byte !== CR || bytes[at + 1] !== LF))
      : undefined;
    const isSettled = Math.abs(Date.now() - modified) > CLOCK_TICK_MS;
    this.stats.set(path, {
      size: bytes.length,
      modified: isSettled ? modified : Number.NaN,
      witness,
      blob,
      blobWithLf,
      filtered: this.stats.get(path)?.filtered,
    });
    this.isUnsaved = true;
    this.#recent.set(blob, bytes);
    return blob;
  }
}
