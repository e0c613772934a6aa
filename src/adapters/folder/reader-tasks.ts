/** What a reader worker does for a folder. Results come in columns, which cross threads faster than objects. */
import pMap from 'p-map';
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
  return {
    /** A file that cannot be read has no facts. The engine reads it again, to learn the cause. */
    async hashFiles(location: FolderLocation, paths: readonly RepoPath[]): Promise<HashedFiles> {
      const blobsWithLf: HashedFiles['blobsWithLf'] = new Map();
      // A platform that reads into `spare` has no other process to wait for, and reads one file at a time.
      const spare = folders.peek && new Uint8Array(MAX_FILE_BYTES);
      const hash = async (path: RepoPath, i: number): Promise<{ facts?: FileFacts; blob?: string }> => {
        const file = await folders.readWhole(location, path, spare).catch(() => undefined);
        const ids = file?.bytes && (await contentIdsOf(folders, file.bytes));
        if (ids?.blobWithLf) blobsWithLf.set(i, ids.blobWithLf);
        return { facts: file?.facts, blob: ids?.blob };
      };
      const files = await pMap(paths, hash, { concurrency: spare ? 1 : CALLS_IN_FLIGHT });
      return { facts: packFacts(files.map(({ facts }) => facts)), blobs: files.map(({ blob }) => blob), blobsWithLf };
    },

    async peekFiles(location: FolderLocation, paths: readonly RepoPath[]): Promise<Float64Array> {
      return packFacts(await (folders as Required<Folders>).peek(location).files(paths));
    },

    peekListings(location: FolderLocation, paths: readonly RepoPath[]): Promise<(string | undefined)[]> {
      return (folders as Required<Folders>).peek(location).listings(paths);
    },
  };
}
