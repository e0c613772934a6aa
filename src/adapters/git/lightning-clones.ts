import LightningFS from '@isomorphic-git/lightning-fs';
import { deleteDB } from 'idb';
import { remembered } from '../../core/collections';
import type { CloneStore } from './clone';

const databaseOf = (sourceId: string): string => `tidemark-git-${sourceId}`;

function ifMissing(error: unknown): undefined {
  if ((error as { code?: string }).code !== 'ENOENT') throw error;
  return undefined;
}

/** One file system a source, since lightning-fs locks a whole file system for one thread at a time. */
export function lightningClones(): CloneStore {
  const opened = new Map<string, LightningFS.PromisifiedFS>();
  return {
    open(sourceId) {
      // Only its first use opens it. One that is never used would never close, and would block its deletion.
      const fs = (): LightningFS.PromisifiedFS =>
        remembered(opened, sourceId, () => new LightningFS(databaseOf(sourceId), { defer: true }).promises);
      return {
        read: (name) => fs().readFile(`/${name}`).catch(ifMissing),
        write: (name, data) => fs().writeFile(`/${name}`, data),
        delete: (name) => fs().unlink(`/${name}`).catch(ifMissing),
        commit: () => fs().flush(),
      };
    },
    async delete(sourceId) {
      opened.delete(sourceId);
      // lightning-fs saves and closes half a second after its last use; deleting sooner would see the database come back.
      await navigator.locks.request(`${databaseOf(sourceId)}_lock`, () => deleteDB(databaseOf(sourceId)));
    },
  };
}
