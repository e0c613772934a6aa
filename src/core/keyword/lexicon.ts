/** Numbers identifiers by a running hash of their characters, so that only a new one is ever made into a string. */
import { IntList } from '../int-list';
import { identifiersIn } from './terms';

/** The distinct identifiers of a text, as lexicon numbers, and how often each occurs. The next tally overwrites it. */
export interface Tally {
  numbers: Int32Array;
  counts: Int32Array;
  size: number;
}

const UNKNOWN = 0;
const IN_IDENTIFIER = 1;
const BETWEEN = 2;
const KINDS = new Uint8Array(2 ** 16);
const decoder = new TextDecoder('utf-16le');

/** Surrogates stay unknown in the table, since it takes the pair to tell. */
function kindAt(units: Uint16Array, at: number): number {
  const unit = units[at];
  const isSurrogate = unit >> 11 === 0x1b;
  const first = unit >> 10 === 0x37 ? at - 1 : at;
  const character = isSurrogate ? String.fromCharCode(units[first], units[first + 1]) : String.fromCharCode(unit);
  const kind = identifiersIn(character)[0] === character ? IN_IDENTIFIER : BETWEEN;
  if (!isSurrogate) KINDS[unit] = kind;
  return kind;
}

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

  tally(units: Uint16Array, start = 0, end = units.length): Tally {
    const most = (end - start + 1) >> 1;
    const [numbers, counts] = [this.#numbers.reserve(most), this.#counts.reserve(most)];
    const places = this.#places.reserve(this.size + most);
    const kinds = KINDS;
    let size = 0;
    for (let at = start; at < end; at++) {
      if (kinds[units[at]] === BETWEEN) continue;
      const from = at;
      let hash = 0x811c9dc5 | 0;
      for (; at < end; at++) {
        const kind = kinds[units[at]];
        if (kind !== IN_IDENTIFIER && (kind !== UNKNOWN || kindAt(units, at) === BETWEEN)) break;
        hash = Math.imul(hash ^ units[at], 0x01000193);
      }
      if (at === from) continue;
      const number = this.#numberOf(units, from, at, hash ^ (hash >>> 15));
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

  #numberOf(units: Uint16Array, from: number, to: number, hash: number): number {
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
      while (at < to && units[at] === characters[known++]) at++;
      if (at === to) return number;
    }
    return this.#add(units, from, to, hash, slot);
  }

  #add(units: Uint16Array, from: number, to: number, hash: number, slot: number): number {
    let end = this.#ends.items[this.size];
    if (end + to - from > this.#characters.length) {
      const larger = new Uint16Array(2 * (end + to - from));
      larger.set(this.#characters);
      this.#characters = larger;
    }
    for (let at = from; at < to; at++) this.#characters[end++] = units[at];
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
