/** Embeds text from a transformer's word table alone. Without inference, it is fast enough for every chunk. */

import { memoised, remembered } from '../collections';
import { Lexicon, type Tally } from '../keyword/lexicon';
import { wordsIn } from '../keyword/terms';
import { quantise, type Vector } from './vectors';

export interface WordTable {
  width: number;
  /** The rows of a word's pieces; none for a word outside the vocabulary. */
  rowsOf(word: string): number[];
  /** Rows before this one are special tokens and single characters. The rest are in order of frequency. */
  firstWordRow: number;
  /** Sums the rows, each minus the table's mean and times its weight. The result is valid until the next call. */
  weightedSum(rows: readonly number[], weights: readonly number[]): Float32Array;
}

interface Word {
  rows: number[];
  /** This factor for each of its rows makes the word a unit vector, and then scales it by its rarity. */
  weight: number;
  text: string;
}

const RANK_OF_SPLIT_WORDS = 30_000;
const RANK_AT_HALF_WEIGHT = 300;

export class WordEmbedder {
  readonly #table: WordTable;
  readonly #wordOf = memoised((word) => this.#weigh(word));
  readonly #wordsOf = memoised((identifier) => wordsIn(identifier).map(this.#wordOf));

  constructor(table: WordTable) {
    this.#table = table;
  }

  get width(): number {
    return this.#table.width;
  }

  embed(text: string): Vector {
    const lexicon = new Lexicon();
    return this.over(lexicon)(lexicon.tally(text));
  }

  /** Returns an embedder for texts that `lexicon` has already tallied. */
  over(lexicon: Lexicon): (tally: Tally) => Vector {
    // Counters are keyed by text, since the cache may evict a `Word` and return a new object for the same word.
    const counters = new Map<string, { word: Word; count: number }>();
    const countersOf = lexicon.table((identifier) =>
      this.#wordsOf(identifier).map((word) => remembered(counters, word.text, () => ({ word, count: 0 }))),
    );
    return ({ numbers, counts }) => {
      const met: { word: Word; count: number }[] = [];
      for (let i = 0; i < numbers.length; i++) {
        for (const counter of countersOf(numbers[i])) {
          if (counter.count === 0) met.push(counter);
          counter.count += counts[i];
        }
      }
      const rows: number[] = [];
      const weights: number[] = [];
      for (const counter of met) {
        const weight = counter.word.weight * (counter.count > 1 ? 1 + Math.log(counter.count) : 1);
        for (const row of counter.word.rows) {
          rows.push(row);
          weights.push(weight);
        }
        counter.count = 0;
      }
      return quantise(this.#table.weightedSum(rows, weights));
    };
  }

  #weigh(word: string): Word {
    const rows = this.#table.rowsOf(word);
    const vector = this.#table.weightedSum(
      rows,
      rows.map(() => 1),
    );
    let squares = 0;
    for (let i = 0; i < vector.length; i++) squares += vector[i] * vector[i];
    const rank = rows.length === 1 ? Math.max(1, rows[0] - this.#table.firstWordRow + 1) : RANK_OF_SPLIT_WORDS;
    return { text: word, rows, weight: rank / (rank + RANK_AT_HALF_WEIGHT) / Math.sqrt(squares) };
  }
}
