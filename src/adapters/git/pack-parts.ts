/**
 * A stored pack is split into several files. It is written as it arrives and read through a bounded cache, so it is
 * never held whole, and an update reads only the few parts that it needs.
 */
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import { shared } from '../../core/async';
import { joinBytes } from '../../core/collections';
import { ignoringCodes } from '../../core/errors';
import { type CloneFiles, readJson, writeJson } from './clone-files';
import type { RangeReader } from './pack-slices';

export const PART_BYTES = 2 ** 20;
/** Unused parts expire, since a large build goes on for minutes after it has read the last one. */
const PARTS_CACHED = { max: 64, ttl: 10_000, ttlAutopurge: true, updateAgeOnGet: true };

export interface StoredPack {
  name: string;
  bytes: number;
  /** Version 1 of the clone's state lacks this field, and stores each pack as one file. */
  partBytes?: number;
}

const partName = (pack: string, part: number): string => `${pack}.pack${part ? `.${part}` : ''}`;
const indexName = (pack: string): string => `${pack}.idx`;

function packFiles({ name, bytes, partBytes = bytes }: StoredPack): string[] {
  return [...Array.from({ length: Math.ceil(bytes / partBytes) }, (_, part) => partName(name, part)), indexName(name)];
}

export function partsReader(
  { bytes, partBytes = bytes }: StoredPack,
  partAt: (part: number) => Promise<Uint8Array> | Uint8Array,
): RangeReader {
  return async (start, length) => {
    const end = Math.min(start + length, bytes);
    const pieces: Uint8Array[] = [];
    for (let part = Math.floor(start / partBytes); part * partBytes < end; part++)
      pieces.push((await partAt(part)).subarray(Math.max(0, start - part * partBytes), end - part * partBytes));
    return pieces.length === 1 ? pieces[0] : joinBytes(pieces);
  };
}

/**
 * The files of the packs that one state lists. A pack is noted in a journal before it is written and before the state
 * drops it, so that its files can be found and deleted after a kill. A writer must hold the state's lock.
 */
export class PackFiles {
  readonly #files: CloneFiles;
  readonly #journal: string;
  readonly #parts = new LRUCache<string, Promise<Uint8Array>>(PARTS_CACHED);

  constructor(files: CloneFiles, journal: string) {
    this.#files = files;
    this.#journal = journal;
  }

  readPart(pack: string, part: number): Promise<Uint8Array> {
    const name = partName(pack, part);
    return shared(
      this.#parts,
      name,
      async () => (await this.#files.read(name)) ?? Promise.reject(new Error(`${name} is missing`)),
    );
  }

  reader(pack: StoredPack): RangeReader {
    return partsReader(pack, (part) => this.readPart(pack.name, part));
  }

  readIndex(pack: string): Promise<Uint8Array | undefined> {
    return this.#files.read(indexName(pack));
  }

  async writePart(pack: string, part: number, bytes: Uint8Array): Promise<void> {
    await this.#files.write(partName(pack, part), bytes);
    this.#parts.set(partName(pack, part), Promise.resolve(bytes));
  }

  /** When this resolves, the pack's files are durable, so a saved state may refer to them. */
  async writeIndex(pack: string, index: Uint8Array): Promise<void> {
    await this.#files.write(indexName(pack), index);
    await this.#files.commit();
  }

  /** Notes packs that the state may come not to list. A later note of the same name replaces the earlier one. */
  async note(packs: readonly StoredPack[]): Promise<void> {
    if (packs.length === 0) return;
    const others = (await this.#noted())?.filter(({ name }) => !packs.some((pack) => pack.name === name)) ?? [];
    await writeJson(this.#files, this.#journal, { version: 1, packs: [...others, ...packs] });
    await this.#files.commit();
  }

  /** Deletes the noted packs, except those that the saved state lists. */
  async deleteUnlisted(listed: readonly StoredPack[]): Promise<void> {
    const noted = await this.#noted();
    if (!noted) return;
    const unlisted = noted.filter(({ name }) => !listed.some((pack) => pack.name === name)).flatMap(packFiles);
    for (const name of unlisted) this.#parts.delete(name);
    const deleteAll = async (): Promise<void> => {
      await pMap(unlisted, (name) => this.#files.delete(name), { concurrency: 16 });
      await this.#files.delete(this.#journal);
      await this.#files.commit();
    };
    await deleteAll().catch(ignoringCodes('storage-full'));
  }

  async #noted(): Promise<StoredPack[] | undefined> {
    const journal = await readJson<{ version: 1; packs: StoredPack[] }>(this.#files, this.#journal);
    return journal?.version === 1 ? journal.packs : undefined;
  }
}
