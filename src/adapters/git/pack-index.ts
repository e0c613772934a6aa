/** Reads and writes git's `.idx` file, version 2, which maps object ids to their offsets in a pack. */
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import type { RangeReader } from './pack-slices';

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
  for (let low = 0, high = ids.length / 20; low < high; ) {
    const middle = (low + high) >> 1;
    const order = orderAt(ids, middle * 20, wanted);
    if (order < 0) low = middle + 1;
    else if (order > 0) high = middle;
    else {
      const offset = wordIn(await index(IDS_AT + count * 24 + (first + middle) * 4, 4));
      if (offset < 2 ** 31) return offset;
      const large = await index(IDS_AT + count * 28 + (offset - 2 ** 31) * 8, 8);
      return wordIn(large) * 2 ** 32 + wordIn(large, 4);
    }
  }
  return undefined;
}

export async function idsStartingIn(index: RangeReader, start: string): Promise<string[]> {
  const { ids } = await idsAround(index, hexToBytes(start.padEnd(40, '0')));
  return (bytesToHex(ids).match(/.{40}/g) ?? []).filter((id) => id.startsWith(start));
}

/** The pack must be under 2 GiB. CRCs and the trailer are omitted, since only this module reads the file. */
export function writeIndex(offsets: ReadonlyMap<string, number>): Uint8Array {
  const ids = [...offsets.keys()].sort();
  const index = new Uint8Array(IDS_AT + ids.length * 28);
  const view = new DataView(index.buffer);
  view.setUint32(0, SIGNATURE);
  view.setUint32(4, 2);
  index.set(hexToBytes(ids.join('')), IDS_AT);
  ids.forEach((id, i) => {
    view.setUint32(IDS_AT + ids.length * 24 + i * 4, offsets.get(id) as number);
  });
  for (let byte = 0, upTo = 0; byte < 256; byte++) {
    while (upTo < ids.length && index[IDS_AT + upTo * 20] === byte) upTo++;
    view.setUint32(FANOUT_AT + byte * 4, upTo);
  }
  return index;
}
