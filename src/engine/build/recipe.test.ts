import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { tempFolder, writeFiles } from '../../../e2e/support/git';
import { NOTEBOOK } from '../../../e2e/support/samples';
import { RECIPE } from '../../core/segment/segment';

test.each([
  ['code', { 'a.py': 'pass' }, 'update', 1],
  ['code', { 'a.py': 'pass' }, 'rebuild', RECIPE],
  ['a notebook', { 'a.ipynb': NOTEBOOK }, 'update', RECIPE],
  ['code that was taken for binary', { 'a.py': 'pass', 'b.ts': '\0\0\0\0' }, 'update', RECIPE],
])('an index of the first recipe with %s, given $2, has recipe $3', async (_, files, action, recipe) => {
  const [folder, { engine, addFolder, ports }] = [tempFolder(), await startEngine()];
  writeFiles(folder, files);
  const { id } = await addFolder(folder);
  const stored = await ports.store.get('repos', id);
  await ports.store.write([{ table: 'repos', key: id, value: { ...stored, index: { ...stored.index, recipe: 1 } } }]);
  expect((await engine[action](id)).status).toBe('ok');
  expect((await ports.store.get('repos', id)).index.recipe).toBe(recipe);
});
