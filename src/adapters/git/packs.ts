import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import { indexPack } from './index-pack';
import { idsStartingIn, offsetIn } from './pack-index';
import { firstIn, inMemory, type ObjectFinder, type RangeReader, SlicedPack } from './pack-slices';
import { RawObjects } from './raw-objects';

/** A remote's packs, oldest first. The delta bases of a thin pack are looked up in the packs before it. */
export class Packs extends RawObjects {
  readonly #readers: SlicedPack[] = [];
  /** Each pack has one function that finds its ids by prefix. */
  readonly #finders: ((start: string) => Promise<string[]>)[] = [];

  /** Packs can be added to the copy without affecting readers of the original. */
  copy(): Packs {
    const copy = new Packs();
    copy.#readers.push(...this.#readers);
    copy.#finders.push(...this.#finders);
    return copy;
  }

  include(pack: RangeReader, index: Uint8Array): void {
    this.#readers.push(new SlicedPack((id) => offsetIn(inMemory(index), id), pack, this.#older()));
    this.#finders.push((start) => idsStartingIn(inMemory(index), start));
  }

  /** Indexes the pack, and returns each object's offset by its id. */
  async add(
    pack: Uint8Array<ArrayBuffer>,
    onProgress?: (done: number, total: number) => void,
  ): Promise<ReadonlyMap<string, number>> {
    const { offsets, reader } = await indexPack(pack, this.#older(), onProgress).catch(throwBadPack);
    this.#readers.push(reader);
    this.#finders.push(async (start) => [...offsets.keys()].filter((id) => id.startsWith(start)));
    return offsets;
  }

  async idsStarting(start: string): Promise<string[]> {
    return (await Promise.all(this.#finders.map((find) => find(start)))).flat();
  }

  async has(id: string): Promise<boolean> {
    for (const reader of this.#readers) if (await reader.has(id).catch(throwBadPack)) return true;
    return false;
  }

  protected read<T>(id: string, parse: (bytes: Uint8Array) => T): Promise<T> {
    return firstIn(this.#readers, id)
      .then((object) => (object ? parse(object.bytes) : Promise.reject(new Error(`the object ${id} is missing`))))
      .catch(throwBadPack);
  }

  #older(): ObjectFinder {
    const older = [...this.#readers];
    return (id) => firstIn(older, id);
  }
}

export function throwBadPack(error: unknown): never {
  if (hasCode(error, 'cancelled')) throw error;
  throw new TidemarkError(
    'bad-pack',
    `The download is damaged or incomplete: ${toFailure(error).message}. Try again.`,
    { cause: error },
  );
}
