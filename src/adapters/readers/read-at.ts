import type { ReadAt } from '../../engine/analysis/batch-reader';
import { type FolderFileAddress, folderFileReader } from '../folder/file-address';
import type { Folders } from '../folder/folder';
import { type PackedFile, readPackedFile } from '../git/packed-file';

/** How an analyser gets a file's bytes from the address that its source gave. */
export function addressReader(folders: Folders): ReadAt {
  const readFile = folderFileReader(folders);
  return (address, isChecked) =>
    address.kind === 'packed'
      ? readPackedFile(address as PackedFile)
      : readFile(address as FolderFileAddress, isChecked);
}
