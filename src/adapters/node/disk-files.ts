/** The parts of the cache that are plain files: clones, and the segments and vectors that any thread can access. */
import { existsSync, mkdirSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { Store } from '../../engine/ports';
import { type FileTable, PAGE_BYTES } from '../../engine/storage/records';
import type { CloneStore } from '../git/clone-files';
import { readPaged, withChecksums } from './paged-file';
import { isDraft, readOrDiscard, readSealed, sealed, storageWriteError, writeAtomically } from './sealed-file';

export const CLONES = 'clones';

/** `write` accepts only file tables, not record tables. */
export function diskFiles(folder: string, onDamage: () => void): Pick<Store, 'read' | 'write'> {
  const pathOf = (table: string, key: string): string => join(folder, table, encodeURIComponent(key));
  return {
    read: async (table, key, offset, length) =>
      readOrDiscard(pathOf(table, key), onDamage, () =>
        readPaged(pathOf(table, key), PAGE_BYTES[table], offset, length),
      ),
    async write(writes) {
      for (const { table, key, value } of writes) {
        if (value === undefined) rmSync(pathOf(table, key), { force: true });
        else writeAtomically(pathOf(table, key), withChecksums(value as Uint8Array, PAGE_BYTES[table as FileTable]));
      }
    },
  };
}

export function diskClones(folder: string, onDamage: () => void): CloneStore {
  /** The clones that have been rid of the drafts of a killed process. Only this thread writes to them. */
  const tidied = new Set<string>();
  return {
    open(sourceId) {
      const clone = join(folder, CLONES, sourceId);
      return {
        read: async (name) => readSealed(join(clone, name), onDamage),
        async write(name, data) {
          try {
            if (!existsSync(clone)) mkdirSync(clone);
            if (!tidied.has(sourceId))
              for (const draft of readdirSync(clone).filter(isDraft)) rmSync(join(clone, draft), { force: true });
            tidied.add(sourceId);
          } catch (error) {
            throw storageWriteError(folder, error);
          }
          writeAtomically(join(clone, name), sealed(data));
        },
        delete: async (name) => rmSync(join(clone, name), { force: true }),
        commit: async () => {},
      };
    },
    delete: async (sourceId) => rmSync(join(folder, CLONES, sourceId), { recursive: true, force: true }),
  };
}
