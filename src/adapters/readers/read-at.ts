import type { FileAddress } from '../../engine/ports';
import type { Folders } from '../folder/folder';

/** How an analyser gets a file's bytes from the address that its source gave. */
export function addressReader(_folders: Folders): (address: FileAddress, isChecked: boolean) => Promise<Uint8Array> {
  return async ({ kind }) => {
    throw new Error(`No reader for ${kind}`);
  };
}
