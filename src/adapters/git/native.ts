/** Node's own zlib and SHA-1 are several times quicker than what a browser can use; docs/git.md has the figures. */
import { sha1 } from '@noble/hashes/legacy.js';
import { joinBytes } from '../../core/collections';
import { objectIdOf } from '../../core/object-id';

const MOST_HELD_BYTES = 16 * 2 ** 20;

/** Returns undefined in a browser. Unlike an import, this lookup is invisible to the bundler. */
export const nodeZlib = (): typeof import('node:zlib') | undefined =>
  globalThis.process?.getBuiltinModule?.('node:zlib');

const nodeSha1 = (): import('node:crypto').Hash | undefined =>
  globalThis.process?.getBuiltinModule?.('node:crypto')?.createHash('sha1');

interface RunningHash {
  update(piece: Uint8Array): unknown;
  digest(): Promise<Uint8Array> | Uint8Array;
}

/** Web Crypto is quicker than JavaScript but cannot hash piece by piece, so it gets only data that is small enough to hold. */
class BrowserSha1 implements RunningHash {
  readonly #hash = sha1.create();
  readonly #held: Uint8Array[] = [];
  #bytes = 0;

  update(piece: Uint8Array): void {
    this.#bytes += piece.length;
    this.#held.push(piece);
    if (this.#bytes > MOST_HELD_BYTES) for (const held of this.#held.splice(0)) this.#hash.update(held);
  }

  async digest(): Promise<Uint8Array> {
    if (this.#bytes > MOST_HELD_BYTES) return this.#hash.digest();
    return new Uint8Array(await crypto.subtle.digest('SHA-1', joinBytes(this.#held)));
  }
}

export const runningSha1 = (): RunningHash => nodeSha1() ?? new BrowserSha1();

export async function hashObject(type: string, bytes: Uint8Array): Promise<string> {
  return nodeSha1()?.update(`${type} ${bytes.length}\0`).update(bytes).digest('hex') ?? objectIdOf(type, bytes);
}
