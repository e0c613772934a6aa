/** Reads single objects out of a pack. isomorphic-git would load and hash the whole pack for one commit. */
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import { unzlibSync } from 'fflate';
import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import { joinBytes } from '../../core/collections';
import type { FolderFile } from '../folder/folder';
import { applyDelta, checkedSize, type GitObject, readEntryHeader } from './pack-format';

const PAGE = 32 * 1024;
const FANOUT_AT = 8;
const IDS_AT = FANOUT_AT + 256 * 4;
const LONGEST_CHAIN = 5000;

/** Shared by all packs, so that memory stays the same however many there are. */
const pages = new LRUCache<string, Promise<Uint8Array>>({ max: 256 });
const objects = new LRUCache<string, GitObject>({
  maxSize: 16 * 2 ** 20,
  sizeCalculation: ({ bytes }) => bytes.length + 100,
});
let filesOpened = 0;

export type Slicer = (start: number, length: number) => Promise<Uint8Array> | Uint8Array;

/** A read of a few bytes costs as much as one of a page, and related objects lie close together. */
export function paged(file: FolderFile): Slicer {
  const key = ++filesOpened;
  return async (start, length) => {
    const end = Math.min(start + length, file.size);
    if (end - start > 4 * PAGE) return file.read(start, end);
    const first = Math.floor(start / PAGE);
    const numbers = Array.from({ length: Math.max(0, Math.ceil(end / PAGE) - first) }, (_, i) => first + i);
    const parts = await Promise.all(
      numbers.map((page) => shared(pages, `${key}/${page}`, () => file.read(page * PAGE, (page + 1) * PAGE))),
    );
    return (parts.length === 1 ? parts[0] : joinBytes(parts)).subarray(start - first * PAGE, end - first * PAGE);
  };
}

export class SlicedPack {
  readonly #key = ++filesOpened;
  readonly #index: Slicer;
  readonly #pack: Slicer;

  readonly #outside: ((id: string) => Promise<GitObject | undefined>) | undefined;

  /** `outside` finds the bases of a thin pack. */
  constructor(index: Slicer, pack: Slicer, outside?: (id: string) => Promise<GitObject | undefined>) {
    this.#index = index;
    this.#pack = pack;
    this.#outside = outside;
  }

  async read(id: string): Promise<GitObject | undefined> {
    const offset = await this.#offsetOf(id);
    return offset === undefined ? undefined : this.#objectAt(offset, 0);
  }

  async #word(at: number): Promise<number> {
    const bytes = await this.#index(at, 4);
    return new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getUint32(0);
  }

  async #offsetOf(id: string): Promise<number | undefined> {
    const [firstByte] = hexToBytes(id);
    const count = await this.#word(IDS_AT - 4);
    let low = firstByte === 0 ? 0 : await this.#word(FANOUT_AT + (firstByte - 1) * 4);
    let high = await this.#word(FANOUT_AT + firstByte * 4);
    while (low < high) {
      const middle = Math.floor((low + high) / 2);
      const found = bytesToHex(await this.#index(IDS_AT + middle * 20, 20));
      if (found < id) low = middle + 1;
      else if (found > id) high = middle;
      else {
        const offset = await this.#word(IDS_AT + count * 24 + middle * 4);
        if (offset < 2 ** 31) return offset;
        const largeAt = IDS_AT + count * 28 + (offset - 2 ** 31) * 8;
        return (await this.#word(largeAt)) * 2 ** 32 + (await this.#word(largeAt + 4));
      }
    }
    return undefined;
  }

  async #base(offset: number, base: number | string, depth: number): Promise<GitObject | undefined> {
    if (typeof base === 'number') return base > 0 && base < offset ? this.#objectAt(offset - base, depth) : undefined;
    const older = await this.#outside?.(base);
    const at = older ? undefined : await this.#offsetOf(base);
    return at === undefined ? older : this.#objectAt(at, depth);
  }

  async #objectAt(offset: number, depth: number): Promise<GitObject> {
    const cached = objects.get(`${this.#key}/${offset}`);
    if (cached) return cached;
    const { type, size, base, length } = readEntryHeader(await this.#pack(offset, 48));
    // Deflate never grows its input by more than this.
    const deflated = await this.#pack(offset + length, checkedSize(size) + (size >> 3) + 128);
    const bytes = size === 0 ? new Uint8Array() : unzlibSync(deflated, { out: new Uint8Array(size) });
    let object: GitObject = { type, bytes };
    if (base !== undefined) {
      const original = depth > LONGEST_CHAIN ? undefined : await this.#base(offset, base, depth + 1);
      if (!original) throw new Error('a delta in a pack has no base');
      object = { type: original.type, bytes: applyDelta(original.bytes, bytes) };
    }
    if (depth > 0 || object.type !== 'blob') objects.set(`${this.#key}/${offset}`, object);
    return object;
  }
}

export async function firstIn(packs: Iterable<SlicedPack>, id: string): Promise<GitObject | undefined> {
  for (const pack of packs) {
    const object = await pack.read(id);
    if (object) return object;
  }
  return undefined;
}
