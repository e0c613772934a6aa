/** Records on the server's disk what a collection should hold: each file's doc, and which docs' rows are written. */
import type { DocKey } from '../../core/segment/segment';
import type { HeldFile } from '../../engine/external/port';
import { type Run, type Schema, SqliteFile } from '../node/sqlite-file';

/** docs/storage.md describes the schema. */
const SCHEMA: Schema = {
  version: 1,
  create: `
    CREATE TABLE collection (name TEXT);
    CREATE TABLE docs (key TEXT PRIMARY KEY, chunks INTEGER, written INTEGER, released INTEGER) WITHOUT ROWID;
    CREATE INDEX docs_by_release ON docs (released) WHERE released IS NOT NULL;
    CREATE TABLE files (repo TEXT, path TEXT, key TEXT, PRIMARY KEY (repo, path, key)) WITHOUT ROWID;
    CREATE INDEX files_by_key ON files (key);
    CREATE TABLE filled (repo TEXT PRIMARY KEY, snapshot TEXT)`,
};
/** A list is passed as one argument, in JSON. */
const LIST = '(SELECT value FROM json_each(?))';

export interface DeadDoc {
  key: DocKey;
  chunks: number;
}

interface Holder {
  repoId: string;
  path: string;
  key: DocKey;
}

const column = (rows: Record<string, unknown>[]): string[] => rows.map((row) => String(Object.values(row)[0]));

export class Ledger extends SqliteFile {
  constructor(path: string, onLoss: () => void) {
    super(path, SCHEMA, onLoss);
  }

  get collection(): string | undefined {
    return column(this.run('SELECT name FROM collection'))[0];
  }

  /** Records `collection` as the current one, with no rows written yet. */
  startAfresh(collection: string): void {
    this.transaction((run) => {
      run('DELETE FROM collection');
      run('INSERT INTO collection VALUES (?)', collection);
      run('UPDATE docs SET written = 0');
      run('DELETE FROM filled');
    });
  }

  get writtenRows(): number {
    return Number(this.run('SELECT total(written) AS rows FROM docs')[0].rows);
  }

  /** Registers a repo's files, and returns the docs whose rows are not all written. */
  hold(repoId: string, files: readonly HeldFile[]): DocKey[] {
    const list = JSON.stringify(files.map(({ path, key, chunkCount }) => [path, key, chunkCount]));
    this.transaction((run) => {
      run('INSERT OR IGNORE INTO files SELECT ?, value ->> 0, value ->> 1 FROM json_each(?)', repoId, list);
      run(
        `INSERT INTO docs SELECT value ->> 1, value ->> 2, 0, NULL FROM json_each(?) WHERE true
         ON CONFLICT DO UPDATE SET chunks = max(chunks, excluded.chunks), released = NULL
         WHERE released IS NOT NULL OR chunks < excluded.chunks`,
        list,
      );
    });
    return column(
      this.run(
        'SELECT docs.key FROM json_each(?) JOIN docs ON docs.key = value ->> 1 WHERE written < value ->> 2',
        list,
      ),
    );
  }

  noteWritten(docs: readonly { key: DocKey; rows: number }[]): void {
    this.transaction((run) => {
      for (const { key, rows } of docs) run('UPDATE docs SET written = ? WHERE key = ?', rows, key);
    });
  }

  noteFilled(repoId: string): void {
    this.run('INSERT OR IGNORE INTO filled VALUES (?, NULL)', repoId);
  }

  /** Maps each fully written repo to the snapshot that its files match, or to null until its pointer has moved. */
  filled(): Map<string, string | null> {
    return new Map(
      this.run('SELECT * FROM filled').map(({ repo, snapshot }) => [String(repo), snapshot as string | null]),
    );
  }

  unfill(repoId: string): void {
    this.run('DELETE FROM filled WHERE repo = ?', repoId);
  }

  /** Releases all of the repo's other files. */
  releaseOthers(repoId: string, snapshot: string, files: readonly HeldFile[]): void {
    const kept = new Set(files.map(({ path, key }) => `${key} ${path}`));
    const gone = this.#filesOf(repoId).filter(({ path, key }) => !kept.has(`${key} ${path}`));
    this.transaction((run) => {
      release(run, gone);
      run('UPDATE filled SET snapshot = ? WHERE repo = ?', snapshot, repoId);
    });
  }

  forget(repoId: string): void {
    const gone = this.#filesOf(repoId);
    this.transaction((run) => {
      release(run, gone);
      run('DELETE FROM filled WHERE repo = ?', repoId);
    });
  }

  repos(): string[] {
    return column(this.run('SELECT DISTINCT repo FROM files UNION SELECT repo FROM filled'));
  }

  /** Returns docs released before that time, and marks them unwritten so that a build that needs one rewrites it. */
  takeDead(before: number, limit: number): DeadDoc[] {
    const sql = `UPDATE docs SET written = 0 WHERE key IN (SELECT key FROM docs WHERE released < ? LIMIT ?) RETURNING key, chunks`;
    return this.run(sql, before, limit) as unknown as DeadDoc[];
  }

  /** Deletes these docs, except those that a file has started to use again. */
  dropDead(keys: readonly DocKey[]): void {
    this.run(`DELETE FROM docs WHERE released IS NOT NULL AND key IN ${LIST}`, JSON.stringify(keys));
  }

  #filesOf(repoId: string): Holder[] {
    return this.run('SELECT repo AS repoId, path, key FROM files WHERE repo = ?', repoId) as unknown as Holder[];
  }
}

function release(run: Run, gone: readonly Holder[]): void {
  for (const { repoId, path, key } of gone)
    run('DELETE FROM files WHERE repo = ? AND path = ? AND key = ?', repoId, path, key);
  run(
    `UPDATE docs SET released = ? WHERE key IN ${LIST} AND NOT EXISTS (SELECT 1 FROM files WHERE files.key = docs.key)`,
    Date.now(),
    JSON.stringify(gone.map(({ key }) => key)),
  );
}
