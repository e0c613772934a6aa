import fc from 'fast-check';
import { expect, test } from 'vitest';
import { buildTree, diffTrees, listFiles } from './merkle';

const anyPath = fc
  .tuple(fc.array(fc.constantFrom('a', 'a-b', '__proto__'), { maxLength: 3 }), fc.constantFrom('x.ts', 'a.ts', 'é'))
  .map(([folders, name]) => [...folders, name].join('/'));
const anyFiles = fc.dictionary(anyPath, fc.constantFrom('1', '2'));
const treeOf = (files) => buildTree(Object.entries(files).map(([path, blob]) => ({ path, blob })));

test('a diff of two trees equals a comparison of every path', () => {
  fc.assert(
    fc.property(anyFiles, anyFiles, (before, after) => {
      const where = (files, holds) => Object.keys(files).filter(holds).sort();
      expect(diffTrees(treeOf(before), treeOf(after))).toEqual({
        added: where(after, (path) => !before[path]),
        modified: where(after, (path) => before[path] && before[path] !== after[path]),
        removed: where(before, (path) => !after[path]),
      });
      expect(buildTree(listFiles(treeOf(before)).reverse()).hash).toBe(treeOf(before).hash);
    }),
    { seed: 1 },
  );
});

test('a tree that is made by editing an earlier one equals one that is built afresh', () => {
  const paths = ['a', 'x/a', 'x/y/a', 'x/y/b', 'z/x'];
  const anyState = fc.array(fc.constantFrom('1', '2'), { minLength: 5, maxLength: 5 });
  fc.assert(
    fc.property(fc.array(anyState), (states) => {
      let tree;
      for (const files of states.map((blobs) => paths.map((path, i) => ({ path, blob: blobs[i] })))) {
        tree = buildTree(files, tree);
        expect(tree).toEqual(buildTree(files));
      }
    }),
    { seed: 1 },
  );
});
