/** Decides whether a string in the code wrote a row of a log. */
import { sum } from '../collections';
import type { Span } from '../keyword/highlight';
import { CJK, termsOf } from '../keyword/terms';
import type { Template } from './templates';

const LONGEST_MESSAGE = 600;
const MOST_WORDS = 40;
/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
const WORD = new RegExp(String.raw`[${CJK}]|(?<![\d_])(?![${CJK}])\p{L}(?:(?![${CJK}])[\p{L}\p{M}\p{N}_])*`, 'gu');
/** A match with fewer letters, or of one word, would be chance. */
const LEAST_LETTERS = 8;
/** A string with this many characters of its own is the source, whatever stands for its values. */
const BEYOND_DOUBT = 32;
const MOST_WORDS_IN_VALUES = 4;
/** What may stand just before a message: a logger's prefix, or the message of an error that wraps it. */
const BEFORE = /(?:^|[:\]|>)"'`=.,;([-] ?|[\d/.]\S* |\b(?:trace|debug|info|notice|warn|warning|error|fatal) )$/;
/** What may follow one: a cause, another sentence, or a logger's fields. */
const AFTER = /^(?: ?(?:$|[:,.;!([{"'`|)\]-])| [\w.]+=| at | in \S+[:/])/;

export interface MessageMatch {
  /** The number of characters that the template explains, less a charge for its texts that the message lacks. */
  score: number;
  /** The share of the message's characters that are the template's own. */
  share: number;
  /** From the template's first text to its last. */
  span: Span;
}

const lengthOf = (text: string): number => text.replaceAll(' ', '').length;
const isLetter = (character = ''): boolean => /[\p{L}\p{N}_]/u.test(character);

/** One row of a pasted text. */
export class Message {
  readonly text: string;
  /** One term for each different word. */
  readonly terms: string[];
  readonly #lower: string;
  readonly #pairs: Set<string>;

  constructor(row: string) {
    this.text = row.slice(0, LONGEST_MESSAGE).replace(/\s+/g, ' ').trim();
    this.#lower = this.text.toLowerCase();
    const words = [...this.text.matchAll(WORD)].slice(0, MOST_WORDS);
    this.terms = [...new Set(words.flatMap(([word]) => termsOf(word).slice(-1)))];
    this.#pairs = new Set(
      words.slice(1).map(({ 0: word, index }, i) => this.text.slice(words[i].index, index + word.length).toLowerCase()),
    );
  }

  /** Returns the length of the message's pairs of neighbouring words that a text has too. */
  pairsIn(text: string): number {
    const lower = text.toLowerCase();
    return sum([...this.#pairs].map((pair) => (lower.includes(pair) ? pair.length : 0)));
  }

  match({ parts: given }: Template): MessageMatch | undefined {
    const longest = given.reduce((best, part, i) => (part.length > given[best].length ? i : best), 0);
    if (!this.#lower.includes(given[longest].trim().toLowerCase())) return undefined;
    const parts = given.map((part) => part.toLowerCase());
    const places = this.#placesOf(parts, longest);
    if (!places) return undefined;
    const found = parts.flatMap((part, i) => (part && places[i] >= 0 ? i : []));
    const own = found.map((i) => parts[i]).join(' ');
    const letters = own.match(/\p{L}/gu)?.length ?? 0;
    // Chinese and Japanese have no spaces, and say more with each letter.
    const isSubstantial = /\P{ASCII}{4}/u.test(own) || (letters >= LEAST_LETTERS && /\p{L}\S* .*\p{L}/u.test(own));
    if (!isSubstantial) return undefined;
    const [first, last] = [found[0], found[found.length - 1]];
    const span: Span = [places[first], places[last] + parts[last].length];
    if (first === 0 && !BEFORE.test(this.#lower.slice(Math.max(0, span[0] - 60), span[0]))) return undefined;
    const isFinished = /[.!?]$/.test(parts[last]);
    if (last === parts.length - 1 && !isFinished && !AFTER.test(this.#lower.slice(span[1]))) return undefined;
    const [matched, missed] = [lengthOf(own), sum(parts.map((part, i) => (places[i] < 0 ? lengthOf(part) : 0)))];
    if (missed > matched / 4) return undefined;
    if (
      matched < BEYOND_DOUBT &&
      this.#wordsInValues(found.map((i) => [places[i], places[i] + parts[i].length])) > MOST_WORDS_IN_VALUES
    )
      return undefined;
    const hasSameCase = found.every((i) => this.text.startsWith(given[i], places[i]));
    return { score: matched - 2 * missed + Number(hasSameCase), share: matched / lengthOf(this.text), span };
  }

  /** Counts the plain words between a template's texts, and beside them in the same clause. Values are seldom sentences. */
  #wordsInValues(spans: readonly Span[]): number {
    const text = this.#lower;
    const [start, end] = [spans[0][0], spans[spans.length - 1][1]];
    const before = text
      .slice(0, start)
      .split(/[:\]|.] /)
      .at(-1);
    const after = /[:.] ?$/.test(text.slice(0, end)) ? '' : text.slice(end).split(/[:(]|[.,;] /)[0];
    const between = spans.slice(1).map(([from], i) => text.slice(spans[i][1], from));
    const values = [before, ...between, after].join(' ').replace(/(["'`]).*?\1/g, '');
    return values.match(/(?<!\S)\p{L}+[.,]?(?!\S)/gu)?.length ?? 0;
  }

  /** Finds the longest part, and then the others on each side of it. One that is not there gets -1. */
  #placesOf(parts: readonly string[], longest: number): number[] | undefined {
    const text = this.#lower;
    // A value can be empty, and then the spaces around it have become one.
    const find = (part: string, look: (part: string) => number): number => {
      const at = look(part);
      return at < 0 && part.trim() ? look(part.trim()) : at;
    };
    const places = parts.map(() => -1);
    places[longest] = find(parts[longest], (part) => text.indexOf(part));
    if (places[longest] < 0 || (longest === 0 && isLetter(text[places[0] - 1]))) return undefined;
    for (let [i, end] = [longest - 1, places[longest]]; i >= 0; i--) {
      places[i] = find(parts[i], (part) => (end < part.length ? -1 : text.lastIndexOf(part, end - part.length)));
      if (places[i] >= 0) end = places[i];
    }
    for (let [i, from] = [longest + 1, places[longest] + parts[longest].trimEnd().length]; i < parts.length; i++) {
      // A value may contain the short text that closes the message, such as a quote.
      const closes = i === parts.length - 1 && text.endsWith(parts[i]) && text.length - parts[i].length >= from;
      places[i] = closes ? text.length - parts[i].length : find(parts[i], (part) => text.indexOf(part, from));
      if (places[i] >= 0) from = places[i] + parts[i].trimEnd().length;
    }
    return places;
  }
}

const KEYS = [
  // A constant, or a key in an object, a properties file or YAML.
  /([\w.-]{4,80})["']?(?: *:[^=\n"']{0,40})? *(?:=>?|:) *(?:[\w.:]{1,40}\(|\()?\s*[rf@$]?$/,
  /(?:name|key|id)="([\w.-]{4,80})"[^>]{0,80}>\s*(?:<value>)?$/,
  /#define (\w{4,80}) [\s\\]*$/,
  // A member of an enum.
  /\n *([A-Z][A-Z\d_]{3,80})\((?:\d+, *)?$/,
];

/** The name by which other code refers to a string, given the text before it. */
export function keyOf(before: string): string | undefined {
  return KEYS.map((pattern) => pattern.exec(before)?.[1]).find(Boolean);
}
