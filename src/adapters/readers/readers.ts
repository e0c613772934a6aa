/** The work of listing a source that grows with its bytes, such as hashing. It runs on all cores. */
import type { Folders } from '../folder/folder';
import { folderTasks } from '../folder/reader-tasks';
import { PACK_TASKS } from '../git/reader-tasks';

export type ReaderTasks = ReturnType<typeof folderTasks> & typeof PACK_TASKS;

export interface Readers {
  size: number;
  /** Waits for a free worker. Arguments and results must be plain data. */
  run<T>(use: (tasks: ReaderTasks) => Promise<T>): Promise<T>;
}

export function readerTasks(folders: Folders): ReaderTasks {
  return { ...folderTasks(folders), ...PACK_TASKS };
}
