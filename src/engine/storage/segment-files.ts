/** Writes a segment's file, and writes and reads the file of its vectors. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { joinBytes } from '../../core/collections';
import { bufferOf, bytesOf } from '../../core/segment/bytes';
import { encodeSegment, type SegmentData } from '../../core/segment/format';
import type { Origin } from '../../core/segment/merge';
import type { SegmentId } from '../../core/segment/segment';
import { type PackedMatrix, pack, unpack } from '../../core/vector/packed';
import { type Matrix, matrixOf, rowOf } from '../../core/vector/vectors';
import type { Store, Write } from '../ports';

const VECTORS_VERSION = 2;
/** By version. */
const VALUES_PER_BYTE: Record<number, number | undefined> = { 1: 1, 2: 2 };
const HEADER_BYTES = 12;

export function vectorsKey(fingerprint: string, segment: SegmentId): string {
  return `${segment}/${fingerprint}`;
}

export function vectorsWrite(key: string, matrix: Matrix): Write {
  const { width, scales, halves } = pack(matrix);
  const header = new Uint32Array([VECTORS_VERSION, width, scales.length]);
  return { table: 'vectorFiles', key, value: joinBytes([header, scales, halves].map(bytesOf)) };
}

/** The id is the file's hash, so cached blocks never go stale. The segment is written last, after its vectors. */
export async function segmentWrites(
  segment: SegmentData,
  fingerprint: string,
  vectors: Matrix | undefined,
): Promise<{ id: SegmentId; writes: Write[] }> {
  const file = encodeSegment(segment);
  const id = bytesToHex(new Uint8Array(await crypto.subtle.digest('SHA-256', file), 0, 20));
  const before = vectors ? [vectorsWrite(vectorsKey(fingerprint, id), vectors)] : [];
  return { id, writes: [...before, { table: 'segmentFiles', key: id, value: file }] };
}

/** Undefined if the file is not stored. */
export async function readShape(
  store: Pick<Store, 'read'>,
  key: string,
): Promise<{ width: number; count: number; rowBytes: number } | undefined> {
  const header = await store.read('vectorFiles', key, 0, HEADER_BYTES);
  const [version, width, count] = header?.length === HEADER_BYTES ? new Uint32Array(bufferOf(header)) : [];
  const perByte = VALUES_PER_BYTE[version];
  return perByte ? { width, count, rowBytes: width / perByte } : undefined;
}

interface Rows {
  first: number;
  end: number;
}

/** Undefined if they are not stored. */
export async function readVectors(store: Pick<Store, 'read'>, key: string, rows?: Rows): Promise<Matrix | undefined> {
  const matrix = await readAsStored(store, key, rows);
  return matrix && 'halves' in matrix ? unpack(matrix) : matrix;
}

export async function readAsStored(
  store: Pick<Store, 'read'>,
  key: string,
  rows?: Rows,
): Promise<Matrix | PackedMatrix | undefined> {
  const shape = await readShape(store, key);
  if (!shape) return undefined;
  const { width, count, rowBytes } = shape;
  const { first = 0, end = count } = rows ?? {};
  const [scales, values] = await Promise.all([
    store.read('vectorFiles', key, HEADER_BYTES + 4 * first, 4 * (end - first)),
    store.read('vectorFiles', key, HEADER_BYTES + 4 * count + rowBytes * first, rowBytes * (end - first)),
  ]);
  if (!scales || values?.length !== rowBytes * (end - first)) return undefined;
  return {
    width,
    scales: new Float32Array(bufferOf(scales)),
    ...(rowBytes < width ? { halves: values } : { values: new Int8Array(bufferOf(values)) }),
  };
}

/** The vectors of a merged segment, from those of its parts. */
export function mergeVectors(parts: readonly Matrix[], origins: readonly Origin[]): Matrix {
  return matrixOf(
    parts[0].width,
    origins.map(([part, chunk]) => rowOf(parts[part], chunk)),
  );
}
