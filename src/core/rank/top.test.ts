import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bestIndexes } from './top';

test('the best indexes are those that a full sort gives, with all that tie for the last place', () => {
  fc.assert(
    fc.property(
      fc.array(fc.integer({ min: -3, max: 20 }), { size: 'medium' }),
      fc.integer({ min: 1, max: 30 }),
      (scores, count) => {
        const admits = (index) => index % 5 > 0;
        const sorted = [...scores.keys()]
          .filter((index) => admits(index) && scores[index] >= 1)
          .sort((a, b) => scores[b] - scores[a]);
        const last = scores[sorted[count - 1]] ?? 1;
        expect(bestIndexes(Float32Array.from(scores), count, 1, admits)).toEqual(
          sorted.filter((index) => scores[index] >= last),
        );
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});
