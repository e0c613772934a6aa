import { expect, test } from 'vitest';
import { firstThatFit } from './gather-ranked';

test.each([
  [[10, 10, 10], 3],
  [new Array(40).fill(10), 32],
  [[100_000, 100_000, 1], 2],
  // The note calls the chosen repos the best, so a small repo must not overtake a large one.
  [[100_000, 50_000, 60_000, 1], 2],
])('a ranked search of repos with %j files opens the first %i', (sizes, count) => {
  const repos = sizes.map((files, id) => ({ id, index: { files } }));
  expect(firstThatFit(repos)).toEqual(repos.slice(0, count));
});
