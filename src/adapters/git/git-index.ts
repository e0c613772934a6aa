/** Reads git's index file, versions 2 to 4; see gitformat-index(5). isomorphic-git reads only version 2. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { joinBytes } from '../../core/collections';
import { folderOf, type RepoPath } from '../../core/paths';
import { readOffsetNumber } from './pack-format';

const STAT_BYTES = 40;
const HAS_MORE_FLAGS = 0x4000;
const SKIP_WORKTREE = 0x4000;
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export class GitIndex {
  readonly #view: DataView;
  readonly #idBytes: number;
  /** Maps each file to the byte offset of its entry. */
  readonly #entries = new Map<RepoPath, number>();
  /** Maps every tracked file and folder to whether git expects any part of it on disk. */
  readonly #isCheckedOut = new Map<RepoPath, boolean>();

  /** Throws for a damaged index, and for a split one, which has most of its entries in another file. */
  constructor(bytes: Uint8Array, idBytes: number) {
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    [this.#view, this.#idBytes] = [view, idBytes];
    const word = (at: number): string => decoder.decode(bytes.subarray(at, at + 4));
    const version = view.getUint32(4);
    if (word(0) !== 'DIRC' || version > 4) throw new Error('not an index that can be read');

    let [at, name]: [number, Uint8Array] = [12, new Uint8Array()];
    for (let left = view.getUint32(8); left > 0; left--) {
      const start = at;
      at += STAT_BYTES + idBytes + 2;
      const hasMoreFlags = view.getUint16(at - 2) & HAS_MORE_FLAGS;
      const isSkipped = hasMoreFlags && view.getUint16(at) & SKIP_WORKTREE;
      if (hasMoreFlags) at += 2;
      // Version 4 prefix-compresses each name against the previous one, and does not pad entries.
      const [dropped, nameAt] = version === 4 ? readOffsetNumber(bytes, at) : [name.length, at];
      const end = bytes.indexOf(0, nameAt);
      if (end < 0) throw new Error('the index is cut short');
      name = joinBytes([name.subarray(0, name.length - dropped), bytes.subarray(nameAt, end)]);
      at = version === 4 ? end + 1 : start + ((end - start + 8) & ~7);
      // A sparse index has one entry for a whole folder.
      this.#addEntry(decoder.decode(name).replace(/\/$/, ''), start, !isSkipped);
    }
    for (; at < bytes.length - idBytes; at += 8 + view.getUint32(at + 4))
      if (word(at) === 'link') throw new Error('the index is split');
  }

  tracks(path: RepoPath): boolean {
    return this.#isCheckedOut.has(path);
  }

  tracksInside(folder: RepoPath): boolean {
    return this.tracks(folder) && !this.#entries.has(folder);
  }

  /** Whether the path is tracked but outside the sparse checkout. */
  leavesOut(path: RepoPath): boolean {
    return this.#isCheckedOut.get(path) === false;
  }

  /** Returns the staged blob id, but only if the file's size and modification time still match the index. */
  blobOf(path: RepoPath, file: { size: number; modified: number }): string | undefined {
    const [view, at] = [this.#view, this.#entries.get(path)];
    if (at === undefined) return undefined;
    const modified = view.getUint32(at + 8) * 1000 + view.getUint32(at + 12) / 1e6;
    if (this.sizeOf(path) !== file.size || !(Math.abs(modified - file.modified) < 1)) return undefined;
    return this.staged(path);
  }

  /** Returns the size that the file had on disk when git last refreshed its entry. */
  sizeOf(path: RepoPath): number | undefined {
    const at = this.#entries.get(path);
    return at && this.#view.getUint32(at + 36);
  }

  staged(path: RepoPath): string | undefined {
    const [{ buffer, byteOffset }, at] = [this.#view, this.#entries.get(path)];
    return at === undefined
      ? undefined
      : bytesToHex(new Uint8Array(buffer, byteOffset + at + STAT_BYTES, this.#idBytes));
  }

  #addEntry(file: RepoPath, start: number, isCheckedOut: boolean): void {
    this.#entries.set(file, start);
    for (let path = file; path !== ''; path = folderOf(path)) {
      const before = this.#isCheckedOut.get(path);
      if (before || before === isCheckedOut) return;
      this.#isCheckedOut.set(path, isCheckedOut);
    }
  }
}
