/** Git's `.idx` file, version 2: where each object lies in a pack. */
import { bytesToHex, hexToBytes } from '@noble/hashes/utils.js';
import type { Slicer } from './pack-slices';

const SIGNATURE = 0xff744f63;
const FANOUT_AT = 8;
const IDS_AT = FANOUT_AT + 256 * 4;

export async function offsetIn(index: Slicer, id: string): Promise<number | undefined> {
  const word = async (at: number): Promise<number> => {
    const bytes = await index(at, 4);
    return new DataView(bytes.buffer, bytes.byteOffset, bytes.length).getUint32(0);
  };
  const [firstByte] = hexToBytes(id.slice(0, 2));
  const count = await word(IDS_AT - 4);
  let low = firstByte === 0 ? 0 : await word(FANOUT_AT + (firstByte - 1) * 4);
  let high = await word(FANOUT_AT + firstByte * 4);
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const found = bytesToHex(await index(IDS_AT + middle * 20, 20));
    if (found < id) low = middle + 1;
    else if (found > id) high = middle;
    else {
      const offset = await word(IDS_AT + count * 24 + middle * 4);
      if (offset < 2 ** 31) return offset;
      const largeAt = IDS_AT + count * 28 + (offset - 2 ** 31) * 8;
      return (await word(largeAt)) * 2 ** 32 + (await word(largeAt + 4));
    }
  }
  return undefined;
}

/** For a pack under 2 GiB. The CRCs stay zero and the trailer is left off: only `offsetIn` reads it, and zlib checks each object. */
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
