import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import { joinBytes } from '../../core/collections';
import type { FolderFile } from '../folder/folder';
import {
  applyDelta,
  type EntryHeader,
  type GitObject,
  LONGEST_ENTRY_HEADER,
  mostEntryBytes,
  readEntry,
  readEntryHeader,
} from './pack-format';
import type { DeltaChain, PackedEntry, PackedFile } from './packed-file';

const PAGE = 96 * 1024;
const LONGEST_CHAIN = 5000;

/** All packs share these caches, so that memory use does not grow with the number of packs. */
const pages = new LRUCache<number, Promise<Uint8Array>>({ max: 256 });
const objects = new LRUCache<string, GitObject>({
  maxSize: 32 * 2 ** 20,
  sizeCalculation: ({ bytes }) => bytes.length + 100,
});
let filesOpened = 0;

export type RangeReader = (start: number, length: number) => Promise<Uint8Array> | Uint8Array;

/** Reads through a page cache. A small read costs as much as a page, and related objects are close together. */
export function paged(file: FolderFile): RangeReader {
  const key = ++filesOpened;
  const pageAt = (page: number): Promise<Uint8Array> =>
    shared(pages, key * 2 ** 24 + page, () => file.read(page * PAGE, (page + 1) * PAGE));
  return async (start, length) => {
    const end = Math.min(start + length, file.size);
    if (end - start > 4 * PAGE) return file.read(start, end);
    const first = Math.floor(start / PAGE);
    const count = Math.max(0, Math.ceil(end / PAGE) - first);
    const bytes =
      count === 1
        ? await pageAt(first)
        : joinBytes(await Promise.all(Array.from({ length: count }, (_, i) => pageAt(first + i))));
    return bytes.subarray(start - first * PAGE, end - first * PAGE);
  };
}

export function inMemory(bytes: Uint8Array): RangeReader {
  return (start, length) => bytes.subarray(start, start + length);
}

export interface PackIndex {
  offsetOf(id: string): Promise<number | undefined> | number | undefined;
  /** Returns an offset by which the entry has ended, if one is known. */
  endOf?(offset: number): number | undefined;
}

interface Place {
  pack: SlicedPack;
  offset: number;
}

interface TypedChain {
  type: string;
  chain: DeltaChain;
}

const noBase = (): Error => new Error('a delta in a pack has no base');

function checkDepth(depth: number): void {
  if (depth > LONGEST_CHAIN) throw new Error('the deltas in a pack go round in a circle');
}

export class SlicedPack {
  readonly #key = ++filesOpened;
  readonly #index: PackIndex;
  readonly #pack: RangeReader;
  readonly #older: readonly SlicedPack[];

  /** The `older` packs hold the delta bases that a thin pack omits. */
  constructor(index: PackIndex, pack: RangeReader, older: readonly SlicedPack[] = []) {
    this.#index = index;
    this.#pack = pack;
    this.#older = older;
  }

  async read(id: string): Promise<GitObject | undefined> {
    const offset = await this.#index.offsetOf(id);
    return offset === undefined ? undefined : this.#objectAt(offset, 0);
  }

  /** Copies what another thread needs to rebuild the object. It inflates nothing. */
  async addressOf(id: string): Promise<PackedFile | undefined> {
    const offset = await this.#index.offsetOf(id);
    return offset === undefined ? undefined : { kind: 'packed', chain: (await this.#chainAt(offset)).chain };
  }

  /** Copies the chain of a delta's base, which is an offset in this pack, or an id that may be in an older one. */
  async chainOfBase(base: number | string): Promise<TypedChain | undefined> {
    if (typeof base === 'number') return this.#chainAt(base);
    const place = await this.#find(base);
    return place ? place.pack.#chainAt(place.offset) : undefined;
  }

  async packedEntryAt(offset: number): Promise<PackedEntry> {
    return (await this.#copyEntry(offset)).entry;
  }

  async #chainAt(start: number): Promise<TypedChain> {
    const chain: DeltaChain = [];
    for (let place: Place = { pack: this, offset: start }; ; ) {
      checkDepth(chain.length);
      const { header, entry } = await place.pack.#copyEntry(place.offset);
      chain.push(entry);
      if (header.base === undefined) return { type: header.type, chain: chain.reverse() };
      place = await place.pack.#baseOf(place.offset, header.base);
    }
  }

  async #copyEntry(offset: number): Promise<{ header: EntryHeader; entry: PackedEntry }> {
    const bytes = await this.#entryBytes(offset, this.#index.endOf?.(offset));
    const header = readEntryHeader(bytes);
    return { header, entry: { size: header.size, deflated: new Uint8Array(bytes.subarray(header.length)) } };
  }

  async #entryBytes(offset: number, end?: number): Promise<Uint8Array> {
    return this.#pack(offset, end ? end - offset : mostEntryBytes(await this.#pack(offset, LONGEST_ENTRY_HEADER)));
  }

  async #objectAt(offset: number, depth: number): Promise<GitObject> {
    const cached = objects.get(`${this.#key}/${offset}`);
    if (cached) return cached;
    checkDepth(depth);
    const { type, base, bytes } = readEntry(await this.#entryBytes(offset));
    let object = { type, bytes };
    if (base !== undefined) {
      const place = await this.#baseOf(offset, base);
      const original = await place.pack.#objectAt(place.offset, depth + 1);
      object = { type: original.type, bytes: applyDelta(original.bytes, bytes) };
    }
    objects.set(`${this.#key}/${offset}`, object);
    return object;
  }

  async #baseOf(offset: number, base: number | string): Promise<Place> {
    if (typeof base === 'string') return (await this.#find(base)) ?? Promise.reject(noBase());
    if (!(base > 0 && base < offset)) throw noBase();
    return { pack: this, offset: offset - base };
  }

  /** Older packs come first, because this pack's copy can be a delta that leads back to the same id. */
  async #find(id: string): Promise<Place | undefined> {
    for (const pack of [...this.#older, this]) {
      const offset = await pack.#index.offsetOf(id);
      if (offset !== undefined) return { pack, offset };
    }
    return undefined;
  }
}

export async function firstIn<T>(
  packs: Iterable<SlicedPack>,
  find: (pack: SlicedPack) => Promise<T | undefined>,
): Promise<T | undefined> {
  for (const pack of packs) {
    const found = await find(pack);
    if (found) return found;
  }
  return undefined;
}
