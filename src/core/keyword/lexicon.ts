/** Numbers identifiers by the hashes that a scan gives them, so that only a new one is ever made into a string. */

import { firstWhere } from '../collections';
import { IntList } from '../int-list';
import { scanText, type TextScan, TOKEN } from '../text-scan';

/** The distinct identifiers of a text, as lexicon numbers, and how often each occurs. The next tally overwrites it. */
export interface Tally {
  numbers: Int32Array;
  counts: Int32Array;
  size: number;
}

const decoder = new TextDecoder('utf-16le');

export class Lexicon {
  /** An open-addressed table of pairs: an identifier's hash, and its number plus 1. */
  #slots = new Int32Array(256);
  /** The identifiers, joined. Number `n` ends at `#ends[n + 1]`. */
  #characters = new Uint16Array(512);
  readonly #ends = new IntList();
  /** By number, the identifier's place in the tally plus 1, while a tally is made. */
  readonly #places = new IntList();
  readonly #numbers = new IntList();
  readonly #counts = new IntList();

  constructor() {
    this.#ends.push(0);
  }

  get size(): number {
    return this.#ends.length - 1;
  }

  /** Tallies the identifiers between two offsets of a scanned text. */
  tally({ text, tokens }: TextScan, start = 0, end = text.length): Tally {
    const { START, END, HASH, SIZE } = TOKEN;
    const from = SIZE * firstWhere(tokens.length / SIZE, (i) => tokens[SIZE * i + END] > start);
    const to = SIZE * firstWhere(tokens.length / SIZE, (i) => tokens[SIZE * i + START] >= end);
    const cutsIdentifier = from < to && (tokens[from + START] < start || tokens[to - SIZE + END] > end);
    if (cutsIdentifier) return this.tally(scanText(text.slice(start, end)));
    const most = (to - from) / SIZE;
    const [numbers, counts] = [this.#numbers.reserve(most), this.#counts.reserve(most)];
    const places = this.#places.reserve(this.size + most);
    let size = 0;
    for (let at = from; at < to; at += SIZE) {
      const hash = tokens[at + HASH];
      const number = this.#numberOf(text, tokens[at + START], tokens[at + END], hash ^ (hash >>> 15));
      if (places[number] > 0) counts[places[number] - 1]++;
      else {
        numbers[size] = number;
        counts[size] = 1;
        places[number] = ++size;
      }
    }
    for (let i = 0; i < size; i++) places[numbers[i]] = 0;
    return { numbers, counts, size };
  }

  identifier(number: number): string {
    const { items: ends } = this.#ends;
    const units = this.#characters.subarray(ends[number], ends[number + 1]);
    // A call with arguments is quicker than the decoder, but their number is limited.
    return units.length < 1000 ? Reflect.apply(String.fromCharCode, null, units) : decoder.decode(units);
  }

  #numberOf(text: string, from: number, to: number, hash: number): number {
    const slots = this.#slots;
    const characters = this.#characters;
    const ends = this.#ends.items;
    const mask = slots.length - 2;
    let slot = (hash << 1) & mask;
    for (; slots[slot + 1] !== 0; slot = (slot + 2) & mask) {
      if (slots[slot] !== hash) continue;
      const number = slots[slot + 1] - 1;
      let known = ends[number];
      if (ends[number + 1] - known !== to - from) continue;
      let at = from;
      while (at < to && text.charCodeAt(at) === characters[known++]) at++;
      if (at === to) return number;
    }
    return this.#add(text, from, to, hash, slot);
  }

  #add(text: string, from: number, to: number, hash: number, slot: number): number {
    let end = this.#ends.items[this.size];
    if (end + to - from > this.#characters.length) {
      const larger = new Uint16Array(2 * (end + to - from));
      larger.set(this.#characters);
      this.#characters = larger;
    }
    for (let at = from; at < to; at++) this.#characters[end++] = text.charCodeAt(at);
    this.#ends.push(end);
    this.#slots[slot] = hash;
    this.#slots[slot + 1] = this.size;
    if (4 * this.size > this.#slots.length) this.#slots = doubled(this.#slots);
    return this.size - 1;
  }
}

function doubled(old: Int32Array): Int32Array<ArrayBuffer> {
  const slots = new Int32Array(2 * old.length);
  const mask = slots.length - 2;
  for (let from = 0; from < old.length; from += 2) {
    if (old[from + 1] === 0) continue;
    let slot = (old[from] << 1) & mask;
    while (slots[slot + 1] !== 0) slot = (slot + 2) & mask;
    slots[slot] = old[from];
    slots[slot + 1] = old[from + 1];
  }
  return slots;
}

/** A list of numbers for each identifier of a lexicon, such as its terms. Each is derived once, at its first use. */
export class DerivedLists {
  /** Each list is its length, followed by its items. */
  readonly lists = new IntList();
  readonly #starts = new IntList();
  readonly #lexicon: Lexicon;
  readonly #derive: (identifier: string) => readonly number[];

  constructor(lexicon: Lexicon, derive: (identifier: string) => readonly number[]) {
    this.#lexicon = lexicon;
    this.#derive = derive;
    // No list starts at 0, which stands for one that is not derived yet.
    this.lists.push(0);
  }

  /** Where the identifier's list is in `lists`. */
  startOf(number: number): number {
    const starts = this.#starts.reserve(number + 1);
    if (starts[number] > 0) return starts[number];
    const derived = this.#derive(this.#lexicon.identifier(number));
    starts[number] = this.lists.length;
    this.lists.push(derived.length);
    for (const item of derived) this.lists.push(item);
    return starts[number];
  }
}
