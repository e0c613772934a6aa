/** Parses git's objects and packs; see gitformat-pack(5). Damaged input throws, and never causes a huge allocation. */

import { bytesToHex } from '@noble/hashes/utils.js';
import {
  inflate as inflateAll,
  Z_FINISH,
  Z_STREAM_END,
  ZStream,
  zlibInflate,
  zlibInflateInit,
  zlibInflateReset,
} from 'pako';
import { joinBytes } from '../../core/collections';
import type { Commit } from '../../core/freshness/distance';
import type { LogEntry } from '../../core/history/commit';
import { nodeZlib } from './native';
import { type GitTreeEntry, kindOfMode } from './objects';

export interface GitObject {
  type: string;
  bytes: Uint8Array;
}

export const HEADER_BYTES = 12;
export const CHECKSUM_BYTES = 20;
export const LONGEST_ENTRY_HEADER = 32;
const TYPES = ['', 'commit', 'tree', 'blob', 'tag', '', 'offset-delta', 'ref-delta'];
const LARGEST_OBJECT = 256 * 2 ** 20;
const DEFLATE_BEST_RATIO = 1032;
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

function checkedSize(size: number): number {
  if (!(size <= LARGEST_OBJECT)) throw new Error('an object in a pack is too large or damaged');
  return size;
}

export function objectCount(pack: Uint8Array): number {
  if (pack.length < HEADER_BYTES) throw new Error('a pack is cut short');
  return new DataView(pack.buffer, pack.byteOffset).getUint32(8);
}

export interface EntryHeader {
  type: string;
  size: number;
  /** For a delta, the distance back to its base in bytes, or the base's id. */
  base?: number | string;
  length: number;
}

export function readEntryHeader(bytes: Uint8Array): EntryHeader {
  let at = 0;
  const type = TYPES[(bytes[0] >> 4) & 7];
  if (!type) throw new Error('an entry in a pack has no known type');
  let size = bytes[0] & 15;
  for (let scale = 16; bytes[at++] & 128; scale *= 128) size += (bytes[at] & 127) * scale;
  if (type === 'ref-delta') return { type, size, base: bytesToHex(bytes.subarray(at, at + 20)), length: at + 20 };
  if (type !== 'offset-delta') return { type, size, length: at };
  const [base, length] = readOffsetNumber(bytes, at);
  return { type, size, base, length };
}

/** An entry's compressed size is not stored, so this is the most that deflate can produce for its inflated size. */
export function mostEntryBytes(start: Uint8Array): number {
  const { size, length } = readEntryHeader(start);
  return length + checkedSize(size) + (size >> 3) + 128;
}

/** Inflates the entry at the start of `input`. `length` is its size in the pack, and so locates the next entry. */
export function readEntry(input: Uint8Array): Omit<EntryHeader, 'size'> & { bytes: Uint8Array } {
  const { type, size, base, length } = readEntryHeader(input);
  const { bytes, used } = inflate(input.subarray(length), size);
  return { type, base, bytes, length: length + used };
}

/** Yields the places before `end` where an entry's header is followed by the zlib header that git writes. */
export function* likelyEntryStarts(bytes: Uint8Array, end: number): Generator<number> {
  for (let at = bytes.indexOf(0x78); at >= 0 && at < end + LONGEST_ENTRY_HEADER; at = bytes.indexOf(0x78, at + 1)) {
    if ((0x7800 + bytes[at + 1]) % 31 !== 0) continue;
    for (let start = Math.max(0, at - LONGEST_ENTRY_HEADER); start < Math.min(at, end); start++)
      if (TYPES[(bytes[start] >> 4) & 7] && readEntryHeader(bytes.subarray(start, at)).length === at - start)
        yield start;
  }
}

/** Reads git's offset varint, which packs, the index and reftables all use. */
export function readOffsetNumber(bytes: Uint8Array, start: number): [value: number, end: number] {
  let [value, at] = [bytes[start] & 127, start];
  while (bytes[at++] & 128) value = (value + 1) * 128 + (bytes[at] & 127);
  return [value, at];
}

/** All calls share one stream, because initialising a stream costs more than inflating most objects. */
const stream = new ZStream();
zlibInflateInit(stream);

interface Inflated {
  bytes: Uint8Array;
  /** The number of input bytes consumed. */
  used: number;
}

export function inflate(input: Uint8Array, size: number): Inflated {
  if (checkedSize(size) > input.length * DEFLATE_BEST_RATIO) throw new Error('an object in a pack is cut short');
  const zlib = nodeZlib();
  const inflated = zlib ? inflateInNode(zlib, input, size) : inflateWithPako(input, size);
  if (inflated?.bytes.length !== size) throw new Error('an object in a pack is damaged');
  return inflated;
}

function inflateWithPako(input: Uint8Array, size: number): Inflated | undefined {
  const bytes = new Uint8Array(size);
  zlibInflateReset(stream);
  Object.assign(stream, { input, next_in: 0, avail_in: input.length, output: bytes, next_out: 0, avail_out: size });
  const status = zlibInflate(stream, Z_FINISH);
  // Otherwise the stream would keep its input in memory.
  stream.input = stream.output = new Uint8Array();
  return status === Z_STREAM_END && stream.avail_out === 0 ? { bytes, used: stream.next_in } : undefined;
}

function inflateInNode(zlib: typeof import('node:zlib'), input: Uint8Array, size: number): Inflated | undefined {
  try {
    // With a byte to spare, the output fits one chunk and is not copied. Node's types lack the result of `info`.
    const options = {
      info: true,
      chunkSize: Math.max(size + 1, zlib.constants.Z_MIN_CHUNK),
      maxOutputLength: size + 1,
    };
    const { buffer, engine } = zlib.inflateSync(input, options) as unknown as {
      buffer: Uint8Array;
      engine: { bytesWritten: number };
    };
    // A small result is a view of a pool that Node shares among buffers, so it is copied.
    const isShared = buffer.buffer.byteLength > size + 1;
    const bytes = isShared ? new Uint8Array(buffer) : new Uint8Array(buffer.buffer, 0, buffer.length);
    return { bytes, used: engine.bytesWritten };
  } catch {
    return undefined;
  }
}

/** Returns the content of an object that git stores in a file of its own. */
export function inflateLoose(file: Uint8Array): Uint8Array {
  const object = nodeZlib()?.inflateSync(file) ?? inflateAll(file);
  return new Uint8Array(object.subarray(object.indexOf(0) + 1));
}

export function applyDelta(base: Uint8Array, delta: Uint8Array): Uint8Array {
  let at = 0;
  const size = (): number => {
    let value = 0;
    for (let scale = 1; ; scale *= 128) {
      value += (delta[at] & 127) * scale;
      if (!(delta[at++] & 128)) return value;
    }
  };
  /** Reads a little-endian number. The bits of `present` say which of its bytes are stored; the others are zero. */
  const sparse = (present: number, width: number): number => {
    let value = 0;
    for (let i = 0; i < width; i++) if (present & (1 << i)) value += delta[at++] * 256 ** i;
    return value;
  };

  if (size() !== base.length) throw new Error('a delta does not fit its base');
  const length = checkedSize(size());
  const pieces: Uint8Array[] = [];
  let written = 0;
  while (at < delta.length) {
    const command = delta[at++];
    let piece = delta.subarray(at, at + command);
    if (command & 128) {
      const from = sparse(command, 4);
      piece = base.subarray(from, from + (sparse(command >> 4, 3) || 0x10000));
    } else at += command;
    if (piece.length === 0) throw new Error('a delta is damaged');
    pieces.push(piece);
    written += piece.length;
  }
  if (written !== length) throw new Error('a delta is cut short');
  return joinBytes(pieces);
}

export function parseTree(bytes: Uint8Array): GitTreeEntry[] {
  const entries: GitTreeEntry[] = [];
  for (let at = 0; at < bytes.length; ) {
    const [space, end] = [bytes.indexOf(32, at), bytes.indexOf(0, at)];
    if (space < 0 || end < space) throw new Error('a tree is damaged');
    const [mode, name] = [decoder.decode(bytes.subarray(at, space)), decoder.decode(bytes.subarray(space + 1, end))];
    entries.push({ name, kind: kindOfMode(mode), mode, id: bytesToHex(bytes.subarray(end + 1, end + 21)) });
    at = end + 21;
  }
  return entries;
}

/** Splits a message as git's `%s` and `%b` do: the subject is the first paragraph, joined into one line. */
export function splitMessage(message: string): { subject: string; body: string } {
  const text = message.trim();
  const end = text.search(/\n[ \t\r]*\n|$/);
  return {
    subject: text
      .slice(0, end)
      .replace(/[ \t\r]*\n/g, ' ')
      .trimEnd(),
    body: text.slice(end).replace(/^\s*\n/, ''),
  };
}

export function parseLogEntry(id: string, bytes: Uint8Array): LogEntry & { tree: string } {
  const text = decoder.decode(bytes);
  const header = text.slice(0, text.indexOf('\n\n') >>> 0);
  const [, author = '', email = '', authorTime = 0] = /^author (.*?) ?<(.*?)> ?(\d*)/m.exec(header) ?? [];
  return {
    id,
    tree: header.slice(5, 45),
    parents: [...header.matchAll(/^parent (\w+)$/gm)].map(([, parent]) => parent),
    ...splitMessage(text.slice(header.length)),
    author,
    email,
    time: Number(/^committer .*> (\d+)/m.exec(header)?.[1] ?? 0),
    authorTime: Number(authorTime),
  };
}

/** Keeps only the fields that a commit count needs, because the result is stored. */
export function parseCommit(id: string, bytes: Uint8Array): Commit & { tree: string } {
  const { tree, parents, subject, author, time } = parseLogEntry(id, bytes);
  return { id, tree, parents, subject, author, time };
}
