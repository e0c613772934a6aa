/** What a reader worker does for a pack: it inflates and hashes objects. `indexPack` puts the results together. */
import { LRUCache } from 'lru-cache';
import { hashObject } from './native';
import { applyDelta, type GitObject, likelyEntryStarts, readEntry } from './pack-format';
import { applyChain, type DeltaChain, inflateEntry, type PackedEntry } from './packed-file';

/** In a browser, hashing runs concurrently with inflating, with at most this many bytes waiting to be hashed. */
const BYTES_IN_FLIGHT = 2 ** 21;
const BASES_KEPT_BYTES = 32 * 2 ** 20;

export interface PackRange {
  /** The pack's bytes from `start` on. They reach past `end`, so that the last entry is likely to be whole. */
  bytes: Uint8Array;
  start: number;
  end: number;
  /** An entry is known to begin at `start`, so it is an error if none can be read there. */
  isAtEntry: boolean;
}

export interface Identity {
  id: string;
  size: number;
}

/** An entry has an identity, unless it is a delta whose base, an offset or an id, was not at hand. */
export type ScannedEntry = { offset: number; end: number } & (Identity | { base: number | string });

export interface DeltaFamily {
  type: string;
  base: DeltaChain;
  /** They are in depth-first order. A delta of depth 0 applies to `base`, and any other to the last one a level above. */
  deltas: (PackedEntry & { depth: number })[];
}

class Hasher {
  #running: Promise<void>[] = [];
  #bytes = 0;

  async add({ type, bytes }: GitObject, use: (identity: Identity) => void): Promise<void> {
    this.#running.push(hashObject(type, bytes).then((id) => use({ id, size: bytes.length })));
    this.#bytes += bytes.length + 1000;
    if (this.#bytes > BYTES_IN_FLIGHT) await this.finish();
  }

  async finish(): Promise<void> {
    await Promise.all(this.#running);
    [this.#running, this.#bytes] = [[], 0];
  }
}

/** The objects that a scan has met lately, which its deltas can use as bases. */
export class RecentObjects {
  readonly offsets = new Map<string, number>();
  readonly byOffset = new LRUCache<number, GitObject>({
    maxSize: BASES_KEPT_BYTES,
    sizeCalculation: ({ bytes }) => bytes.length + 100,
  });
}

/** What cannot be read may be part of a wrong guess. If it is real damage, a later task meets it again and throws. */
function unlessDamaged<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

const entryIfAny = (bytes: Uint8Array): ReturnType<typeof readEntry> | undefined =>
  unlessDamaged(() => readEntry(bytes));

/** A pack stores no entry lengths, so this tries each likely place until one inflates to the size that it declares. */
function firstEntryIn({ bytes, start, end }: PackRange): number {
  for (const at of likelyEntryStarts(bytes, end - start)) if (entryIfAny(bytes.subarray(at))) return start + at;
  return end;
}

/**
 * Reads the consecutive entries that begin in the range, and stops at one that is cut off or damaged. Without
 * `isAtEntry` the result is a guess: a file in the pack can itself contain a pack.
 */
async function scanPackRange(range: PackRange, recent = new RecentObjects()): Promise<ScannedEntry[]> {
  const { bytes, start, isAtEntry } = range;
  const entries: ScannedEntry[] = [];
  const { offsets, byOffset: bases } = recent;
  const hasher = new Hasher();
  for (let next = isAtEntry ? start : firstEntryIn(range), count = 0; next < range.end; ) {
    const entry = (isAtEntry && count === 0 ? readEntry : entryIfAny)(bytes.subarray(next - start));
    if (!entry) break;
    const [position, offset, end] = [count++, next, next + entry.length];
    next = end;
    let object: GitObject = { type: entry.type, bytes: entry.bytes };
    if (entry.base !== undefined) {
      const base = typeof entry.base === 'string' ? entry.base : offset - entry.base;
      if (typeof base === 'string' && !offsets.has(base)) await hasher.finish();
      const original = bases.get(typeof base === 'string' ? (offsets.get(base) ?? -1) : base);
      const changed = original && unlessDamaged(() => applyDelta(original.bytes, entry.bytes));
      if (!changed) {
        entries[position] = { offset, end, base };
        continue;
      }
      object = { type: original.type, bytes: changed };
    }
    bases.set(offset, object);
    await hasher.add(object, ({ id, size }) => {
      entries[position] = { offset, end, id, size };
      offsets.set(id, offset);
    });
  }
  await hasher.finish();
  return entries;
}

/** Returns the identities of all the families' deltas, in order. */
async function identifyDeltas(families: DeltaFamily[]): Promise<Identity[]> {
  const identities: Identity[] = [];
  const hasher = new Hasher();
  let count = 0;
  for (const { type, base, deltas } of families) {
    const ancestors = [applyChain(base)];
    for (const delta of deltas) {
      const [position, bytes] = [count++, applyDelta(ancestors[delta.depth], inflateEntry(delta))];
      ancestors[delta.depth + 1] = bytes;
      await hasher.add({ type, bytes }, (identity) => {
        identities[position] = identity;
      });
    }
  }
  await hasher.finish();
  return identities;
}

export const PACK_TASKS = { scanPackRange, identifyDeltas };
