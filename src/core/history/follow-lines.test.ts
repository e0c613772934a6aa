import fc from 'fast-check';
import { expect, test } from 'vitest';
import { followLines } from './follow-lines';

const text = (letters) => [...letters].map((letter) => `${letter.repeat(20)}\n`).join('');

test.each([
  ['lines added above', 'xyabcde', [4, 5], 'same'],
  ['lines removed above and below', 'bc', [1, 2], 'same'],
  ['a line added between them', 'abxcde', [2, 4], 'changed'],
  ['one of them replaced by two', 'abxyde', [2, 4], 'changed'],
  ['both removed', 'ade', [2, 2], 'removed'],
  ['both moved', 'adefgbc', [6, 7], 'same'],
  ['nothing left', '', [1, 1], 'removed'],
])('%s', (_, after, lines, change) => {
  expect(followLines(text('abcdefg'), text(after), [2, 3])).toEqual({ lines, change });
});

test('lines that are called the same are the same, and any others are within the file', () => {
  const letters = fc.string({ unit: fc.constantFrom(...'abcdef'), maxLength: 12 });
  const check = fc.property(
    letters,
    letters,
    fc.integer({ min: 1, max: 13 }),
    fc.nat(3),
    (before, after, from, more) => {
      const { lines, change } = followLines(text(before), text(after), [from, from + more]);
      expect(1 <= lines[0] && lines[0] <= lines[1] && lines[1] <= Math.max(1, after.length)).toBe(true);
      if (change === 'same') expect(after.slice(lines[0] - 1, lines[1])).toBe(before.slice(from - 1, from + more));
    },
  );
  fc.assert(check, { seed: 1, numRuns: 2000 });
});
