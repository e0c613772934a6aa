import { type IDBPDatabase, type IDBPObjectStore, openDB } from 'idb';
import { joinBytes, remembered } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import type { Store, Write } from '../../engine/ports';
import {
  type FileTable,
  isFileTable,
  PAGE_BYTES,
  type Records,
  type RecordTable,
  TABLES,
  type TableName,
} from '../../engine/storage/records';

const NAME = 'tidemark';
/** `upgrade` only adds tables; the engine's migration converts the records. A new version also needs a test fixture. */
const VERSION = 2;

/**
 * A file's length is stored under its key, and its pages under `[key, number]`. Reading a page takes a fifth of the
 * time of reading a slice of a Blob.
 */
const pagesOf = (key: string, first = 0, last = Number.POSITIVE_INFINITY): IDBKeyRange =>
  IDBKeyRange.bound([key, first], [key, last]);

export class IndexedDbStore implements Store {
  readonly #onClosed: () => void;
  /** Reads that start in the same tick share a transaction, because opening one costs more than a read. */
  readonly #reading = new Map<FileTable, IDBPObjectStore<unknown, [FileTable], FileTable>>();
  #database: Promise<IDBPDatabase> | undefined;

  /** `onClosed` is called when another tab or the browser deletes, upgrades or evicts the database. */
  constructor(onClosed: () => void = () => {}) {
    this.#onClosed = onClosed;
  }

  async get<T extends RecordTable>(table: T, key: string): Promise<Records[T] | undefined> {
    return (await this.#open()).get(table, key);
  }

  async getMany<T extends RecordTable>(table: T, keys: readonly string[]): Promise<(Records[T] | undefined)[]> {
    if (keys.length === 0) return [];
    const { store } = (await this.#open()).transaction(table);
    return Promise.all(keys.map((key) => store.get(key)));
  }

  async all<T extends RecordTable>(table: T): Promise<Records[T][]> {
    return (await this.#open()).getAll(table);
  }

  async keys(table: TableName): Promise<string[]> {
    // Arrays sort after strings, so this leaves out pages.
    return (await (await this.#open()).getAllKeys(table, IDBKeyRange.upperBound([], true))) as string[];
  }

  async read(table: FileTable, key: string, offset: number, length: number): Promise<Uint8Array | undefined> {
    const database = await this.#open();
    const store = remembered(this.#reading, table, () => {
      queueMicrotask(() => this.#reading.delete(table));
      return database.transaction(table).store;
    });
    const size = PAGE_BYTES[table];
    const first = Math.floor(offset / size);
    const last = Math.max(first, Math.ceil((offset + length) / size) - 1);
    const pages: (Uint8Array | undefined)[] =
      first === last ? [await store.get([key, first])] : await store.getAll(pagesOf(key, first, last));
    if (!pages[0]) return undefined;
    const bytes = pages.length === 1 ? pages[0] : joinBytes(pages as Uint8Array[]);
    return bytes.subarray(offset - first * size, offset - first * size + length);
  }

  async write(writes: readonly Write[]): Promise<void> {
    if (writes.length === 0) return;
    const transaction = (await this.#open()).transaction([...new Set(writes.map(({ table }) => table))], 'readwrite');
    const edit = writes.find(({ isEdit }) => isEdit);
    if (edit && (await transaction.objectStore(edit.table).getKey(edit.key)) === undefined) return;
    for (const { table, key, value } of writes) {
      const store = transaction.objectStore(table);
      const requests: Promise<unknown>[] = [];
      if (value === undefined)
        requests.push(store.delete(key), ...(isFileTable(table) ? [store.delete(pagesOf(key))] : []));
      else if (!isFileTable(table)) requests.push(store.put(value, key));
      else {
        const [file, size] = [value as Uint8Array, PAGE_BYTES[table]];
        for (let at = 0; at <= file.length; at += size)
          requests.push(store.put(file.slice(at, at + size), [key, at / size]));
        requests.push(store.put(file.length, key));
      }
      // The transaction's own failure names the cause; those of its requests only say that it was aborted.
      for (const request of requests) request.catch(() => {});
    }
    await transaction.done;
  }

  #open(): Promise<IDBPDatabase> {
    const forget = (): void => {
      this.#database = undefined;
      this.#onClosed();
    };
    this.#database ??= openDB(NAME, VERSION, {
      upgrade(database) {
        for (const table of TABLES) if (!database.objectStoreNames.contains(table)) database.createObjectStore(table);
      },
      // Closing lets a newer version upgrade the database, or the user erase it.
      blocking(_current, _wanted, event) {
        (event.target as IDBDatabase).close();
        forget();
      },
      terminated: forget,
    }).catch((error: Error) => {
      this.#database = undefined;
      throw new TidemarkError(
        'storage-unavailable',
        error.name === 'VersionError'
          ? 'A newer version of Tidemark has stored its data here. Reload the page to use that version.'
          : `The browser's storage cannot be opened (${error.message}). Allow this site to store data, then reload.`,
        { cause: error },
      );
    });
    return this.#database;
  }
}
