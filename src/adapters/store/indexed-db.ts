import { type IDBPDatabase, openDB } from 'idb';
import { TidemarkError } from '../../core/errors';
import type { Store, Write } from '../../engine/ports';
import { TABLES, type TableName, type Tables } from '../../engine/storage/records';

const NAME = 'tidemark';
/** A new version adds a step to `upgrade`, and a fixture of the version before it to the tests. */
const VERSION = 1;

export class IndexedDbStore implements Store {
  readonly #onClosed: () => void;
  #database: Promise<IDBPDatabase> | undefined;

  /** `onClosed` is told when the database is deleted, upgraded or evicted from outside. */
  constructor(onClosed: () => void = () => {}) {
    this.#onClosed = onClosed;
  }

  async get<T extends TableName>(table: T, key: string): Promise<Tables[T] | undefined> {
    return (await this.#open()).get(table, key);
  }

  async getMany<T extends TableName>(table: T, keys: readonly string[]): Promise<(Tables[T] | undefined)[]> {
    if (keys.length === 0) return [];
    const { store } = (await this.#open()).transaction(table);
    return Promise.all(keys.map((key) => store.get(key)));
  }

  async all<T extends TableName>(table: T): Promise<Tables[T][]> {
    return (await this.#open()).getAll(table);
  }

  async keys(table: TableName): Promise<string[]> {
    return (await (await this.#open()).getAllKeys(table)) as string[];
  }

  async write(writes: readonly Write[]): Promise<void> {
    if (writes.length === 0) return;
    const transaction = (await this.#open()).transaction([...new Set(writes.map(({ table }) => table))], 'readwrite');
    const edit = writes.find(({ isEdit }) => isEdit);
    if (edit && (await transaction.objectStore(edit.table).getKey(edit.key)) === undefined) return;
    for (const { table, key, value } of writes) {
      const store = transaction.objectStore(table);
      // The transaction's own failure names the cause; those of its requests only say that it was aborted.
      (value === undefined ? store.delete(key) : store.put(value, key)).catch(() => {});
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
        for (const table of TABLES) database.createObjectStore(table);
      },
      // Never stand in the way of a newer version, or of the user erasing the data.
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
      );
    });
    return this.#database;
  }
}
