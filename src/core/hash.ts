import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';

/** Names a stored record by its content: the first 160 bits of SHA-256. */
export function contentId(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text))).slice(0, 40);
}

/** A fast, non-cryptographic hash. Its 53 bits fit a Float64Array, and it is cheap enough for every chunk. */
export function quickHash(text: string): number {
  let low = 0x811c9dc5;
  let high = text.length;
  for (let i = 0; i < text.length; i++) {
    low = Math.imul(low ^ text.charCodeAt(i), 0x01000193);
    high = Math.imul(high ^ low, 0x2c1b3c6d);
    high ^= high >>> 15;
  }
  return (high >>> 11) * 2 ** 32 + (low >>> 0);
}
