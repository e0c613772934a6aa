/** Records as bytes in SQLite. The caller sees to it that one process at a time opens it. */
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import sqlite, { type Database, type Statement } from 'node-sqlite3-wasm';
import { TidemarkError } from '../../core/errors';
import { cannotWrite } from './sealed-file';

const VERSION = 1;
const SET_UP = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA wal_autocheckpoint = 250;
  PRAGMA journal_size_limit = 2000000;
  PRAGMA secure_delete = FAST;`;
const CREATE = `
  BEGIN;
  CREATE TABLE records (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key));
  PRAGMA user_version = ${VERSION};
  COMMIT;`;

/** Without a value, it deletes. */
export interface Row {
  table: string;
  key: string;
  value: Uint8Array | undefined;
}

const isCorrupt = (error: unknown): boolean => /malformed|not a database|no such table/.test((error as Error).message);

export class RecordDatabase {
  readonly #path: string;
  readonly #onLoss: () => void;
  readonly #statements = new Map<string, Statement>();
  #database: Database | undefined;

  /** `onLoss`: it was damaged, and has been begun afresh. */
  constructor(path: string, onLoss: () => void) {
    this.#path = path;
    this.#onLoss = onLoss;
  }

  get(table: string, key: string): Uint8Array | undefined {
    const [row] = this.#using(() => this.#run('SELECT value FROM records WHERE kind = ? AND key = ?', table, key));
    return row?.value as Uint8Array | undefined;
  }

  keys(table: string): string[] {
    return this.#using(() => this.#run('SELECT key FROM records WHERE kind = ?', table)).map(({ key }) => String(key));
  }

  /** All or none. */
  write(rows: readonly Row[]): void {
    this.#using((database) => {
      try {
        database.exec('BEGIN');
        for (const { table, key, value } of rows) {
          if (value) this.#run('INSERT OR REPLACE INTO records VALUES (?, ?, ?)', table, key, value);
          else this.#run('DELETE FROM records WHERE kind = ? AND key = ?', table, key);
        }
        database.exec('COMMIT');
      } finally {
        if (database.inTransaction) database.exec('ROLLBACK');
      }
    });
  }

  /**
   * Leaves it quick to open. It is not closed: that would delete the library's lock, a folder, whose block the next
   * opening needs even on a full disk.
   */
  checkpoint(): void {
    try {
      this.#database?.exec('PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // The log stays, and is read at the next opening.
    }
  }

  #run(sql: string, ...values: (string | Uint8Array)[]): Record<string, unknown>[] {
    const statement = this.#statements.get(sql) ?? (this.#database as Database).prepare(sql);
    // One that has failed cannot be used again.
    this.#statements.delete(sql);
    const rows = statement.all(values);
    this.#statements.set(sql, statement);
    return rows;
  }

  #using<T>(use: (database: Database) => T, isAfresh = false): T {
    try {
      this.#database ??= this.#open();
      return use(this.#database);
    } catch (error) {
      if (error instanceof TidemarkError) throw error;
      if (isAfresh || !isCorrupt(error)) throw cannotWrite(dirname(this.#path), error);
      this.#database = undefined;
      this.#statements.clear();
      for (const suffix of ['', '-wal']) rmSync(this.#path + suffix, { force: true });
      this.#onLoss();
      return this.#using(use, true);
    }
  }

  #open(): Database {
    rmSync(`${this.#path}.lock`, { recursive: true, force: true });
    const database = new sqlite.Database(this.#path);
    database.exec('PRAGMA locking_mode = EXCLUSIVE');
    const version = Number(database.get('PRAGMA user_version')?.user_version);
    if (version > VERSION)
      throw new TidemarkError(
        'storage-unavailable',
        `A newer version of Tidemark has stored its data in ${this.#path}.`,
      );
    database.exec(version === VERSION ? SET_UP : `PRAGMA auto_vacuum = INCREMENTAL; ${SET_UP} ${CREATE}`);
    return database;
  }
}
