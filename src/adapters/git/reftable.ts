/** Reads the refs in one reftable file. The format is in git's Documentation/technical/reftable. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { joinBytes } from '../../core/collections';
import { readOffsetNumber } from './pack-format';

const REF_BLOCK = 'r'.charCodeAt(0);
const [DELETED, SYMBOLIC] = [0, 3];
const decoder = new TextDecoder();

/** Each value is what a loose ref's file would hold, or null for a ref that this table deletes. */
export function* refsInTable(bytes: Uint8Array): Generator<[name: string, value: string | null]> {
  const number = (at: number, width: number): number =>
    bytes.subarray(at, at + width).reduce((sum, byte) => sum * 256 + byte, 0);
  // The first block holds the file's header too.
  for (let block = 0, at = bytes[4] === 1 ? 24 : 28; bytes[at] === REF_BLOCK; block = at) {
    const end = block + number(at + 1, 3);
    if (end <= at || end > bytes.length) throw new Error('a reftable is damaged');
    const recordsEnd = end - 2 - 3 * number(end - 2, 2);
    const varint = (): number => {
      const [value, next] = readOffsetNumber(bytes, at);
      at = next;
      return value;
    };
    const take = (length: number): Uint8Array => {
      at += length;
      return bytes.subarray(at - length, at);
    };
    let name = new Uint8Array();
    for (at += 4; at < recordsEnd; ) {
      const [shared, lengthAndType] = [varint(), varint()];
      const type = lengthAndType % 8;
      name = joinBytes([name.subarray(0, shared), take(Math.floor(lengthAndType / 8))]);
      varint();
      // A record of type 2 is an annotated tag. Its second id, the peeled commit, is dropped.
      const value =
        type === SYMBOLIC ? `ref: ${decoder.decode(take(varint()))}` : bytesToHex(take(20 * type)).slice(0, 40);
      yield [decoder.decode(name), type === DELETED ? null : value];
    }
    for (at = end; bytes[at] === 0; ) at++;
  }
}
