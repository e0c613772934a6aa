/** What a reader worker does for a folder. Results come in columns, which cross threads faster than objects do. */
import { MAX_FILE_BYTES } from '../../core/inclusion/content';
import type { RepoPath } from '../../core/paths';
import type { FolderLocation } from '../../engine/storage/records';
import { contentIdsOf } from './content-ids';
import { packFacts } from './file-facts';
import { CALLS_IN_FLIGHT, type FileFacts, type Folders } from './folder';

export interface HashedFiles {
  facts: Float64Array;
  /** A file that is too large, or that could not be read, has none. */
  blobs: (string | undefined)[];
  blobsWithLf: Map<number, string>;
}

export function folderTasks(folders: Folders) {
  const spares: Uint8Array<ArrayBuffer>[] = [];
  return {
    /** A file that cannot be read has no facts. The engine reads it again, to learn the cause. */
    async hashFiles(location: FolderLocation, paths: readonly RepoPath[]): Promise<HashedFiles> {
      const facts: (FileFacts | undefined)[] = paths.map(() => undefined);
      const blobs: HashedFiles['blobs'] = paths.map(() => undefined);
      const blobsWithLf: HashedFiles['blobsWithLf'] = new Map();
      let next = 0;
      const hashInTurn = async (): Promise<void> => {
        const spare = spares.pop() ?? new Uint8Array(MAX_FILE_BYTES);
        for (let i = next++; i < paths.length; i = next++) {
          const file = await folders.readWhole(location, paths[i], spare).catch(() => undefined);
          const ids = file?.bytes && (await contentIdsOf(folders, file.bytes));
          facts[i] = file?.facts;
          blobs[i] = ids?.blob;
          if (ids?.blobWithLf) blobsWithLf.set(i, ids.blobWithLf);
        }
        spares.push(spare);
      };
      // The disk's calls are synchronous, and one buffer stays in the processor's cache.
      await Promise.all(Array.from({ length: folders.peek ? 1 : CALLS_IN_FLIGHT }, hashInTurn));
      return { facts: packFacts(facts), blobs, blobsWithLf };
    },

    /** This and `peekListings` are only for a platform that has `peek`. */
    async peekFiles(location: FolderLocation, paths: readonly RepoPath[]): Promise<Float64Array> {
      return packFacts(await (folders as Required<Folders>).peek(location).files(paths));
    },

    peekListings(location: FolderLocation, paths: readonly RepoPath[]): Promise<(string | undefined)[]> {
      return (folders as Required<Folders>).peek(location).listings(paths);
    },
  };
}
