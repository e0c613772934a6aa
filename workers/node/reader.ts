import { diskFolders } from '../../src/adapters/node/disk-folder';
import { type ReaderTasks, readerTasks } from '../../src/adapters/readers/readers';

export const create = (): ReaderTasks => readerTasks(diskFolders({ watches: false }));
