/** Scores by the number of a chunk, a doc or a file. Filling, reading and clearing them costs only what is not zero. */
import { IntList } from '../int-list';
import { bestIndexes } from './top';

export class Scores {
  readonly values: Float32Array;
  /** The numbers that have a score. */
  readonly scored = new IntList();

  constructor(length: number) {
    this.values = new Float32Array(length);
  }

  /** The score must be positive. */
  add(index: number, score: number): void {
    if (this.values[index] === 0) this.scored.push(index);
    this.values[index] += score;
  }

  get highest(): number {
    const { values, scored } = this;
    let best = 0;
    for (let i = 0; i < scored.length; i++) if (values[scored.items[i]] > best) best = values[scored.items[i]];
    return best;
  }

  /** Scales in place so that the best is 1. */
  scaleToBest(): this {
    const { values, scored, highest } = this;
    for (let i = 0; i < scored.length; i++) values[scored.items[i]] /= highest;
    return this;
  }

  /** As `bestIndexes`. */
  best(count: number, admits: (index: number) => boolean = () => true, least = Number.MIN_VALUE): number[] {
    return bestIndexes(this.values, count, least, admits, this.scored.values);
  }

  clear(): void {
    const { values, scored } = this;
    for (let i = 0; i < scored.length; i++) values[scored.items[i]] = 0;
    scored.length = 0;
  }
}

const SPARES_KEPT = 12;
const spares: Scores[] = [];

/** Lends pooled scores to one search. In a large corpus, allocating them costs far more than clearing them. */
export class Scratch {
  readonly #lent: Scores[] = [];

  scores(length: number): Scores {
    const at = spares.findIndex(({ values }) => length <= values.length && values.length <= 2 * length);
    // New scores get spare room, so that they still fit after an update grows the corpus.
    const [scores] = at < 0 ? [new Scores(length + (length >> 4))] : spares.splice(at, 1);
    this.#lent.push(scores);
    return scores;
  }

  /** Returns the scores to the pool. They must not be used afterwards. */
  giveBack(): void {
    for (const scores of this.#lent) scores.clear();
    spares.unshift(...this.#lent.splice(0));
    spares.splice(SPARES_KEPT);
  }
}
