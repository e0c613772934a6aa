import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sum } from '../collections';
import { docKeyOf, RECIPE } from '../segment/segment';
import { buildTree } from '../snapshot/merkle';
import { IndexView } from './index-view';
import { OpenSegment } from './open-segment';

const PATHS = ['a.js', 'b.js', 'c/a.js', 'c/d/e.js', 'c/d/f.js', 'g/h.js'];
const keyOf = (blob) => docKeyOf({ path: 'a.js', blob: `blob${blob}` }, RECIPE);

/** Blob n has n chunks of 10 terms. */
function segmentOf(blobs) {
  const segment = { docs: [], chunkCount: 0 };
  for (const [ordinal, blob] of blobs.entries()) {
    segment.docs.push({
      key: keyOf(blob),
      language: 'javascript',
      ordinal,
      firstChunk: segment.chunkCount,
      chunkCount: blob,
    });
    segment.chunkCount += blob;
  }
  const lengths = new Uint32Array(segment.chunkCount).fill(10);
  return new OpenSegment(segment, { bodyLength: lengths, namesLength: lengths });
}

const treeOf = (files) => buildTree(files.map(([path, blob]) => ({ path, blob: `blob${blob}` })));

test('after any edits, copies and merges, a view made from the last has each file once and counts each doc once', () => {
  const step = fc.record({
    blobs: fc.array(fc.option(fc.nat(5)), { minLength: PATHS.length, maxLength: PATHS.length }),
    dropped: fc.nat(3),
    spare: fc.uniqueArray(fc.nat(30)),
  });
  const check = (steps) => {
    let [view, segments] = [undefined, []];
    for (const { blobs, dropped, spare } of steps) {
      const files = PATHS.flatMap((path, i) => (blobs[i] === null ? [] : [[path, blobs[i]]]));
      const live = [...new Set(files.map(([, blob]) => blob))];
      segments = segments.filter((_, i) => i !== dropped);
      const isStored = (blob) => segments.some(({ segment }) => segment.docs.some(({ key }) => key === keyOf(blob)));
      segments.unshift(segmentOf([...new Set([...live.filter((blob) => !isStored(blob)), ...spare])]));
      view = new IndexView({ tree: treeOf(files), recipe: RECIPE, segments: [...segments] }, view);
      expect(
        view
          .files()
          .map(({ path, doc }) => [path, doc.key])
          .sort(),
      ).toEqual(files.map(([path, blob]) => [path, keyOf(blob)]));
      const total = (name) => sum(view.parts.map(({ totals }) => totals[name]));
      expect(['docs', 'chunks', 'terms'].map(total)).toEqual([live.length, sum(live), 10 * sum(live)]);
    }
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 8 }), check), { seed: 1, numRuns: 300 });
});

test('an update shares the segments that it has not changed, and leaves the last view as it was', () => {
  const [recipe, segments] = [RECIPE, [segmentOf([1]), segmentOf([2, 3])]];
  const before = new IndexView({
    tree: treeOf([
      ['a.js', 1],
      ['b.js', 2],
      ['c.js', 3],
    ]),
    recipe,
    segments,
  });
  const tree = treeOf([
    ['a.js', 1],
    ['b.js', 2],
    ['c.js', 4],
  ]);
  const after = new IndexView({ tree, recipe, segments: [...segments, segmentOf([4])] }, before);
  expect(after.parts.map((part) => before.parts.includes(part))).toEqual([true, false, false]);
  expect(before.parts.map(({ paths }) => paths)).toEqual([['a.js'], ['b.js', 'c.js']]);
});
