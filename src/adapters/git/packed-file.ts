/** A file as a pack stores it. Copying its compressed entries is cheap, so the thread that needs the file inflates it. */
import { throwBadPack } from './bad-pack';
import { applyDelta, inflate } from './pack-format';

export interface PackedEntry {
  /** The length once it is inflated. */
  size: number;
  /** It owns its buffer, because a structured clone of a view copies the whole buffer. */
  deflated: Uint8Array;
}

/** A whole object, followed by the deltas to apply to it in turn. */
export type DeltaChain = PackedEntry[];

export interface PackedFile {
  kind: 'packed';
  chain: DeltaChain;
}

export const inflateEntry = ({ deflated, size }: PackedEntry): Uint8Array => inflate(deflated, size).bytes;

export function applyChain([whole, ...deltas]: DeltaChain): Uint8Array {
  return deltas.reduce((base, delta) => applyDelta(base, inflateEntry(delta)), inflateEntry(whole));
}

export async function readPackedFile({ chain }: PackedFile): Promise<Uint8Array> {
  try {
    return applyChain(chain);
  } catch (error) {
    throwBadPack(error);
  }
}
