import { expect, test } from 'vitest';
import { BoundedCatalog } from './bounded-catalog';

test('a segment that a search still holds is not read again, however many were opened since', async () => {
  const read = [];
  const open = async (id) => {
    read.push(id);
    return { id, docs: new Array(8000) };
  };
  const catalog = new BoundedCatalog(undefined, { open }, undefined);
  const held = await catalog.open('a');
  await catalog.open('b');
  expect(await catalog.open('a')).toBe(held);
  expect(read).toEqual(['a', 'b']);

  catalog.keepOnly(new Set(['b']));
  expect(await catalog.open('a')).not.toBe(held);
});
