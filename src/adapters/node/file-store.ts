/** The store as a folder a table and a file a record. Each file appears whole, and a repo's pointer is written last. */
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { deserialize, serialize } from 'node:v8';
import { TidemarkError } from '../../core/errors';
import type { Store } from '../../engine/ports';
import type { TableName, Tables } from '../../engine/storage/records';
import type { CloneStore } from '../git/clone';

const CHECKSUM_BYTES = 20;
const checksum = (bytes: Uint8Array): Buffer => createHash('sha1').update(bytes).digest();

function writeWhole(path: string, bytes: Uint8Array): void {
  const draft = `${path}.${process.pid}~`;
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
    writeFileSync(draft, Buffer.concat([checksum(bytes), bytes]));
    renameSync(draft, path);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new TidemarkError(
      code === 'ENOSPC' ? 'storage-full' : 'storage-unavailable',
      `Cannot write to ${dirname(path)} (${code}). Free some space, or set XDG_CACHE_HOME.`,
    );
  }
}

/** A damaged file is deleted, and so counts as missing: the engine knows how to make what is missing again. */
function readWhole(path: string, onDamage: () => void): Buffer | undefined {
  let file: Buffer;
  try {
    file = readFileSync(path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
  const bytes = file.subarray(CHECKSUM_BYTES);
  if (checksum(bytes).equals(file.subarray(0, CHECKSUM_BYTES))) return bytes;
  rmSync(path, { force: true });
  onDamage();
  return undefined;
}

export function fileStore(folder: string, onDamage: () => void): Store {
  const pathOf = (table: TableName, key: string): string => join(folder, table, encodeURIComponent(key));
  const read = <T extends TableName>(table: T, key: string): Tables[T] | undefined => {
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
    async write(writes) {
      // A build and its cards run on this thread, and must let requests in between their steps.
      await yieldToOthers();
      // A segment counts as stored once its body is, so that comes after its texts and vectors.
      const order = (table: TableName): number => ['segments', 'repos'].indexOf(table);
      for (const { table, key, value } of writes.toSorted((a, b) => order(a.table) - order(b.table))) {
        if (value === undefined) rmSync(pathOf(table, key), { force: true });
        else writeWhole(pathOf(table, key), serialize(value));
      }
    },
  };
}

export function fileClones(folder: string, onDamage: () => void): CloneStore {
  return {
    open: (sourceId) => ({
      read: async (name) => readWhole(join(folder, sourceId, name), onDamage),
      write: async (name, data) => writeWhole(join(folder, sourceId, name), data),
      delete: async (name) => rmSync(join(folder, sourceId, name), { force: true }),
      commit: async () => {},
    }),
    delete: async (sourceId) => rmSync(join(folder, sourceId), { recursive: true, force: true }),
  };
}
