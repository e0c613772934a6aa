/** The store as a folder a table and a file a record. Each file appears whole, in the order of the writes. */
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { TidemarkError } from '../../core/errors';
import type { Store } from '../../engine/ports';
import { isFileTable, PAGE_BYTES, type Records, type RecordTable, type TableName } from '../../engine/storage/records';
import type { CloneStore } from '../git/clone';
import { CHECKSUM_BYTES, checksum, readPaged, withChecksums } from './paged-file';

function writeWhole(path: string, bytes: Uint8Array): void {
  const draft = `${path}.${process.pid}~`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, bytes);
    renameSync(draft, path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new TidemarkError(
      code === 'ENOSPC' ? 'storage-full' : 'storage-unavailable',
      `Cannot write to ${dirname(path)} (${code}). Free some space, or set XDG_CACHE_HOME.`,
      { cause: error },
    );
  }
}

/** A damaged file is deleted, and so counts as missing: the engine knows how to make what is missing again. */
function unlessLost<T>(path: string, onDamage: () => void, readIfSound: () => T | undefined): T | undefined {
  try {
    const content = readIfSound();
    if (content) return content;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
  rmSync(path, { force: true });
  onDamage();
  return undefined;
}

const sealed = (bytes: Uint8Array): Buffer => Buffer.concat([checksum(bytes), bytes]);

function readWhole(path: string, onDamage: () => void): Buffer | undefined {
  return unlessLost(path, onDamage, () => {
    const file = readFileSync(path);
    const bytes = file.subarray(CHECKSUM_BYTES);
    return checksum(bytes).equals(file.subarray(0, CHECKSUM_BYTES)) ? bytes : undefined;
  });
}

export function fileStore(folder: string, onDamage: () => void): Store {
  const pathOf = (table: TableName, key: string): string => join(folder, table, encodeURIComponent(key));
  const read = <T extends RecordTable>(table: T, key: string): Records[T] | undefined => {
    const bytes = readWhole(pathOf(table, key), onDamage);
    return bytes && deserialize(bytes);
  };
  const keys = (table: TableName): string[] =>
    existsSync(join(folder, table))
      ? readdirSync(join(folder, table))
          .filter((name) => !name.endsWith('~'))
          .map(decodeURIComponent)
      : [];
  return {
    get: async (table, key) => read(table, key),
    getMany: async (table, wanted) => wanted.map((key) => read(table, key)),
    all: async (table) =>
      keys(table)
        .map((key) => read(table, key))
        .filter((record) => record !== undefined),
    keys: async (table) => keys(table),
    read: async (table, key, offset, length) =>
      unlessLost(pathOf(table, key), onDamage, () => readPaged(pathOf(table, key), PAGE_BYTES[table], offset, length)),
    async write(writes) {
      // A build and its cards run on this thread, and must let requests in between their steps.
      await yieldToOthers();
      for (const { table, key, value } of writes) {
        if (value === undefined) rmSync(pathOf(table, key), { force: true });
        else if (isFileTable(table))
          writeWhole(pathOf(table, key), withChecksums(value as Uint8Array, PAGE_BYTES[table]));
        else writeWhole(pathOf(table, key), sealed(serialize(value)));
      }
    },
  };
}

export function fileClones(folder: string, onDamage: () => void): CloneStore {
  return {
    open: (sourceId) => ({
      read: async (name) => readWhole(join(folder, sourceId, name), onDamage),
      write: async (name, data) => writeWhole(join(folder, sourceId, name), sealed(data)),
      delete: async (name) => rmSync(join(folder, sourceId, name), { force: true }),
      commit: async () => {},
    }),
    delete: async (sourceId) => rmSync(join(folder, sourceId), { recursive: true, force: true }),
  };
}
