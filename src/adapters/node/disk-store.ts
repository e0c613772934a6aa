/** The store for the process that owns the cache. Records are in one SQLite database, and file tables in folders. */
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { remembered } from '../../core/collections';
import { hasCode, TidemarkError } from '../../core/errors';
import type { Store, Write } from '../../engine/ports';
import {
  type FileTable,
  isFileTable,
  PAGE_BYTES,
  type Records,
  type RecordTable,
  type TableName,
} from '../../engine/storage/records';
import { UnsavedStatus } from '../../engine/storage/unsaved';
import { CLONES, diskFiles } from './disk-files';
import { decodeRecord, encodeRecord } from './record-codec';
import { RecordDatabase, type Row } from './record-database';
import { isDraft, sealed, storageWriteError, unsealed } from './sealed-file';

interface StoredArchive {
  archive: string;
  bytes: Uint8Array<ArrayBuffer>;
}

interface DiskStoreOptions {
  onDamage(): void;
  isOwner(): boolean;
  /** The store has too many cards to cache their keys in memory. */
  isLarge?: boolean;
}

export class DiskStore implements Store {
  readonly read: Store['read'];
  readonly keysAmong: Store['keysAmong'];
  readonly #isLarge: boolean;
  readonly #folder: string;
  readonly #innerFolders: string[];
  readonly #onDamage: () => void;
  readonly #isOwner: () => boolean;
  readonly #files: Pick<Store, 'write'>;
  readonly #database: RecordDatabase;
  readonly #keys = new Map<string, Set<string>>();
  /** SQLite needs disk space even to delete. These records read as missing, and are deleted with the next write. */
  readonly #pendingDeletions = new Map<string, Row>();
  readonly #status = new UnsavedStatus({
    getMany: (table, keys) => this.#getMany(table, keys),
    all: async (table) => (await this.#getMany(table, await this.keys(table))).filter((one) => one !== undefined),
    write: (writes) => this.#write(writes),
  });

  constructor(folder: string, { onDamage, isOwner, isLarge = false }: DiskStoreOptions) {
    this.#isLarge = isLarge;
    this.keysAmong = isLarge ? async (table, keys) => this.#database.keysAmong(table, keys) : undefined;
    [this.#folder, this.#onDamage, this.#isOwner] = [folder, onDamage, isOwner];
    this.#innerFolders = [CLONES, ...Object.keys(PAGE_BYTES)].map((name) => join(folder, name));
    try {
      for (const inner of this.#innerFolders) {
        if (!existsSync(inner)) mkdirSync(inner);
        for (const draft of readdirSync(inner).filter(isDraft)) rmSync(join(inner, draft), { force: true });
      }
    } catch (error) {
      throw storageWriteError(folder, error);
    }
    const files = diskFiles(folder, onDamage);
    [this.#files, this.read] = [files, files.read];
    this.#database = new RecordDatabase(join(folder, 'records.sqlite'), () => {
      this.#keys.clear();
      onDamage();
    });
  }

  async get<T extends RecordTable>(table: T, key: string): Promise<Records[T] | undefined> {
    return (await this.getMany(table, [key]))[0];
  }

  getMany<T extends RecordTable>(table: T, keys: readonly string[]): Promise<(Records[T] | undefined)[]> {
    return this.#status.getMany(table, keys);
  }

  all<T extends RecordTable>(table: T): Promise<Records[T][]> {
    return this.#status.all(table);
  }

  async keys(table: TableName): Promise<string[]> {
    this.#requireOwner();
    if (isFileTable(table)) return this.#fileKeys(table);
    return this.#skipsKeyCache(table) ? this.#database.keys(table) : [...this.#keysOf(table)];
  }

  write(writes: readonly Write[]): Promise<void> {
    return this.#status.write(writes);
  }

  async #getMany<T extends RecordTable>(table: T, keys: readonly string[]): Promise<(Records[T] | undefined)[]> {
    this.#requireOwner();
    return keys.map((key) => this.#record(table, key) as Records[T] | undefined);
  }

  async #write(writes: readonly Write[]): Promise<void> {
    const [files, records] = [true, false].map((wanted) => writes.filter(({ table }) => isFileTable(table) === wanted));
    const rows = await Promise.all(records.map(rowOf));
    // SQLite is synchronous, so a long series of writes must yield to other clients' calls.
    await yieldToOthers();
    this.#requireOwner();
    // Files are written before the records that refer to them. Callers delete only files that no record refers to.
    await this.#files.write(files);
    if (rows.length + this.#pendingDeletions.size === 0) return;
    try {
      this.#database.write([...this.#pendingDeletions.values(), ...rows]);
      this.#pendingDeletions.clear();
    } catch (error) {
      if (!hasCode(error, 'storage-full') || rows.some(({ value }) => value)) throw error;
      for (const row of rows) this.#pendingDeletions.set(`${row.table} ${row.key}`, row);
    }
    for (const { table, key, value } of rows)
      if (!this.#skipsKeyCache(table)) this.#keysOf(table)[value ? 'add' : 'delete'](key);
  }

  /** This becomes false as soon as something starts to delete the cache's folders. */
  get isInPlace(): boolean {
    return this.#innerFolders.every(existsSync);
  }

  close(): void {
    if (this.#isOwner()) this.#database.checkpoint();
  }

  #requireOwner(): void {
    if (!this.#isOwner())
      throw new TidemarkError('interrupted', 'The cache has been deleted, or another process now owns it.');
  }

  #fileKeys(table: FileTable): string[] {
    return readdirSync(join(this.#folder, table))
      .filter((name) => !isDraft(name))
      .map(decodeURIComponent);
  }

  #skipsKeyCache(table: string): boolean {
    return this.#isLarge && table === 'cards';
  }

  #keysOf(table: string): Set<string> {
    return remembered(this.#keys, table, () => new Set(this.#database.keys(table)));
  }

  #record(table: RecordTable, key: string): unknown {
    const stored = this.#pendingDeletions.has(`${table} ${key}`) ? undefined : this.#database.get(table, key);
    if (!stored) return undefined;
    const bytes = unsealed(stored);
    if (!bytes) {
      this.#pendingDeletions.set(`${table} ${key}`, { table, key, value: undefined });
      if (!this.#skipsKeyCache(table)) this.#keysOf(table).delete(key);
      this.#onDamage();
      return undefined;
    }
    const value = decodeRecord(bytes, this.#folder);
    const { archive, bytes: content } = value as StoredArchive;
    return table === 'locations' && content ? new File([content], archive) : value;
  }
}

async function rowOf({ table, key, value }: Write): Promise<Row> {
  const plain =
    value instanceof File
      ? ({ archive: value.name, bytes: new Uint8Array(await value.arrayBuffer()) } satisfies StoredArchive)
      : value;
  return { table, key, value: plain === undefined ? undefined : sealed(encodeRecord(plain)) };
}
