/**
 * The ranks, from 1, of the `count` best positive scores. Equal scores share a rank and are kept or dropped together,
 * so the outcome does not depend on the order in which they are stored.
 */
export function topRanks(scores: Float32Array, count: number, admits: (index: number) => boolean): Map<number, number> {
  let kept: number[] = [];
  let least = Number.MIN_VALUE;
  let room = 2 * count;
  const cut = (): void => {
    kept.sort((a, b) => scores[b] - scores[a]);
    if (kept.length > count) least = scores[kept[count - 1]];
    kept = kept.filter((index) => scores[index] >= least);
    room = 2 * Math.max(count, kept.length);
  };
  for (let index = 0; index < scores.length; index++) {
    if (scores[index] >= least && admits(index) && kept.push(index) >= room) cut();
  }
  cut();

  const ranks = new Map<number, number>();
  let rank = 0;
  kept.forEach((index, place) => {
    if (place === 0 || scores[index] < scores[kept[place - 1]]) rank = place + 1;
    ranks.set(index, rank);
  });
  return ranks;
}

/** The `count` best, best first. Of equal ones, the earlier comes first. */
export function bestOf<T>(items: readonly T[], count: number, scoreOf: (item: T) => number): T[] {
  const kept: { item: T; score: number }[] = [];
  let least = Number.NEGATIVE_INFINITY;
  const cut = (): void => {
    kept.sort((a, b) => b.score - a.score).splice(count);
    if (kept.length === count) least = kept[count - 1].score;
  };
  for (const item of items) {
    const score = scoreOf(item);
    if (score > least && kept.push({ item, score }) >= 2 * count) cut();
  }
  cut();
  return kept.map(({ item }) => item);
}
