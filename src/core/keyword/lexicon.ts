import { identifiersIn } from './terms';

/** The different identifiers of a text by their numbers, with how often each stands in it. */
export interface Tally {
  numbers: number[];
  counts: number[];
}

/** Numbers the identifiers of some texts, so that what is known of each can be kept in an array and not in a hash table. */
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

  /** `derive` runs once for each identifier that is asked for. */
  table<T>(derive: (identifier: string) => T): (number: number) => T {
    const values: (T | undefined)[] = [];
    return (number) => {
      while (values.length <= number) values.push(undefined);
      values[number] ??= derive(this.#identifiers[number]);
      return values[number];
    };
  }
}
