/** A file as git stores it. Copying its compressed entries is cheap, so the thread that needs the file inflates it. */
import { TidemarkError, toFailure } from '../../core/errors';
import { applyDelta, inflate, inflateLoose } from './pack-format';

export interface PackedEntry {
  /** The length once it is inflated. */
  size: number;
  /** It owns its buffer, because a structured clone of a view copies the whole buffer. */
  deflated: Uint8Array;
}

/** A whole object, followed by the deltas to apply to it in turn. */
export type DeltaChain = PackedEntry[];

/** `loose` is the whole file of an object that a checkout has not packed yet. */
export type PackedFile = { kind: 'packed' } & ({ chain: DeltaChain } | { loose: Uint8Array });

export const inflateEntry = ({ deflated, size }: PackedEntry): Uint8Array => inflate(deflated, size).bytes;

export function applyChain([whole, ...deltas]: DeltaChain): Uint8Array {
  return deltas.reduce((base, delta) => applyDelta(base, inflateEntry(delta)), inflateEntry(whole));
}

export async function readPackedFile(file: PackedFile): Promise<Uint8Array> {
  try {
    return 'chain' in file ? applyChain(file.chain) : inflateLoose(file.loose);
  } catch (error) {
    throw new TidemarkError('bad-pack', `Git's copy of a file cannot be read: ${toFailure(error).message}.`, {
      cause: error,
    });
  }
}
