import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import type { RepoPath } from '../../core/paths';
import type { Folder } from '../folder/folder';
import { readGitText, resolveGitPath } from './git-dir';
import { inflateLoose } from './pack-format';
import { idsStartingIn, offsetIn } from './pack-index';
import { firstIn, paged, type RangeReader, SlicedPack } from './pack-slices';
import type { PackedFile } from './packed-file';
import { RawObjects } from './raw-objects';

export function historyUnavailable(cause: string): TidemarkError {
  return new TidemarkError('history-unavailable', `The folder's git history cannot be read: ${cause}.`);
}

/** The objects of a repository on disk, loose or packed, and those that it borrows through alternates. */
export class LocalObjects extends RawObjects {
  readonly path: RepoPath;
  /** An alternate object store is in a place that this platform cannot read. */
  borrowsOutOfReach = false;
  readonly #folder: Folder;
  #stores: RepoPath[];
  #packs = new Map<string, { index: RangeReader; reader: SlicedPack }>();
  #readers: SlicedPack[] = [];

  constructor(folder: Folder, path: RepoPath) {
    super();
    this.#folder = folder;
    this.path = path;
    this.#stores = [path];
  }

  async findAlternates(): Promise<void> {
    const stores = new Set<RepoPath | undefined>([this.path]);
    for (const store of stores) {
      if (store === undefined) continue;
      for (const line of (await readGitText(this.#folder, `${store}/info/alternates`))?.match(/^[^#\n].*/gm) ?? [])
        stores.add(resolveGitPath(this.#folder, store, line));
    }
    this.borrowsOutOfReach = stores.has(undefined);
    this.#stores = [...stores].filter((store) => store !== undefined);
  }

  async idsStarting(start: string): Promise<string[]> {
    await this.#listPacks();
    const ids = await Promise.all([...this.#packs.values()].map(({ index }) => idsStartingIn(index, start)));
    for (const store of this.#stores) {
      const loose = (await this.#folder.list(`${store}/${start.slice(0, 2)}`)) ?? [];
      ids.push(loose.map(({ name }) => start.slice(0, 2) + name).filter((id) => id.startsWith(start)));
    }
    return ids.flat();
  }

  addressOf(id: string): Promise<PackedFile> {
    return this.#find<PackedFile, PackedFile>(
      id,
      (pack) => pack.addressOf(id),
      (loose) => ({ kind: 'packed', loose: new Uint8Array(loose) }),
      (address) => address,
    );
  }

  protected read<T>(id: string, parse: (bytes: Uint8Array) => T): Promise<T> {
    return this.#find(id, async (pack) => (await pack.read(id))?.bytes, inflateLoose, parse);
  }

  async #find<Found, T>(
    id: string,
    inPack: (pack: SlicedPack) => Promise<Found | undefined>,
    fromLoose: (file: Uint8Array) => Found,
    use: (found: Found) => T,
  ): Promise<T> {
    try {
      const packed = (): Promise<Found | undefined> => firstIn(this.#readers, inPack);
      const found =
        (await packed().catch(() => undefined)) ??
        (await this.#loose(id).then((file) => file && fromLoose(file))) ??
        // Git may have repacked since the packs were listed.
        (await this.#listPacks().then(packed));
      if (found) return use(found);
    } catch (error) {
      throw hasCode(error, 'no-permission') ? error : historyUnavailable(toFailure(error).message);
    }
    throw historyUnavailable(`the object ${id.slice(0, 7)} is no longer in it`);
  }

  async #loose(id: string): Promise<Uint8Array | undefined> {
    for (const store of this.#stores) {
      const file = await this.#folder.open(`${store}/${id.slice(0, 2)}/${id.slice(2)}`);
      if (file) return file.read();
    }
    return undefined;
  }

  async #listPacks(): Promise<void> {
    const packs = new Map<string, { index: RangeReader; reader: SlicedPack }>();
    for (const store of this.#stores) {
      for (const { name } of (await this.#folder.list(`${store}/pack`)) ?? []) {
        if (!name.endsWith('.idx')) continue;
        const [index, pack] = await Promise.all(
          [name, name.replace(/idx$/, 'pack')].map((file) => this.#folder.open(`${store}/pack/${file}`)),
        );
        if (!index || !pack) continue;
        const key = `${name} ${index.modified} ${pack.modified}`;
        const ids = paged(index);
        packs.set(
          key,
          this.#packs.get(key) ?? {
            index: ids,
            reader: new SlicedPack({ offsetOf: (id) => offsetIn(ids, id) }, paged(pack)),
          },
        );
      }
    }
    this.#packs = packs;
    this.#readers = [...packs.values()].map(({ reader }) => reader);
  }
}
