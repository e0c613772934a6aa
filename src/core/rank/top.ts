/** Selects the top few of many scores without sorting them all. */

/** Keeps the `count` highest scores in a min-heap. The least of them is the threshold that a new score must reach. */
export class TopScores {
  readonly #heap: Float64Array;

  constructor(count: number, start: number) {
    this.#heap = new Float64Array(count).fill(start);
  }

  get threshold(): number {
    return this.#heap[0];
  }

  /** Replaces the least score. The new one must not be lower. */
  add(score: number): void {
    const heap = this.#heap;
    let at = 0;
    for (let child = 1; child < heap.length; child = 2 * at + 1) {
      if (child + 1 < heap.length && heap[child + 1] < heap[child]) child++;
      if (heap[child] >= score) break;
      heap[at] = heap[child];
      at = child;
    }
    heap[at] = score;
  }
}

/** This is a separate function so that the hot loop over all scores is compiled without any call in it. */
function nextReaching(scores: Float32Array, among: Int32Array | undefined, from: number, threshold: number): number {
  if (among) {
    for (let at = from; at < among.length; at++) if (scores[among[at]] >= threshold) return at;
  } else for (let at = from; at < scores.length; at++) if (scores[at] >= threshold) return at;
  return -1;
}

/**
 * The indexes of the `count` best scores from `least` up, best first. Equal scores are kept or dropped together.
 * `admits` is asked only about those that can still be among the best.
 */
export function bestIndexes(
  scores: Float32Array,
  count: number,
  least: number,
  admits: (index: number) => boolean,
  among?: Int32Array,
): number[] {
  const top = new TopScores(Math.min(count, (among ?? scores).length), least);
  const kept: number[] = [];
  let threshold = least;
  for (let at = nextReaching(scores, among, 0, least); at >= 0; at = nextReaching(scores, among, at + 1, threshold)) {
    const index = among ? among[at] : at;
    if (!admits(index)) continue;
    kept.push(index);
    top.add(scores[index]);
    threshold = top.threshold;
  }
  return kept.filter((index) => scores[index] >= threshold).sort((a, b) => scores[b] - scores[a] || a - b);
}
