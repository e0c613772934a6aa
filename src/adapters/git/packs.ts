/** Packs in memory, indexed and read by isomorphic-git. Reading through lightning-fs would cost two look-ups an object. */
import { type CommitObject, indexPack, type PromiseFsClient, readObject, type TreeObject } from 'isomorphic-git';
import type { Commit } from '../../core/freshness/distance';
import { type GitObjects, type GitTreeEntry, kindOfMode } from './objects';

const GITDIR = '/git';
const PACKS = `${GITDIR}/objects/pack`;
/** Shared, because loose objects are looked for on every read and an Error is costly to make. */
const NO_SUCH_FILE = Object.assign(new Error('No such file'), { code: 'ENOENT' });
const FOLDER = { isDirectory: () => true, isFile: () => false };

export class Packs implements GitObjects {
  readonly #files = new Map<string, Uint8Array>();
  readonly #repository: { fs: PromiseFsClient; gitdir: string; cache: object };

  constructor() {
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
    });
    return { index: this.#files.get(`${PACKS}/${name}.idx`) as Uint8Array, ids: oids };
  }

  async commit(id: string): Promise<Commit & { tree: string }> {
    const { type, object } = await readObject({ ...this.#repository, oid: id });
    if (type !== 'commit') throw new Error(`${id} is not a commit.`);
    const { tree, parent, message, author, committer } = object as CommitObject;
    return {
      id,
      tree,
      parents: parent,
      subject: message.split('\n', 1)[0],
      author: author.name,
      time: committer.timestamp,
    };
  }

  async tree(id: string): Promise<GitTreeEntry[]> {
    const { object } = await readObject({ ...this.#repository, oid: id });
    return (object as TreeObject).map(({ mode, path, oid }) => ({ name: path, kind: kindOfMode(mode), id: oid }));
  }

  async blob(id: string): Promise<Uint8Array> {
    return (await readObject({ ...this.#repository, oid: id, format: 'content' })).object as Uint8Array;
  }
}
