import { bestIndexes } from './top';

/** One way of finding a query's candidates: by keywords, or by vectors. Only these candidates get the other signals. */
export interface Retriever {
  /** The admitted chunks with the best positive scores, best first. Equal scores are kept or dropped together. */
  best(count: number, admits: (chunk: number) => boolean): Promise<Map<number, number>>;
  /** Scores chunks that this retriever did not find itself. */
  scores(chunks: readonly number[]): Promise<number[]>;
}

/** Wraps an array that already has a score for every chunk. */
export function retrieverOver(scores: Float32Array): Retriever {
  return {
    best: async (count, admits) =>
      new Map(bestIndexes(scores, count, Number.MIN_VALUE, admits).map((chunk) => [chunk, scores[chunk]])),
    scores: async (chunks) => chunks.map((chunk) => scores[chunk]),
  };
}

/** Ranks start at 1. Equal scores share a rank, so that ranks do not depend on storage order. */
export function ranksOf(best: ReadonlyMap<number, number>): Map<number, number> {
  const ranks = new Map<number, number>();
  let [rank, last] = [0, Number.POSITIVE_INFINITY];
  for (const [chunk, score] of best) {
    if (score < last) [rank, last] = [ranks.size + 1, score];
    ranks.set(chunk, rank);
  }
  return ranks;
}
