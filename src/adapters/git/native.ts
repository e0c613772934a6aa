/** Node's own zlib and SHA-1 are several times quicker than what a browser can use; docs/git.md has the figures. */
import { sha1 } from '@noble/hashes/legacy.js';
import { objectIdOf } from '../../core/object-id';

/** Returns undefined in a browser. Unlike an import, this lookup is invisible to the bundler. */
export const nodeZlib = (): typeof import('node:zlib') | undefined =>
  globalThis.process?.getBuiltinModule?.('node:zlib');

const nodeSha1 = (): import('node:crypto').Hash | undefined =>
  globalThis.process?.getBuiltinModule?.('node:crypto')?.createHash('sha1');

/** Hashes data that arrives in pieces, which Web Crypto cannot do. */
export function runningSha1(): { update(bytes: Uint8Array): unknown; digest(): Uint8Array } {
  return nodeSha1() ?? sha1.create();
}

export async function hashObject(type: string, bytes: Uint8Array): Promise<string> {
  return nodeSha1()?.update(`${type} ${bytes.length}\0`).update(bytes).digest('hex') ?? objectIdOf(type, bytes);
}
