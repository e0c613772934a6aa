/** A stored pack is split into several files, so that an update reads only the few parts that it needs. */
import pMap from 'p-map';
import { shared } from '../../core/async';
import { joinBytes } from '../../core/collections';
import type { CloneFiles } from './clone-files';
import { writeIndex } from './pack-index';
import type { RangeReader } from './pack-slices';

const PART_BYTES = 2 ** 20;

export interface StoredPack {
  name: string;
  bytes: number;
  /** Version 1 of the clone's state lacks this field, and stores each pack as one file. */
  partBytes?: number;
}

function partNames({ name, bytes, partBytes = bytes }: StoredPack): string[] {
  return Array.from({ length: Math.ceil(bytes / partBytes) }, (_, part) => `${name}.pack${part ? `.${part}` : ''}`);
}

export function packFiles(pack: StoredPack): string[] {
  return [...partNames(pack), `${pack.name}.idx`];
}

/** When this resolves, the files are durable, so a saved state may refer to them. */
export async function storePack(
  files: CloneFiles,
  name: string,
  pack: Uint8Array,
  offsets: ReadonlyMap<string, number>,
): Promise<StoredPack> {
  const stored = { name, bytes: pack.length, partBytes: PART_BYTES };
  const writePart = (file: string, part: number): Promise<void> =>
    files.write(file, pack.slice(part * PART_BYTES, (part + 1) * PART_BYTES));
  await Promise.all([
    pMap(partNames(stored), writePart, { concurrency: 8 }),
    files.write(`${name}.idx`, writeIndex(offsets)),
  ]);
  await files.commit();
  return stored;
}

/** A part that has been read stays in memory for as long as the slicer does. */
export function partsReader(files: CloneFiles, pack: StoredPack): RangeReader {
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
