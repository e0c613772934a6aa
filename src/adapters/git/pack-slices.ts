import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import { joinBytes } from '../../core/collections';
import type { FolderFile } from '../folder/folder';
import { applyDelta, checkedSize, type GitObject, inflate, readEntryHeader } from './pack-format';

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

export type ObjectFinder = (id: string) => Promise<GitObject | undefined>;

export class SlicedPack {
  readonly #key = ++filesOpened;
  readonly #offsetOf: (id: string) => Promise<number | undefined>;
  readonly #pack: RangeReader;
  readonly #findExternalBase: ObjectFinder | undefined;

  /** `findExternalBase` finds the delta bases that a thin pack omits. */
  constructor(
    offsetOf: (id: string) => Promise<number | undefined>,
    pack: RangeReader,
    findExternalBase?: ObjectFinder,
  ) {
    this.#offsetOf = offsetOf;
    this.#pack = pack;
    this.#findExternalBase = findExternalBase;
  }

  async has(id: string): Promise<boolean> {
    return (await this.#offsetOf(id)) !== undefined;
  }

  async read(id: string): Promise<GitObject | undefined> {
    const offset = await this.#offsetOf(id);
    if (offset === undefined) return undefined;
    const object = await this.#objectAt(offset, 0);
    if (!object) throw new Error('a delta in a pack has no base');
    return object;
  }

  /** `object` is undefined for a delta whose base cannot be found. `end` is the offset of the next entry. */
  async entryAt(offset: number, depth = 0): Promise<{ object: GitObject | undefined; end: number }> {
    if (depth > LONGEST_CHAIN) throw new Error('the deltas in a pack go round in a circle');
    const { type, size, base, length } = readEntryHeader(await this.#pack(offset, 48));
    // The compressed size is unknown, so this reads the most that deflate can produce for `size` bytes.
    const { bytes, used } = inflate(await this.#pack(offset + length, checkedSize(size) + (size >> 3) + 128), size);
    let object: GitObject | undefined = { type, bytes };
    if (base !== undefined) {
      const original = await this.#base(offset, base, depth + 1);
      object = original && { type: original.type, bytes: applyDelta(original.bytes, bytes) };
    }
    if (object) objects.set(`${this.#key}/${offset}`, object);
    return { object, end: offset + length + used };
  }

  async #base(offset: number, base: number | string, depth: number): Promise<GitObject | undefined> {
    if (typeof base === 'number') return base > 0 && base < offset ? this.#objectAt(offset - base, depth) : undefined;
    const older = await this.#findExternalBase?.(base);
    const at = older ? undefined : await this.#offsetOf(base);
    return at === undefined ? older : this.#objectAt(at, depth);
  }

  async #objectAt(offset: number, depth: number): Promise<GitObject | undefined> {
    return objects.get(`${this.#key}/${offset}`) ?? (await this.entryAt(offset, depth)).object;
  }
}

export async function firstIn(packs: Iterable<SlicedPack>, id: string): Promise<GitObject | undefined> {
  for (const pack of packs) {
    const object = await pack.read(id);
    if (object) return object;
  }
  return undefined;
}
