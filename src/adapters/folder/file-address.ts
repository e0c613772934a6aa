/** Lets a worker read a folder's file itself, so that the bytes do not pass through the engine's thread. */
import type { TreeFile } from '../../core/snapshot/merkle';
import type { FolderLocation } from '../../engine/storage/records';
import { changedWhileRead, type Folders } from './folder';

export interface FolderFileAddress extends TreeFile {
  kind: 'file';
  location: FolderLocation;
}

/**
 * With `isChecked`, the reader gives exactly the listed blob. Without it, it gives what the file holds now. Either way
 * it rejects with 'source-changed' if the file is gone or has grown too large.
 */
export function folderFileReader(
  folders: Folders,
): (address: FolderFileAddress, isChecked: boolean) => Promise<Uint8Array> {
  return async ({ location, path, blob }, isChecked) => {
    const bytes = (await folders.readWhole(location, path))?.bytes;
    if (!bytes || (isChecked && (await folders.blobIdOf(bytes)) !== blob)) throw changedWhileRead(path);
    return bytes;
  };
}
