/** An index file is a header, then gzipped JSON and the arrays that it refers to. docs/storage.md describes it. */
import { joinBytes } from './collections';
import { TidemarkError } from './errors';
import { byteSize } from './wording';

export const MAGIC = 'TIDEMARK';
export const MAX_INDEX_FILE_BYTES = 2 ** 29;
/** Version 1 differs only in what its JSON may hold, so one reader serves both. */
const VERSION = 2;
const MAX_UNPACKED_BYTES = 2 ** 30;
const AT = { version: 8, packed: 12, unpacked: 16, json: 20, checksum: 24, payload: 56 };

export function badIndexFile(why: string): TidemarkError {
  return new TidemarkError('bad-index-file', `This index file cannot be imported: ${why}`);
}

const sha256 = async (bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> =>
  new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));

/** A typed array becomes `[offset, bytes]` in the JSON. */
export async function packIndexFile(content: object): Promise<Blob> {
  const arrays: Uint8Array[] = [];
  let offset = 0;
  const json = new TextEncoder().encode(
    JSON.stringify(content, (_, value) => {
      if (!ArrayBuffer.isView(value)) return value;
      arrays.push(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));
      offset += value.byteLength;
      return [offset - value.byteLength, value.byteLength];
    }),
  );
  const tooLarge = new TidemarkError(
    'too-large',
    `An index file can be ${byteSize(MAX_INDEX_FILE_BYTES)} at most, and ${byteSize(MAX_UNPACKED_BYTES)} unpacked. Export a sub-folder.`,
  );
  if (json.length + offset > MAX_UNPACKED_BYTES) throw tooLarge;
  const packing = new Blob([json, joinBytes(arrays)]).stream().pipeThrough(new CompressionStream('gzip'));
  const payload = new Uint8Array(await new Response(packing).arrayBuffer());
  if (AT.payload + payload.length > MAX_INDEX_FILE_BYTES) throw tooLarge;
  const numbers = new Uint32Array([VERSION, payload.length, json.length + offset, json.length]);
  return new Blob([MAGIC, numbers, joinBytes([await sha256(payload)]), payload], { type: 'application/octet-stream' });
}

export async function unpackIndexFile(
  file: Blob,
): Promise<{ content: unknown; arrays: ArrayBuffer; checksum: Uint8Array }> {
  if (file.size > MAX_INDEX_FILE_BYTES)
    throw new TidemarkError('too-large', `This index file is over the limit of ${byteSize(MAX_INDEX_FILE_BYTES)}.`);
  if ((await file.slice(0, MAGIC.length).text()) !== MAGIC) throw badIndexFile('it is not a Tidemark index file.');
  const header = await file.slice(0, AT.payload).arrayBuffer();
  if (header.byteLength < AT.payload) throw badIndexFile('it is cut short. Download it again.');
  const [version, packed, unpacked, jsonBytes] = new Uint32Array(header, AT.version, 4);
  if (version > VERSION)
    throw new TidemarkError(
      'newer-index-file',
      `This index file has format version ${version}, which is newer than this app. Update Tidemark.`,
    );
  if (unpacked > MAX_UNPACKED_BYTES)
    throw new TidemarkError('too-large', `This index file unpacks past the limit of ${byteSize(MAX_UNPACKED_BYTES)}.`);
  if (file.size < AT.payload + packed) throw badIndexFile('it is cut short. Download it again.');
  const payload = file.slice(AT.payload);
  const checksum = await sha256(new Uint8Array(await payload.arrayBuffer()));
  const corrupt = badIndexFile('it is corrupt, as its checksum or its sizes do not match. Download it again.');
  if (version === 0 || payload.size !== packed || String(checksum) !== String(new Uint8Array(header, AT.checksum)))
    throw corrupt;

  try {
    const parts: Uint8Array[] = [];
    let size = 0;
    const reader = payload.stream().pipeThrough(new DecompressionStream('gzip')).getReader();
    for (let part = await reader.read(); !part.done; part = await reader.read()) {
      size += part.value.length;
      if (size > unpacked) throw corrupt;
      parts.push(part.value);
    }
    if (size !== unpacked) throw corrupt;
    const bytes = joinBytes(parts);
    return {
      content: JSON.parse(new TextDecoder().decode(bytes.subarray(0, jsonBytes))),
      arrays: bytes.buffer.slice(jsonBytes),
      checksum,
    };
  } catch {
    throw corrupt;
  }
}
