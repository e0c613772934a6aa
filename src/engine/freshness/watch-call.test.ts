import { expect, onTestFinished, test, vi } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { tempFolder, writeFiles } from '../../../e2e/support/git';
import { memoryStore } from '../../../e2e/support/memory';
import { diskFolders } from '../../adapters/node/disk-folder';

// An engine watches a folder from when it adds it, so only a later engine shows what the call does.
test('after `watch`, an edit to a folder that an earlier engine added is indexed unasked', async () => {
  const [folder, store] = [tempFolder(), memoryStore()];
  writeFiles(folder, { 'note.txt': 'before' });
  const { id } = await (await startEngine({ store })).addFolder(folder);
  const { app } = await startEngine({ store, folders: diskFolders({ watches: true }) });
  onTestFinished(() => app.remove(id));
  await app.watch(id);
  // The call returns before the system's watcher is ready, so the edit is repeated, after longer than a watcher waits.
  await vi.waitFor(async () => {
    writeFiles(folder, { 'note.txt': 'afterwards' });
    await expect.poll(async () => (await app.readFile(id, 'note.txt')).text, { timeout: 4000 }).toBe('afterwards');
  }, 30_000);
});
