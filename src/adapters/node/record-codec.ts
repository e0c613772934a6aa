/**
 * Encodes a record as a version byte followed by MessagePack. Earlier releases stored `v8.serialize` output, whose
 * format changes with the runtime, so an editor's Electron could write records that the user's Node could not read.
 */
import { deserialize } from 'node:v8';
import { decode, ExtensionCodec, encode } from '@msgpack/msgpack';
import { TidemarkError } from '../../core/errors';

const VERSION = 1;
/** V8's output starts with this byte, and then its own version. */
const V8_MARK = 0xff;

const MAP_TYPE = 0;
/** An array's extension type is its position here plus one, so the order must never change. */
const TYPED_ARRAYS = [Int8Array, Uint16Array, Uint32Array, Float32Array, Float64Array];

const extensionCodec = new ExtensionCodec();
/** A tree node nests three levels for each folder, which can pass the library's limit of 100. */
const OPTIONS = { extensionCodec, ignoreUndefined: true, maxDepth: Number.POSITIVE_INFINITY };

extensionCodec.register({
  type: MAP_TYPE,
  encode: (value) => (value instanceof Map ? encode([...value], OPTIONS) : null),
  decode: (bytes) => new Map(decode(bytes, OPTIONS) as [unknown, unknown][]),
});
TYPED_ARRAYS.forEach((TypedArray, position) => {
  extensionCodec.register({
    type: position + 1,
    encode: (value) =>
      value instanceof TypedArray ? new Uint8Array(value.buffer, value.byteOffset, value.byteLength) : null,
    // The copy is aligned, and does not keep the whole record alive.
    decode: (bytes) => new TypedArray(new Uint8Array(bytes).buffer),
  });
});

export function encodeRecord(record: unknown): Uint8Array {
  return Buffer.concat([Uint8Array.of(VERSION), encode(record, OPTIONS)]);
}

/** `cache` is named in the error for a format that this release does not know. */
export function decodeRecord(bytes: Uint8Array, cache: string): unknown {
  if (bytes[0] === VERSION) return decode(bytes.subarray(1), OPTIONS);
  // V8's version 16 only widens the lengths of buffers to 64 bits. They are varints, so under 4 GiB the bytes are the same.
  if (bytes[0] === V8_MARK && (bytes[1] === 15 || bytes[1] === 16))
    return deserialize(Buffer.concat([Uint8Array.of(V8_MARK, 15), bytes.subarray(2)]));
  const format = bytes[0] === V8_MARK ? `V8’s format ${bytes[1]}` : `format ${bytes[0]}`;
  throw new TidemarkError(
    'storage-unavailable',
    `The cache in ${cache} has a record in ${format}, which this version of Tidemark cannot read. Update Tidemark, or delete that folder to index afresh.`,
  );
}
