/** What a reader worker does for a folder. */
import type { Folders } from './folder';

export function folderTasks(_folders: Folders) {
  return {};
}
