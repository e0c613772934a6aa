/** What a reader worker does for a folder on disk. Results come in columns, which cross threads faster than objects. */
import { MAX_FILE_BYTES } from '../../core/inclusion/content';
import type { RepoPath } from '../../core/paths';
import type { FolderLocation } from '../../engine/storage/records';
import { contentIdsOf } from './content-ids';
import { packFacts } from './file-facts';
import type { FileFacts, Folders } from './folder';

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
      const facts: (FileFacts | undefined)[] = [];
      const blobs: HashedFiles['blobs'] = [];
      const blobsWithLf: HashedFiles['blobsWithLf'] = new Map();
      const spare = new Uint8Array(MAX_FILE_BYTES);
      for (const path of paths) {
        const file = await folders.readWhole(location, path, spare).catch(() => undefined);
        const ids = file?.bytes && (await contentIdsOf(folders, file.bytes));
        if (ids?.blobWithLf) blobsWithLf.set(blobs.length, ids.blobWithLf);
        facts.push(file?.facts);
        blobs.push(ids?.blob);
      }
      return { facts: packFacts(facts), blobs, blobsWithLf };
    },

    async peekFiles(location: FolderLocation, paths: readonly RepoPath[]): Promise<Float64Array> {
      return packFacts(await (folders as Required<Folders>).peek(location).files(paths));
    },

    peekListings(location: FolderLocation, paths: readonly RepoPath[]): Promise<(string | undefined)[]> {
      return (folders as Required<Folders>).peek(location).listings(paths);
    },
  };
}
