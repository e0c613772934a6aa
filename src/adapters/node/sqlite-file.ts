/** A versioned SQLite database. The caller must ensure that only one process opens it at a time. */
import { rmSync } from 'node:fs';
import { dirname } from 'node:path';
import sqlite, { type Database, type Statement } from 'node-sqlite3-wasm';
import { hasCode, TidemarkError } from '../../core/errors';
import { storageWriteError } from './sealed-file';

const SET_UP = `
  PRAGMA journal_mode = WAL;
  PRAGMA synchronous = NORMAL;
  PRAGMA wal_autocheckpoint = 250;
  PRAGMA journal_size_limit = 2000000;
  PRAGMA secure_delete = FAST;`;

export interface Schema {
  version: number;
  /** The SQL that creates the tables. There are no migrations, so every earlier version must have the same tables. */
  create: string;
}

export type Run = (sql: string, ...values: (string | number | Uint8Array)[]) => Record<string, unknown>[];

const isCorrupt = (error: unknown): boolean => /malformed|not a database|no such table/.test((error as Error).message);

export class SqliteFile {
  readonly #path: string;
  readonly #schema: Schema;
  readonly #onLoss: () => void;
  readonly #statements = new Map<string, Statement>();
  #database: Database | undefined;
  /** The version is updated by the first transaction, so that an older database still opens on a full disk. */
  #isEarlierVersion = false;

  /** `onLoss` is called when the database was corrupt and has been replaced by an empty one. */
  constructor(path: string, schema: Schema, onLoss: () => void) {
    this.#path = path;
    this.#schema = schema;
    this.#onLoss = onLoss;
  }

  readonly run: Run = (sql, ...values) => this.#using(() => this.#run(sql, ...values));

  /** `work` is run a second time if the first attempt finds the disk full. */
  transaction(work: (run: Run) => void): void {
    try {
      this.#transaction(work);
    } catch (error) {
      if (!hasCode(error, 'storage-full')) throw error;
      // After a checkpoint, the write-ahead log reuses the disk blocks that it already has.
      this.run('PRAGMA wal_checkpoint(RESTART)');
      this.#transaction(work);
    }
  }

  #transaction(work: (run: Run) => void): void {
    this.#using((database) => {
      try {
        database.exec('BEGIN');
        if (this.#isEarlierVersion) database.exec(`PRAGMA user_version = ${this.#schema.version}`);
        work(this.#run);
        database.exec('COMMIT');
        this.#isEarlierVersion = false;
      } finally {
        if (database.inTransaction) database.exec('ROLLBACK');
      }
    });
  }

  /**
   * Makes the next open fast. It does not close the database: that would delete the library's lock folder, and free a
   * disk block that the next open needs even when the disk is full.
   */
  checkpoint(): void {
    try {
      this.#database?.exec('PRAGMA incremental_vacuum; PRAGMA wal_checkpoint(TRUNCATE)');
    } catch {
      // The write-ahead log stays, and is replayed at the next open.
    }
  }

  readonly #run: Run = (sql, ...values) => {
    const statement = this.#statements.get(sql) ?? (this.#database as Database).prepare(sql);
    // A statement that has failed cannot be reused, so it returns to the cache only after it succeeds.
    this.#statements.delete(sql);
    const rows = statement.all(values);
    this.#statements.set(sql, statement);
    return rows;
  };

  #using<T>(use: (database: Database) => T, isRetry = false): T {
    try {
      this.#database ??= this.#open();
      return use(this.#database);
    } catch (error) {
      if (error instanceof TidemarkError) throw error;
      if (isRetry || !isCorrupt(error)) throw storageWriteError(dirname(this.#path), error);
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
    if (version > this.#schema.version)
      throw new TidemarkError(
        'storage-unavailable',
        `A newer version of Tidemark has stored its data in ${this.#path}.`,
      );
    const create = `BEGIN; ${this.#schema.create}; PRAGMA user_version = ${this.#schema.version}; COMMIT;`;
    database.exec(version > 0 ? SET_UP : `PRAGMA auto_vacuum = INCREMENTAL; ${SET_UP} ${create}`);
    this.#isEarlierVersion = version > 0 && version < this.#schema.version;
    return database;
  }
}
