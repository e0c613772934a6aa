/** Packs in memory. isomorphic-git indexes them; reading through it takes three times as long as slicing them. */

import { indexPack, type PromiseFsClient } from 'isomorphic-git';
import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import { firstIn, SlicedPack, type Slicer } from './pack-slices';
import { RawObjects } from './raw-objects';

const GITDIR = '/git';
const PACKS = `${GITDIR}/objects/pack`;
/** Shared, because loose objects are looked for on every read and an Error is costly to make. */
const NO_SUCH_FILE = Object.assign(new Error('No such file'), { code: 'ENOENT' });
const FOLDER = { isDirectory: () => true, isFile: () => false };

export class Packs extends RawObjects {
  readonly #files = new Map<string, Uint8Array>();
  readonly #readers: SlicedPack[] = [];
  readonly #repository: { fs: PromiseFsClient; gitdir: string; cache: object };

  constructor() {
    super();
    const refuse = async (): Promise<never> => Promise.reject(NO_SUCH_FILE);
    const promises = {
      readFile: async (path?: string) => this.#files.get(path ?? '') ?? refuse(),
      writeFile: async (path: string, data: Uint8Array) => void this.#files.set(path, data),
      readdir: async () => [...this.#files.keys()].map((path) => path.slice(PACKS.length + 1)),
      stat: async () => FOLDER,
      ...{ lstat: refuse, mkdir: refuse, rmdir: refuse, unlink: refuse, readlink: refuse, symlink: refuse },
    };
    this.#repository = { fs: { promises }, gitdir: GITDIR, cache: {} };
  }

  /** Names must sort from old to new: a thin pack's bases are found only if older packs are searched first. */
  include(name: string, pack: Uint8Array, index: Uint8Array): void {
    this.#files.set(`${PACKS}/${name}.pack`, pack).set(`${PACKS}/${name}.idx`, index);
    const slicer =
      (bytes: Uint8Array): Slicer =>
      (start, length) =>
        bytes.subarray(start, start + length);
    const older = [...this.#readers];
    this.#readers.push(new SlicedPack(slicer(index), slicer(pack), (id) => firstIn(older, id)));
  }

  async add(
    name: string,
    pack: Uint8Array,
    onProgress?: (done: number, total: number) => void,
  ): Promise<{ index: Uint8Array; ids: string[] }> {
    this.#files.set(`${PACKS}/${name}.pack`, pack);
    const { oids } = await indexPack({
      ...this.#repository,
      dir: PACKS,
      filepath: `${name}.pack`,
      onProgress: ({ phase, loaded, total }) =>
        phase === 'Receiving objects' ? onProgress?.(loaded, total) : undefined,
    }).catch(asDamage);
    const index = this.#files.get(`${PACKS}/${name}.idx`) as Uint8Array;
    this.include(name, pack, index);
    return { index, ids: oids };
  }

  protected read<T>(id: string, parse: (bytes: Uint8Array) => T): Promise<T> {
    return firstIn(this.#readers, id)
      .then((object) => (object ? parse(object.bytes) : Promise.reject(new Error(`the object ${id} is missing`))))
      .catch(asDamage);
  }
}

function asDamage(error: unknown): never {
  if (hasCode(error, 'cancelled')) throw error;
  throw new TidemarkError('bad-pack', `The download is damaged or incomplete: ${toFailure(error).message}. Try again.`);
}
