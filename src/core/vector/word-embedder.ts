/** Embeds text from a transformer's word table alone. Without inference, it is fast enough for every chunk. */

import { memoised, remembered } from '../collections';
import { IntList } from '../int-list';
import { DerivedLists, Lexicon, type Tally } from '../keyword/lexicon';
import { wordsOf } from '../keyword/terms';
import { scanText } from '../text-scan';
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
}

const RANK_OF_SPLIT_WORDS = 30_000;
const RANK_AT_HALF_WEIGHT = 300;

export class WordEmbedder {
  readonly #table: WordTable;
  readonly #wordOf = memoised((word) => this.#weigh(word));

  constructor(table: WordTable) {
    this.#table = table;
  }

  get width(): number {
    return this.#table.width;
  }

  embed(text: string): Vector {
    const lexicon = new Lexicon();
    return this.over(lexicon)(lexicon.tally(scanText(text)));
  }

  /** Returns an embedder for texts that `lexicon` has already tallied. */
  over(lexicon: Lexicon): (tally: Tally) => Vector {
    const words: Word[] = [];
    const numbers = new Map<string, number>();
    const numberOf = (word: string): number => remembered(numbers, word, () => words.push(this.#wordOf(word)) - 1);
    const wordsByIdentifier = new DerivedLists(lexicon, (identifier) => wordsOf(identifier).map(numberOf));
    const counters = new IntList();
    return (tally) => {
      const met: number[] = [];
      for (let i = 0; i < tally.size; i++) {
        const start = wordsByIdentifier.startOf(tally.numbers[i]);
        const lists = wordsByIdentifier.lists.items;
        const counts = counters.reserve(words.length);
        for (let at = start + 1; at <= start + lists[start]; at++) {
          if (counts[lists[at]] === 0) met.push(lists[at]);
          counts[lists[at]] += tally.counts[i];
        }
      }
      const rows: number[] = [];
      const weights: number[] = [];
      for (const number of met) {
        const count = counters.items[number];
        const weight = words[number].weight * (count > 1 ? 1 + Math.log(count) : 1);
        for (const row of words[number].rows) {
          rows.push(row);
          weights.push(weight);
        }
        counters.items[number] = 0;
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
    return { rows, weight: rank / (rank + RANK_AT_HALF_WEIGHT) / Math.sqrt(squares) };
  }
}
