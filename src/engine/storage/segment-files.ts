/** Writes a segment's file, and writes and reads the file of its vectors. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { joinBytes } from '../../core/collections';
import { bufferOf, bytesOf } from '../../core/segment/bytes';
import { encodeSegment, type SegmentData } from '../../core/segment/format';
import type { Origin } from '../../core/segment/merge';
import type { SegmentId } from '../../core/segment/segment';
import { type Matrix, matrixOf, rowOf } from '../../core/vector/vectors';
import type { Store, Write } from '../ports';

const VECTORS_VERSION = 1;
const HEADER_BYTES = 12;

export function vectorsKey(fingerprint: string, segment: SegmentId): string {
  return `${segment}/${fingerprint}`;
}

export function vectorsWrite(key: string, { width, scales, values }: Matrix): Write {
  const header = new Uint32Array([VECTORS_VERSION, width, scales.length]);
  return { table: 'vectorFiles', key, value: joinBytes([header, scales, values].map(bytesOf)) };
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

/** Undefined if they are not stored. */
export async function readVectors(
  store: Pick<Store, 'read'>,
  key: string,
  rows?: { first: number; end: number },
): Promise<Matrix | undefined> {
  const header = await store.read('vectorFiles', key, 0, HEADER_BYTES);
  const [version, width, count] = header?.length === HEADER_BYTES ? new Uint32Array(bufferOf(header)) : [];
  if (version !== VECTORS_VERSION) return undefined;
  const { first = 0, end = count } = rows ?? {};
  const [scales, values] = await Promise.all([
    store.read('vectorFiles', key, HEADER_BYTES + 4 * first, 4 * (end - first)),
    store.read('vectorFiles', key, HEADER_BYTES + 4 * count + width * first, width * (end - first)),
  ]);
  if (!scales || values?.length !== width * (end - first)) return undefined;
  return {
    width,
    scales: new Float32Array(bufferOf(scales)),
    values: new Int8Array(values.buffer, values.byteOffset, values.length),
  };
}

/** The vectors of a merged segment, from those of its parts. */
export function mergeVectors(parts: readonly Matrix[], origins: readonly Origin[]): Matrix {
  return matrixOf(
    parts[0].width,
    origins.map(([part, chunk]) => rowOf(parts[part], chunk)),
  );
}
