import { identifiersIn } from './terms';

/** The distinct identifiers of a text, as lexicon numbers, and how often each occurs. */
export interface Tally {
  numbers: number[];
  counts: number[];
}

/** Numbers identifiers, so that data about each can be kept in an array instead of a hash table. */
export class Lexicon {
  readonly #identifiers: string[] = [];
  readonly #numbers = new Map<string, number>();
  readonly #counts: number[] = [];

  tally(text: string): Tally {
    const numbers: number[] = [];
    for (const identifier of identifiersIn(text)) {
      let number = this.#numbers.get(identifier);
      if (number === undefined) {
        number = this.#identifiers.push(identifier) - 1;
        this.#numbers.set(identifier, number);
        this.#counts.push(0);
      }
      if (this.#counts[number]++ === 0) numbers.push(number);
    }
    const counts: number[] = [];
    for (const number of numbers) {
      counts.push(this.#counts[number]);
      this.#counts[number] = 0;
    }
    return { numbers, counts };
  }

  /** Returns a cached lookup by identifier number, so `derive` runs at most once for each identifier. */
  table<T>(derive: (identifier: string) => T): (number: number) => T {
    const values: (T | undefined)[] = [];
    return (number) => {
      while (values.length <= number) values.push(undefined);
      values[number] ??= derive(this.#identifiers[number]);
      return values[number];
    };
  }
}
