/** Reads git's index file, versions 2 to 4; see gitformat-index(5). isomorphic-git reads only version 2. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { joinBytes, remembered } from '../../core/collections';
import { fileName, folderOf, type RepoPath } from '../../core/paths';
import { readOffsetNumber } from './pack-format';

const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;
const SKIP_WORKTREE = 0x4000;
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Stands for an offset, in a folder's entry. */
const FOLDER = 0;

/**
 * Maps each tracked name in a folder to the byte offset of its entry, or to `FOLDER`. Names are looked up by folder
 * because a short name is quicker to hash than a path.
 */
export type TrackedNames = ReadonlyMap<string, number>;

const NO_NAMES: TrackedNames = new Map();

export class GitIndex {
  readonly #view: DataView;
  readonly #idBytes: number;
  readonly #folders = new Map<RepoPath, Map<string, number>>([['', new Map()]]);
  /** The tracked files and folders of which git expects no part on disk. */
  readonly #leftOut = new Set<RepoPath>();

  /** Throws for a damaged index, and for a split one, which has most of its entries in another file. */
  constructor(bytes: Uint8Array, idBytes: number) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    [this.#view, this.#idBytes] = [view, idBytes];
    const word = (at: number): string => decoder.decode(bytes.subarray(at, at + 4));
    const version = view.getUint32(4);
    if (word(0) !== 'DIRC' || version > 4) throw new Error('not an index that can be read');

    // The paths are gathered, each with its NUL, since one call of the decoder is far quicker than one for each.
    let [at, paths, last, length] = [12, new Uint8Array(bytes.length), 0, 0];
    const starts: number[] = [];
    for (let left = view.getUint32(8); left > 0; left--) {
      const start = at;
      at += STAT_BYTES + idBytes + 2;
      if (view.getUint16(at - 2) & HAS_MORE_FLAGS) at += 2;
      // Version 4 prefix-compresses each path against the previous one, and does not pad entries.
      let kept = 0;
      if (version === 4) {
        const [dropped, nameAt] = readOffsetNumber(bytes, at);
        [kept, at] = [Math.max(0, length - 1 - last - dropped), nameAt];
      }
      const end = bytes.indexOf(0, at);
      if (end < 0) throw new Error('the index is cut short');
      if (length + kept + end - at >= paths.length) paths = joinBytes([paths, paths, bytes]);
      if (kept > 0) paths.copyWithin(length, last, last + kept);
      last = length;
      for (length += kept; at <= end; at++) paths[length++] = bytes[at];
      if (version !== 4) at = start + ((end - start + 8) & ~7);
      starts.push(start);
    }
    for (; at < bytes.length - idBytes; at += 8 + view.getUint32(at + 4))
      if (word(at) === 'link') throw new Error('the index is split');
    this.#addEntries(decoder.decode(paths.subarray(0, length)).split('\0'), starts);
  }

  tracks(path: RepoPath): boolean {
    return this.#offsetOf(path) !== undefined;
  }

  namesIn(folder: RepoPath): TrackedNames {
    return this.#folders.get(folder) ?? NO_NAMES;
  }

  tracksInside(folder: RepoPath): boolean {
    return this.#offsetOf(folder) === FOLDER;
  }

  /** Whether the path is tracked but outside the sparse checkout. */
  leavesOut(path: RepoPath): boolean {
    return this.#leftOut.has(path);
  }

  /** Returns the staged blob id, but only if the file's size and modification time still match the index. */
  blobOf(path: RepoPath, file: { size: number; modified: number }): string | undefined {
    const [view, at] = [this.#view, this.#offsetOf(path)];
    if (!at) return undefined;
    const modified = view.getUint32(at + 8) * 1000 + view.getUint32(at + 12) / 1e6;
    if (this.sizeOf(path) !== file.size || !(Math.abs(modified - file.modified) < 1)) return undefined;
    return this.staged(path);
  }

  /** Returns the size that the file had on disk when git last refreshed its entry. */
  sizeOf(path: RepoPath): number | undefined {
    const at = this.#offsetOf(path);
    return at ? this.#view.getUint32(at + 36) : undefined;
  }

  staged(path: RepoPath): string | undefined {
    const [{ buffer, byteOffset }, at] = [this.#view, this.#offsetOf(path)];
    return at ? bytesToHex(new Uint8Array(buffer, byteOffset + at + STAT_BYTES, this.#idBytes)) : undefined;
  }

  #offsetOf(path: RepoPath): number | undefined {
    return this.namesIn(folderOf(path)).get(fileName(path));
  }

  #addEntries(paths: readonly RepoPath[], starts: readonly number[]): void {
    let [folder, names] = ['', this.#namesFor('')];
    const skipped: RepoPath[] = [];
    const checkedOut = new Set<RepoPath>();
    starts.forEach((start, i) => {
      // A sparse index has one entry for a whole folder.
      const path = paths[i].endsWith('/') ? paths[i].slice(0, -1) : paths[i];
      if (folderOf(path) !== folder) [folder, names] = [folderOf(path), this.#namesFor(folderOf(path))];
      names.set(fileName(path), start);
      if (this.#isSkipped(start)) skipped.push(path);
      else checkedOut.add(folder);
    });
    if (skipped.length === 0) return;
    checkedOut.add('');
    for (const path of checkedOut) checkedOut.add(folderOf(path));
    for (const file of skipped)
      for (let path = file; !checkedOut.has(path) && !this.#leftOut.has(path); path = folderOf(path))
        this.#leftOut.add(path);
  }

  #isSkipped(start: number): boolean {
    const flagsAt = start + STAT_BYTES + this.#idBytes;
    const view = this.#view;
    return (view.getUint16(flagsAt) & HAS_MORE_FLAGS) !== 0 && (view.getUint16(flagsAt + 2) & SKIP_WORKTREE) !== 0;
  }

  #namesFor(folder: RepoPath): Map<string, number> {
    return remembered(this.#folders, folder, () => {
      const outer = this.#namesFor(folderOf(folder));
      // In a conflict, a path can be both a file and a folder.
      if (!outer.has(fileName(folder))) outer.set(fileName(folder), FOLDER);
      return new Map();
    });
  }
}
