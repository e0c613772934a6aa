export interface Bm25Parameters {
  k1: number;
  b: number;
}

export function inverseFrequency(having: number, among: number): number {
  return Math.log(1 + (among - having + 0.5) / (having + 0.5));
}

/** Computes BM25's term frequency factor. `relativeLength` is the text's length divided by the mean. */
export function saturated(count: number, relativeLength: number, { k1, b }: Bm25Parameters): number {
  return (count * (k1 + 1)) / (count + k1 * (1 - b + b * relativeLength));
}
