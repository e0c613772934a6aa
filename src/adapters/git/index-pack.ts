/**
 * Indexes a stored pack without holding it whole. Workers scan its ranges at once, and then resolve the deltas whose
 * bases were in other ranges or packs. isomorphic-git's own indexing is slower; docs/git.md has the figures.
 */
import pLimit from 'p-limit';
import pMap, { pMapIterable } from 'p-map';
import { pacer } from '../../core/async';
import { remembered } from '../../core/collections';
import type { Job } from '../../engine/ports';
import type { Readers } from '../readers/readers';
import { CHECKSUM_BYTES, HEADER_BYTES, LONGEST_ENTRY_HEADER, mostEntryBytes, objectCount } from './pack-format';
import { type IndexedObject, writeIndex } from './pack-index';
import { type RangeReader, SlicedPack } from './pack-slices';
import {
  type DeltaFamily,
  type Identity,
  PACK_TASKS,
  type PackRange,
  RecentObjects,
  type ScannedEntry,
} from './reader-tasks';

const RANGE_BYTES = 4 * 2 ** 20;
/** A pack of fewer ranges is indexed on the calling thread, since starting workers would cost about what they save. */
const POOLED_FROM_RANGES = 4;
/** A worker holds an object for each level of a family. Deeper deltas wait for the next round. */
const DEEPEST_FAMILY = 64;

export interface PackBytes {
  bytes: number;
  read: RangeReader;
}

export interface Indexing {
  readers: Readers;
  /** It may throw, to cancel. */
  onProgress?(done: number, total: number): void;
  /** How much of the pack a worker gets at a time. */
  rangeBytes?: number;
}

export function indexingFor({ signal, report }: Job, readers: Readers): Indexing {
  return {
    readers,
    onProgress(done, total) {
      signal.throwIfAborted();
      report({ phase: 'unpacking', done, total });
    },
  };
}

interface Workers {
  size: number;
  run<T>(use: (tasks: typeof PACK_TASKS) => Promise<T>): Promise<T>;
}

/** The ranges are scanned in turn, so each can use the bases that the ones before it have inflated. */
function onThisThread(): Workers {
  const [inTurn, pace, recent] = [pLimit(1), pacer(), new RecentObjects()];
  const tasks = { ...PACK_TASKS, scanPackRange: (range: PackRange) => PACK_TASKS.scanPackRange(range, recent) };
  return {
    size: 1,
    run: (use) =>
      inTurn(async () => {
        await pace();
        return use(tasks);
      }),
  };
}

/** Returns the pack's `.idx` file. `older` are the packs that hold the delta bases of a thin pack. */
export function indexPack(pack: PackBytes, older: readonly SlicedPack[], indexing: Indexing): Promise<Uint8Array> {
  return new Indexer(pack, older, indexing).run();
}

class Indexer {
  readonly #pack: PackBytes;
  readonly #bodyEnd: number;
  readonly #reader: SlicedPack;
  readonly #workers: Workers;
  readonly #rangeBytes: number;
  readonly #onProgress: Indexing['onProgress'];
  /** Maps each entry's offset to its end. */
  readonly #ends = new Map<number, number>();
  readonly #objects = new Map<string, IndexedObject>();
  /** Maps a base, by its offset or id, to the offsets of the deltas that wait for it. */
  readonly #waiting = new Map<number | string, number[]>();
  readonly #unresolved = new Set<number>();

  constructor(pack: PackBytes, older: readonly SlicedPack[], { readers, onProgress, rangeBytes }: Indexing) {
    this.#pack = pack;
    this.#bodyEnd = pack.bytes - CHECKSUM_BYTES;
    const index = {
      offsetOf: (id: string) => this.#objects.get(id)?.offset,
      endOf: (offset: number) => this.#ends.get(offset),
    };
    this.#reader = new SlicedPack(index, pack.read, older);
    this.#rangeBytes = rangeBytes ?? RANGE_BYTES;
    this.#workers = pack.bytes < POOLED_FROM_RANGES * this.#rangeBytes ? onThisThread() : readers;
    this.#onProgress = onProgress;
  }

  async run(): Promise<Uint8Array> {
    const total = objectCount(await this.#pack.read(0, HEADER_BYTES));
    const report = (): void => this.#onProgress?.(this.#ends.size - this.#unresolved.size, total);
    report();
    await this.#scanAll(report);
    if (this.#ends.size !== total) throw new Error('a pack has a wrong count of its objects');
    await this.#resolveWaiting(report);
    if (this.#unresolved.size > 0) throw new Error('a delta in a pack has no base');
    return writeIndex(this.#objects);
  }

  /** A worker's entries are used only from the offset at which the entries before them end, so no wrong guess counts. */
  async #scanAll(report: () => void): Promise<void> {
    const size = this.#rangeBytes;
    const starts = Array.from({ length: Math.ceil(this.#bodyEnd / size) }, (_, range) => range * size);
    const scan = async (start: number): Promise<{ end: number; guessed: ScannedEntry[] }> => {
      const end = Math.min(start + size, this.#bodyEnd);
      return { end, guessed: await this.#scan(start || HEADER_BYTES, end, start === 0) };
    };
    let next = HEADER_BYTES;
    const accept = (entries: readonly ScannedEntry[]): void => {
      for (const entry of entries) {
        if (entry.offset !== next) continue;
        next = entry.end;
        this.#note(entry);
      }
    };
    const concurrency = this.#workers.size + 1;
    for await (const { end, guessed } of pMapIterable(starts, scan, { concurrency, backpressure: 4 * concurrency })) {
      accept(guessed);
      while (next < end) accept(await this.#scan(next, end, true));
      report();
    }
  }

  async #scan(start: number, end: number, isAtEntry: boolean): Promise<ScannedEntry[]> {
    const { read } = this.#pack;
    const first = isAtEntry ? mostEntryBytes(await read(start, LONGEST_ENTRY_HEADER)) : 0;
    const length = Math.max(first, end - start + Math.ceil(this.#rangeBytes / 8));
    const bytes = await read(start, Math.min(length, this.#bodyEnd - start));
    return this.#workers.run((tasks) => tasks.scanPackRange({ bytes, start, end, isAtEntry }));
  }

  #note(entry: ScannedEntry): void {
    this.#ends.set(entry.offset, entry.end);
    if ('id' in entry) this.#identify(entry.offset, entry);
    else {
      this.#unresolved.add(entry.offset);
      remembered(this.#waiting, entry.base, () => []).push(entry.offset);
    }
  }

  #identify(offset: number, { id, size }: Identity): void {
    this.#unresolved.delete(offset);
    // If an object appears twice, the copy found first is used, because the other can be a delta against the same id.
    if (!this.#objects.has(id)) this.#objects.set(id, { offset, size });
  }

  /** A delta can name its base by an id that is known only once another delta is resolved, so this takes rounds. */
  async #resolveWaiting(report: () => void): Promise<void> {
    const isReady = (base: number | string): boolean =>
      typeof base === 'string' || (this.#ends.has(base) && !this.#unresolved.has(base));
    for (let bases = [...this.#waiting.keys()].filter(isReady); bases.length > 0; ) {
      const batches = this.#batches(bases);
      bases = [];
      const resolve = async ({ families, offsets }: Batch): Promise<void> => {
        const identities = await this.#workers.run((tasks) => tasks.identifyDeltas(families));
        for (const [i, identity] of identities.entries()) {
          this.#identify(offsets[i], identity);
          bases.push(...[offsets[i], identity.id].filter((base) => this.#waiting.has(base)));
        }
        report();
      };
      await pMap(batches, resolve, { concurrency: this.#workers.size + 1 });
    }
  }

  /** Takes the deltas that descend from these bases out of `#waiting`, a batch at a time. */
  async *#batches(bases: readonly (number | string)[]): AsyncGenerator<Batch> {
    let batch: Batch = { families: [], offsets: [], bytes: 0 };
    const descend = async (base: number | string, family: DeltaFamily, depth: number): Promise<void> => {
      const children = this.#waiting.get(base) ?? [];
      this.#waiting.delete(base);
      for (const offset of children) {
        const entry = await this.#reader.packedEntryAt(offset);
        family.deltas.push({ ...entry, depth });
        batch.offsets.push(offset);
        batch.bytes += entry.deflated.length + 100;
        if (depth < DEEPEST_FAMILY && batch.bytes < 2 * this.#rangeBytes) await descend(offset, family, depth + 1);
      }
    };
    for (const base of bases) {
      const found = this.#waiting.has(base) ? await this.#reader.chainOfBase(base) : undefined;
      if (!found) continue;
      const family = { type: found.type, base: found.chain, deltas: [] };
      batch.families.push(family);
      for (const { deflated } of found.chain) batch.bytes += deflated.length + 100;
      await descend(base, family, 0);
      if (batch.bytes < this.#rangeBytes / 4) continue;
      yield batch;
      batch = { families: [], offsets: [], bytes: 0 };
    }
    if (batch.families.length > 0) yield batch;
  }
}

interface Batch {
  families: DeltaFamily[];
  /** The offsets of all the families' deltas, in order. */
  offsets: number[];
  bytes: number;
}
