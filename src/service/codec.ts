/** Encodes messages as MessagePack. Blobs are sent after the body, and an `AbortSignal` as a placeholder. */
import { decode, ExtensionCodec, encode } from '@msgpack/msgpack';

const [BLOB, SIGNAL] = [1, 2];

type SentBlob = [bytes: Uint8Array<ArrayBuffer>, name: string, lastModified: number];

/** Returns a promise only if there are blobs to read, so that other messages keep their order. */
export function encodeMessage(message: object): Uint8Array | Promise<Uint8Array> {
  const blobs: (Blob & Partial<File>)[] = [];
  const extensionCodec = new ExtensionCodec();
  extensionCodec.register({
    type: BLOB,
    encode: (value) => (value instanceof Blob ? encode(blobs.push(value) - 1) : null),
    decode: () => undefined,
  });
  extensionCodec.register({
    type: SIGNAL,
    encode: (value) => (value instanceof AbortSignal ? new Uint8Array(1) : null),
    decode: () => undefined,
  });
  const body = encode(message, { extensionCodec, ignoreUndefined: true });
  if (blobs.length === 0) return encode([body]);
  const read = blobs.map(
    async (blob): Promise<SentBlob> => [
      new Uint8Array(await blob.arrayBuffer()),
      blob.name ?? '',
      blob.lastModified ?? 0,
    ],
  );
  return Promise.all(read).then((sent) => encode([body, ...sent]));
}

/** `signal` replaces any `AbortSignal` that the sender put in the message. */
export function decodeMessage(bytes: Uint8Array, signal?: AbortSignal): unknown {
  const [body, ...blobs] = decode(bytes) as [Uint8Array, ...SentBlob[]];
  const extensionCodec = new ExtensionCodec();
  extensionCodec.register({
    type: BLOB,
    encode: () => null,
    decode(data) {
      const [content, name, lastModified] = blobs[decode(data) as number];
      return new File([content], name, { lastModified });
    },
  });
  extensionCodec.register({ type: SIGNAL, encode: () => null, decode: () => signal });
  return decode(body, { extensionCodec });
}
