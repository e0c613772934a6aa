import { type Schema, SqliteFile } from './sqlite-file';

/** Version 1 had the same table, with values that `decodeRecord` still reads. */
const SCHEMA: Schema = {
  version: 2,
  create: 'CREATE TABLE records (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key))',
};

/** Writing a row whose value is undefined deletes it. */
export interface Row {
  table: string;
  key: string;
  value: Uint8Array | undefined;
}

export class RecordDatabase extends SqliteFile {
  constructor(path: string, onLoss: () => void) {
    super(path, SCHEMA, onLoss);
  }

  get(table: string, key: string): Uint8Array | undefined {
    const [row] = this.run('SELECT value FROM records WHERE kind = ? AND key = ?', table, key);
    return row?.value as Uint8Array | undefined;
  }

  keys(table: string): string[] {
    return this.run('SELECT key FROM records WHERE kind = ?', table).map(({ key }) => String(key));
  }

  keysAmong(table: string, keys: readonly string[]): string[] {
    const sql = 'SELECT key FROM records WHERE kind = ? AND key IN (SELECT value FROM json_each(?))';
    return this.run(sql, table, JSON.stringify(keys)).map(({ key }) => String(key));
  }

  write(rows: readonly Row[]): void {
    this.transaction((run) => {
      for (const { table, key, value } of rows) {
        if (value) run('INSERT OR REPLACE INTO records VALUES (?, ?, ?)', table, key, value);
        else run('DELETE FROM records WHERE kind = ? AND key = ?', table, key);
      }
    });
  }
}
