/** Chunks' vectors are stored and scanned with four bits a value, which ranks as well as eight. */
import { bufferOf, bytesOf } from '../segment/bytes';
import type { Matrix } from './vectors';

export interface PackedMatrix extends Omit<Matrix, 'values'> {
  /** Four bytes hold eight values: the first four in their high halves, and the others in their low halves. */
  halves: Uint8Array;
}

const HIGH_HALVES = 0xf0f0f0f0;
const MIDDLES = 0x08080808;

/** Keeps the high four bits of each value. */
export function pack({ width, scales, values }: Matrix): PackedMatrix {
  const words = new Int32Array(bufferOf(bytesOf(values)));
  const packed = new Int32Array(words.length / 2);
  for (let i = 0; i < packed.length; i++)
    packed[i] = (words[2 * i] & HIGH_HALVES) | ((words[2 * i + 1] & HIGH_HALVES) >>> 4);
  return { width, scales, halves: bytesOf(packed) };
}

/** Each value becomes the middle of its range, so it keeps its sign, and packing it again does not change it. */
export function unpack({ width, scales, halves }: PackedMatrix): Matrix {
  const packed = new Int32Array(bufferOf(halves));
  const words = new Int32Array(2 * packed.length);
  for (let i = 0; i < packed.length; i++) {
    words[2 * i] = (packed[i] & HIGH_HALVES) | MIDDLES;
    words[2 * i + 1] = ((packed[i] << 4) & HIGH_HALVES) | MIDDLES;
  }
  return { width, scales, values: new Int8Array(words.buffer) };
}
