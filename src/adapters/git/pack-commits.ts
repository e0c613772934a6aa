import { joinBytes } from '../../core/collections';
import type { Commit } from '../../core/freshness/distance';
import { hashObject } from './native';
import {
  applyDelta,
  CHECKSUM_BYTES,
  HEADER_BYTES,
  LONGEST_ENTRY_HEADER,
  mostEntryBytes,
  objectCount,
  parseCommit,
  readEntry,
} from './pack-format';

/**
 * Reads a pack's commits as it arrives, and drops its other objects. A commit's delta base is always a commit, so a thin
 * pack's other bases are not needed.
 */
export class CommitReader {
  /** How many bytes have been written. */
  bytes = 0;
  readonly #commits: Commit[] = [];
  /** The commits' bytes, by offset and by id. */
  readonly #bases = new Map<number | string, Uint8Array>();
  /** The bytes from `#offset` on. */
  #pieces: Uint8Array[] = [];
  #offset = 0;
  #entriesLeft = 0;
  /** The next entry is whole once this many bytes have been written. */
  #needed = HEADER_BYTES;

  async write(piece: Uint8Array): Promise<void> {
    this.#pieces.push(piece);
    this.bytes += piece.length;
    if (this.bytes >= this.#needed) await this.#readEntries(false);
  }

  async end(): Promise<Commit[]> {
    await this.#readEntries(true);
    return this.#commits;
  }

  async #readEntries(hasEnded: boolean): Promise<void> {
    let rest = joinBytes(this.#pieces).subarray(0, hasEnded ? -CHECKSUM_BYTES : undefined);
    const skip = (length: number): void => {
      rest = rest.subarray(length);
      this.#offset += length;
    };
    if (this.#offset === 0) {
      this.#entriesLeft = objectCount(rest);
      skip(HEADER_BYTES);
    }
    for (; this.#entriesLeft > 0; this.#entriesLeft--) {
      const length = rest.length < LONGEST_ENTRY_HEADER ? LONGEST_ENTRY_HEADER : mostEntryBytes(rest);
      this.#needed = this.#offset + length;
      if (!hasEnded && rest.length < length) break;
      skip(await this.#readEntry(rest));
    }
    this.#pieces = [rest];
  }

  /** Returns the entry's length. */
  async #readEntry(input: Uint8Array): Promise<number> {
    const { type, base = 0, bytes, length } = readEntry(input);
    const original = this.#bases.get(typeof base === 'string' ? base : this.#offset - base);
    const commit = type === 'commit' ? bytes : original && applyDelta(original, bytes);
    if (commit) {
      const id = await hashObject('commit', commit);
      this.#bases.set(this.#offset, commit).set(id, commit);
      this.#commits.push(parseCommit(id, commit));
    }
    return length;
  }
}
