import LightningFS from '@isomorphic-git/lightning-fs';
import { deleteDB, type IDBPDatabase, openDB } from 'idb';
import { remembered } from '../../core/collections';
import type { CloneStore } from './clone-files';

const databaseOf = (sourceId: string): string => `tidemark-git-${sourceId}`;

function ifMissing(error: unknown): undefined {
  if ((error as { code?: string }).code !== 'ENOENT') throw error;
  return undefined;
}

/** lightning-fs stores its folder listing under this key, and each file under its inode number. */
const SUPERBLOCK = '!root';

/**
 * A lightning-fs backend with the library's own IndexedDB layout, except that saving the listing never rejects. The
 * library saves before it releases its lock, so on full storage it would keep the lock and block every other tab.
 */
class CloneDatabase {
  /** The error from the last attempt to save the listing, if that failed. */
  saveError: unknown;
  readonly #name: string;
  readonly #table: string;
  #database: Promise<IDBPDatabase> | undefined;

  constructor(name: string) {
    this.#name = name;
    this.#table = `${name}_files`;
  }

  async saveSuperblock(listing: unknown): Promise<void> {
    this.saveError = await this.writeFile(SUPERBLOCK, listing).catch((error: unknown) => error);
  }

  loadSuperblock(): Promise<LightningFS.SuperBlock> {
    return this.readFile(SUPERBLOCK);
  }

  async readFile<Stored = Uint8Array>(key: IDBValidKey): Promise<Stored> {
    return (await this.#open()).get(this.#table, key);
  }

  async writeFile(key: IDBValidKey, data: unknown): Promise<void> {
    await (await this.#open()).put(this.#table, data, key);
  }

  async unlink(key: IDBValidKey): Promise<void> {
    await (await this.#open()).delete(this.#table, key);
  }

  async wipe(): Promise<void> {
    await (await this.#open()).clear(this.#table);
  }

  async close(): Promise<void> {
    const database = this.#database;
    this.#database = undefined;
    (await database?.catch(() => undefined))?.close();
  }

  #open(): Promise<IDBPDatabase> {
    this.#database ??= openDB(this.#name, 1, { upgrade: (database) => database.createObjectStore(this.#table) });
    return this.#database;
  }
}

interface Opened {
  fs: LightningFS.PromisifiedFS;
  db: CloneDatabase;
}

/** Each source has its own file system, since lightning-fs lets only one thread at a time use a file system. */
export function lightningClones(): CloneStore {
  const opened = new Map<string, Opened>();
  return {
    open(sourceId) {
      // The file system is opened lazily: an unused one would never close, and would block its own deletion.
      const clone = (): Opened =>
        remembered(opened, sourceId, () => {
          const db = new CloneDatabase(databaseOf(sourceId));
          return { db, fs: new LightningFS(databaseOf(sourceId), { defer: true, db }).promises };
        });
      return {
        read: (name) => clone().fs.readFile(`/${name}`).catch(ifMissing),
        write: (name, data) => clone().fs.writeFile(`/${name}`, data),
        delete: (name) => clone().fs.unlink(`/${name}`).catch(ifMissing),
        async commit() {
          const { fs, db } = clone();
          await fs.flush();
          if (db.saveError) throw db.saveError;
        },
      };
    },
    async delete(sourceId) {
      opened.delete(sourceId);
      // lightning-fs saves and closes half a second after its last use; deleting sooner would see the database come back.
      await navigator.locks.request(`${databaseOf(sourceId)}_lock`, () => deleteDB(databaseOf(sourceId)));
    },
  };
}
