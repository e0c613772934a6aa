/** Reads and writes git's `.idx` file, version 2, which maps object ids to their offsets in a pack. */
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import { firstWhere } from '../../core/collections';
import { inMemory, type PackIndex, type RangeReader } from './pack-slices';

/** A larger pack would need the table of 64-bit offsets, which `writeIndex` does not write. */
export const LARGEST_PACK_BYTES = 2 ** 31;
const SIGNATURE = 0xff744f63;
const FANOUT_AT = 8;
const IDS_AT = FANOUT_AT + 256 * 4;
const IDS_AT_ONCE = 256;
/** A search by abbreviated id is sure to see this many matches. Few ids share their first seven digits. */
const MAX_PREFIX_MATCHES = 16;

const wordIn = (bytes: Uint8Array, at = 0): number =>
  bytes[at] * 2 ** 24 + (bytes[at + 1] << 16) + (bytes[at + 2] << 8) + bytes[at + 3];

/** The result is negative if the id at `at` sorts before `wanted`. */
function orderAt(ids: Uint8Array, at: number, wanted: Uint8Array): number {
  let order = 0;
  for (let i = 0; i < wanted.length && order === 0; i++) order = ids[at + i] - wanted[i];
  return order;
}

/** Returns the position of `wanted` among the sorted ids. */
function positionIn(ids: Uint8Array, wanted: Uint8Array): number | undefined {
  const count = Math.floor(ids.length / 20);
  const position = firstWhere(count, (i) => orderAt(ids, i * 20, wanted) >= 0);
  return position < count && orderAt(ids, position * 20, wanted) === 0 ? position : undefined;
}

/** Reads a run of ids that includes the first id >= `start`. `first` is the run's position, and `count` the total. */
async function idsAround(
  index: RangeReader,
  start: Uint8Array,
): Promise<{ ids: Uint8Array; first: number; count: number }> {
  const fanout = await index(FANOUT_AT, 256 * 4);
  const end = wordIn(fanout, start[0] * 4);
  let [low, high] = [start[0] === 0 ? 0 : wordIn(fanout, (start[0] - 1) * 4), end];
  while (high - low > IDS_AT_ONCE) {
    // `>> 1` would overflow on the huge counts of a damaged fanout table.
    const middle = Math.floor((low + high) / 2);
    if (orderAt(await index(IDS_AT + middle * 20, 20), 0, start) < 0) low = middle + 1;
    else high = middle;
  }
  const ids = await index(IDS_AT + low * 20, (Math.min(end, high + MAX_PREFIX_MATCHES) - low) * 20);
  return { ids, first: low, count: wordIn(fanout, 255 * 4) };
}

export async function offsetIn(index: RangeReader, id: string): Promise<number | undefined> {
  const wanted = hexToBytes(id);
  const { ids, first, count } = await idsAround(index, wanted);
  const position = positionIn(ids, wanted);
  if (position === undefined) return undefined;
  const offset = wordIn(await index(IDS_AT + count * 24 + (first + position) * 4, 4));
  if (offset < 2 ** 31) return offset;
  const large = await index(IDS_AT + count * 28 + (offset - 2 ** 31) * 8, 8);
  return wordIn(large) * 2 ** 32 + wordIn(large, 4);
}

export async function idsStartingIn(index: RangeReader, start: string): Promise<string[]> {
  const { ids } = await idsAround(index, hexToBytes(start.padEnd(40, '0')));
  return (bytesToHex(ids).match(/.{40}/g) ?? []).filter((id) => id.startsWith(start));
}

/** The index of a remote's pack. It is in memory, so a lookup needs no `await`. */
export class LoadedIndex implements PackIndex {
  readonly #file: Uint8Array;
  readonly #count: number;
  readonly #ids: Uint8Array;
  #sortedOffsets: Uint32Array | undefined;

  constructor(file: Uint8Array) {
    this.#file = file;
    this.#count = wordIn(file, FANOUT_AT + 255 * 4);
    this.#ids = file.subarray(IDS_AT, IDS_AT + this.#count * 20);
  }

  /** The bytes after the tables. Version 1 of a clone has git's own files, which end with a trailer. */
  get #trailerBytes(): number {
    return this.#file.length - (IDS_AT + this.#count * 28);
  }

  offsetOf(id: string): number | undefined {
    if (this.#trailerBytes < 0) throw new Error('the index of a pack is damaged');
    const position = positionIn(this.#ids, hexToBytes(id));
    return position === undefined ? undefined : this.#offsetAt(position);
  }

  /** An entry ends by the start of the next one. */
  endOf(offset: number): number | undefined {
    this.#sortedOffsets ??= new Uint32Array(this.#count).map((_, i) => this.#offsetAt(i)).sort();
    const offsets = this.#sortedOffsets;
    return offsets[firstWhere(offsets.length, (i) => offsets[i] > offset)];
  }

  /** In place of the sizes, an older index has zeros, or CRCs if it has a trailer. */
  sizeOf(id: string): number | undefined {
    if (this.#trailerBytes !== 0) return undefined;
    const position = positionIn(this.#ids, hexToBytes(id));
    const stored = position === undefined ? 0 : wordIn(this.#file, IDS_AT + this.#count * 20 + position * 4);
    return stored > 0 ? stored - 1 : undefined;
  }

  idsStarting(start: string): Promise<string[]> {
    return idsStartingIn(inMemory(this.#file), start);
  }

  #offsetAt(position: number): number {
    return wordIn(this.#file, IDS_AT + this.#count * 24 + position * 4);
  }
}

export interface IndexedObject {
  offset: number;
  size: number;
}

/**
 * The pack must be at most `LARGEST_PACK_BYTES`. Only this module reads the file, so it has no trailer, and in place of
 * each CRC it has the object's size plus one.
 */
export function writeIndex(objects: ReadonlyMap<string, IndexedObject>): Uint8Array {
  const ids = [...objects.keys()].sort();
  const index = new Uint8Array(IDS_AT + ids.length * 28);
  const view = new DataView(index.buffer);
  view.setUint32(0, SIGNATURE);
  view.setUint32(4, 2);
  index.set(hexToBytes(ids.join('')), IDS_AT);
  ids.forEach((id, i) => {
    const { offset, size } = objects.get(id) as IndexedObject;
    view.setUint32(IDS_AT + ids.length * 20 + i * 4, size + 1);
    view.setUint32(IDS_AT + ids.length * 24 + i * 4, offset);
  });
  for (let byte = 0, upTo = 0; byte < 256; byte++) {
    while (upTo < ids.length && index[IDS_AT + upTo * 20] === byte) upTo++;
    view.setUint32(FANOUT_AT + byte * 4, upTo);
  }
  return index;
}
