import { unzlibSync } from 'fflate';
import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import type { Folder } from '../folder/folder';
import type { GitObject } from './pack-format';
import { offsetIn } from './pack-index';
import { firstIn, paged, SlicedPack } from './pack-slices';
import { RawObjects } from './raw-objects';

const OBJECTS = '.git/objects';

export function historyUnavailable(cause: string): TidemarkError {
  return new TidemarkError('history-unavailable', `The folder's git history cannot be read: ${cause}.`);
}

/** The objects in a folder's .git, loose or packed. */
export class LocalObjects extends RawObjects {
  readonly #folder: Folder;
  #packs = new Map<string, SlicedPack>();

  constructor(folder: Folder) {
    super();
    this.#folder = folder;
  }

  protected async read<T>(id: string, parse: (bytes: Uint8Array) => T): Promise<T> {
    try {
      // Git may have repacked since the packs were listed.
      const object =
        (await this.#packed(id).catch(() => undefined)) ?? (await this.#loose(id)) ?? (await this.#packed(id, true));
      if (object) return parse(object.bytes);
    } catch (error) {
      throw hasCode(error, 'no-permission') ? error : historyUnavailable(toFailure(error).message);
    }
    const borrows = await this.#folder.open(`${OBJECTS}/info/alternates`);
    throw historyUnavailable(
      borrows
        ? 'it borrows objects from outside the folder (alternates)'
        : `the object ${id.slice(0, 7)} is no longer in it`,
    );
  }

  async #loose(id: string): Promise<GitObject | undefined> {
    const file = await this.#folder.open(`${OBJECTS}/${id.slice(0, 2)}/${id.slice(2)}`);
    if (!file) return undefined;
    const wrapped = unzlibSync(await file.read());
    return {
      type: new TextDecoder().decode(wrapped.subarray(0, wrapped.indexOf(32))),
      bytes: wrapped.subarray(wrapped.indexOf(0) + 1),
    };
  }

  async #packed(id: string, listAgain = false): Promise<GitObject | undefined> {
    if (listAgain) await this.#listPacks();
    return firstIn(this.#packs.values(), id);
  }

  async #listPacks(): Promise<void> {
    const packs = new Map<string, SlicedPack>();
    for (const { name } of (await this.#folder.list(`${OBJECTS}/pack`)) ?? []) {
      if (!name.endsWith('.idx')) continue;
      const [index, pack] = await Promise.all(
        [name, name.replace(/idx$/, 'pack')].map((file) => this.#folder.open(`${OBJECTS}/pack/${file}`)),
      );
      if (!index || !pack) continue;
      const key = `${name} ${index.modified} ${pack.modified}`;
      packs.set(key, this.#packs.get(key) ?? new SlicedPack(offsetIn.bind(undefined, paged(index)), paged(pack)));
    }
    this.#packs = packs;
  }
}
