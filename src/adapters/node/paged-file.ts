/** A file format for range reads. Each page has a checksum, and the last is never full, so truncation is detected. */
import { createHash } from 'node:crypto';
import { closeSync, fstatSync, openSync, readSync } from 'node:fs';

export const CHECKSUM_BYTES = 20;
export const checksum = (bytes: Uint8Array): Buffer => createHash('sha1').update(bytes).digest();

export function withChecksums(bytes: Uint8Array, pageBytes: number): Buffer {
  const pieces: Uint8Array[] = [];
  for (let at = 0; at <= bytes.length; at += pageBytes) {
    const page = bytes.subarray(at, at + pageBytes);
    pieces.push(page, checksum(page));
  }
  return Buffer.concat(pieces);
}

/** Returns fewer than `length` bytes at the end of the file, and undefined if the file is damaged. */
export function readPaged(path: string, pageBytes: number, offset: number, length: number): Uint8Array | undefined {
  const stride = pageBytes + CHECKSUM_BYTES;
  const first = Math.floor(offset / pageBytes);
  const file = openSync(path, 'r');
  let raw: Buffer;
  let size: number;
  try {
    const stored = fstatSync(file).size;
    if (stored % stride < CHECKSUM_BYTES) return undefined;
    // The result is a view of this buffer, so a small file must not get one of a whole page.
    const end = Math.min(stored, Math.ceil((offset + length) / pageBytes) * stride);
    raw = Buffer.allocUnsafeSlow(Math.max(0, end - first * stride));
    size = readSync(file, raw, 0, raw.length, first * stride);
  } finally {
    closeSync(file);
  }
  let end = 0;
  for (let at = 0; at < size; at += stride) {
    const pageEnd = Math.min(at + stride, size) - CHECKSUM_BYTES;
    if (!checksum(raw.subarray(at, pageEnd)).equals(raw.subarray(pageEnd, pageEnd + CHECKSUM_BYTES))) return undefined;
    end += raw.copy(raw, end, at, pageEnd);
  }
  const start = offset - first * pageBytes;
  return new Uint8Array(raw.buffer, 0, end).subarray(start, start + length);
}
