/** A stored pack is several files, so that an update reads only the few parts that it needs. */
import { shared } from '../../core/async';
import { joinBytes } from '../../core/collections';
import type { CloneFiles } from './clone';
import type { Slicer } from './pack-slices';

export const PART_BYTES = 2 ** 20;

export interface StoredPack {
  name: string;
  bytes: number;
  /** Version 1 has none: each pack is one file. */
  partBytes?: number;
}

export function partNames({ name, bytes, partBytes = bytes }: StoredPack): string[] {
  return Array.from({ length: Math.ceil(bytes / partBytes) }, (_, part) => `${name}.pack${part ? `.${part}` : ''}`);
}

/** A part that has been read stays in memory for as long as the slicer does. */
export function partSlicer(files: CloneFiles, pack: StoredPack): Slicer {
  const { bytes, partBytes = bytes } = pack;
  const names = partNames(pack);
  const loaded = new Map<string, Promise<Uint8Array>>();
  const load = async (name: string): Promise<Uint8Array> =>
    (await files.read(name)) ?? Promise.reject(new Error(`${name} is missing`));
  return async (start, length) => {
    const end = Math.min(start + length, bytes);
    const pieces: Uint8Array[] = [];
    for (let part = Math.floor(start / partBytes); part * partBytes < end; part++) {
      const whole = await shared(loaded, names[part], () => load(names[part]));
      pieces.push(whole.subarray(Math.max(0, start - part * partBytes), end - part * partBytes));
    }
    return pieces.length === 1 ? pieces[0] : joinBytes(pieces);
  };
}
