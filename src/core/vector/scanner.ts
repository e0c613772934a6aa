/** Compares a query's vector with the rows of a matrix, in any of the forms that are kept in memory. */
import { bytesOf } from '../segment/bytes';
import type { PackedMatrix } from './packed';
import type { Matrix, Vector } from './vectors';

/** One bit for each value, set where it is negative. A row's scale makes its cosines unbiased estimates of the true ones. */
export interface Sketch extends Omit<Matrix, 'values'> {
  signs: Uint8Array;
}

export type AnyMatrix = Matrix | PackedMatrix | Sketch;

export interface Scanner {
  /** The cosine of every row with the query. */
  cosines(matrix: AnyMatrix, query: Vector, into?: Float32Array): Float32Array;
  sketch(matrix: Matrix | PackedMatrix): Sketch;
  /** Writes a weighted Hamming distance between each row's signs and the query's. The width must be a multiple of 128. */
  signDistances(sketch: Sketch, query: Vector, into: Uint16Array): void;
}

/** `shift` is the logarithm of the number of values in a byte. */
export function rowsOf(matrix: AnyMatrix): { bytes: Uint8Array; shift: number } {
  if ('signs' in matrix) return { bytes: matrix.signs, shift: 3 };
  return 'halves' in matrix ? { bytes: matrix.halves, shift: 1 } : { bytes: bytesOf(matrix.values), shift: 0 };
}

export function someRows(matrix: AnyMatrix, rows: readonly number[]): AnyMatrix {
  const [{ width }, { bytes, shift }] = [matrix, rowsOf(matrix)];
  const rowBytes = width >> shift;
  const chosen = new Uint8Array(rows.length * rowBytes);
  rows.forEach((row, i) => {
    chosen.set(bytes.subarray(row * rowBytes, (row + 1) * rowBytes), i * rowBytes);
  });
  const scales = new Float32Array(rows.map((row) => matrix.scales[row]));
  if ('signs' in matrix) return { width, scales, signs: chosen };
  return 'halves' in matrix
    ? { width, scales, halves: chosen }
    : { width, scales, values: new Int8Array(chosen.buffer) };
}

export const bytesOfMatrix = (matrix: AnyMatrix): number => rowsOf(matrix).bytes.length + matrix.scales.byteLength;
