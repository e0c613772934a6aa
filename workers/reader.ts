import { handleFolders } from '../src/adapters/folder/handle-folder';
import { readerTasks } from '../src/adapters/readers/readers';
import { serve } from '../src/threads/web-worker';

serve(readerTasks(handleFolders));
