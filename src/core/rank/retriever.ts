import { bestIndexes } from './top';

/** One way of finding a query's candidates: by keywords, or by vectors. Only these candidates get the other signals. */
export interface Retriever {
  /** The admitted chunks with the best positive scores, best first. Equal scores are kept or dropped together. */
  best(count: number, admits: (chunk: number) => boolean): Promise<Map<number, number>>;
  /** Scores chunks that this retriever did not find itself. */
  scores(chunks: readonly number[]): Promise<number[]>;
}

/** Wraps an array that already has every score. `scored` lists those that are not zero, if that is known. */
export function retrieverOver(scores: Float32Array, scored?: Int32Array): Retriever {
  return {
    best: async (count, admits) =>
      new Map(bestIndexes(scores, count, Number.MIN_VALUE, admits, scored).map((chunk) => [chunk, scores[chunk]])),
    scores: async (chunks) => chunks.map((chunk) => scores[chunk]),
  };
}

/** Gives admitted chunks among which the best `count` are likely to be. */
export type Shortlist = (count: number, admits: (chunk: number) => boolean) => Promise<number[]>;

/** Scores only a shortlist. */
export function retrieverOf(shortlist: Shortlist, scores: Retriever['scores']): Retriever {
  return {
    scores,
    async best(count, admits) {
      const chunks = await shortlist(count, admits);
      const best = await retrieverOver(new Float32Array(await scores(chunks))).best(count, () => true);
      return new Map([...best].map(([place, score]) => [chunks[place], score]));
    },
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
