import { bytesToHex } from '@noble/hashes/utils.js';
import { joinBytes } from './collections';

export function blobIdOf(bytes: Uint8Array): Promise<string> {
  return objectIdOf('blob', bytes);
}

export async function objectIdOf(type: string, bytes: Uint8Array): Promise<string> {
  const object = joinBytes([new TextEncoder().encode(`${type} ${bytes.length}\0`), bytes]);
  return bytesToHex(new Uint8Array(await crypto.subtle.digest('SHA-1', object)));
}
