import { expect, test } from 'vitest';
import { Catalog } from './catalog';

function catalogOf(keysById) {
  const read = [];
  const open = async (id) => read.push(id) && { id, docs: keysById[id].map((key) => ({ key })) };
  return { read, catalog: new Catalog({ keys: async () => Object.keys(keysById) }, { open }, undefined) };
}

test('a segment that a search still holds is not read again, although the catalog has closed it', async () => {
  const { catalog, read } = catalogOf({ a: [] });
  const held = await catalog.open('a');
  catalog.close('a');
  expect([await catalog.open('a'), read]).toEqual([held, ['a']]);
});

test('a doc is found in whichever stored segment has it, and not in a deleted one', async () => {
  const stored = { a: ['1111111:c:4'], b: ['2222222:c:4', '3333333:c:4'] };
  const { catalog } = catalogOf(stored);
  const holding = async (key) => (await catalog.holding([key])).map(({ id }) => id);
  expect([await holding('3333333:c:4'), await holding('4444444:c:4')]).toEqual([['b'], []]);
  delete stored.b;
  expect(await holding('3333333:c:4')).toEqual([]);
});
