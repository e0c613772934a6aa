import { throwBadPack } from './bad-pack';
import { type Indexing, indexPack, type PackBytes } from './index-pack';
import { LoadedIndex } from './pack-index';
import { firstIn, type RangeReader, SlicedPack } from './pack-slices';
import type { PackedFile } from './packed-file';
import { RawObjects } from './raw-objects';

/** A remote's packs, oldest first. The delta bases of a thin pack are looked up in the packs before it. */
export class Packs extends RawObjects {
  readonly #readers: SlicedPack[] = [];
  readonly #indexes: LoadedIndex[] = [];

  /** Packs can be added to the copy without affecting readers of the original. */
  copy(): Packs {
    const copy = new Packs();
    copy.#readers.push(...this.#readers);
    copy.#indexes.push(...this.#indexes);
    return copy;
  }

  include(pack: RangeReader, indexFile: Uint8Array): void {
    const index = new LoadedIndex(indexFile);
    this.#readers.push(new SlicedPack(index, pack, [...this.#readers]));
    this.#indexes.push(index);
  }

  /** Indexes the pack, and returns its `.idx` file. */
  async add(pack: PackBytes, indexing: Indexing): Promise<Uint8Array> {
    const index = await indexPack(pack, [...this.#readers], indexing).catch(throwBadPack);
    this.include(pack.read, index);
    return index;
  }

  async idsStarting(start: string): Promise<string[]> {
    return (await Promise.all(this.#indexes.map((index) => index.idsStarting(start)))).flat();
  }

  async has(id: string): Promise<boolean> {
    try {
      return this.#indexes.some((index) => index.offsetOf(id) !== undefined);
    } catch (error) {
      throwBadPack(error);
    }
  }

  sizeOf(id: string): number | undefined {
    for (const index of this.#indexes) {
      const size = index.sizeOf(id);
      if (size !== undefined) return size;
    }
    return undefined;
  }

  addressOf(id: string): Promise<PackedFile> {
    return this.#find(id, (pack) => pack.addressOf(id)).catch(throwBadPack);
  }

  protected read<T>(id: string, parse: (bytes: Uint8Array) => T): Promise<T> {
    return this.#find(id, (pack) => pack.read(id))
      .then(({ bytes }) => parse(bytes))
      .catch(throwBadPack);
  }

  async #find<T>(id: string, inPack: (pack: SlicedPack) => Promise<T | undefined>): Promise<T> {
    return (await firstIn(this.#readers, inPack)) ?? Promise.reject(new Error(`the object ${id} is missing`));
  }
}
