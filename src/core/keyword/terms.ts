/** Turns code and queries into the same terms: `parseHTTPHeader` is found by `header` and by `parse_http_header`. */
import { stem } from 'porter2';
import { memoised } from '../collections';

export const IDENTIFIER = /[\p{L}\p{N}\p{M}_]+/gu;
export const CJK = String.raw`\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}`;
const CJK_RUN = new RegExp(`([${CJK}]+)`, 'u');
const PART = new RegExp(
  String.raw`[${CJK}]+|\p{Lu}{2,}s(?!\p{Ll})|\p{Lu}+(?!\p{Ll})|\p{Lu}?(?:(?![${CJK}])[\p{Ll}\p{Lo}\p{Lm}\p{M}])+|\p{N}+`,
  'gu',
);
/** Nearly all identifiers are ASCII, and Unicode classes are several times slower. */
const ASCII = /^\w*$/;
const ONE_PLAIN_PART = /^([a-z]+|\d+)$/;
const ASCII_PART = /[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+/g;
const STARTS_WITH_DIGIT = /^\p{N}/u;

/** Longer identifiers are usually hashes or encoded data. */
const LONGEST_TERM = 80;

export function identifiersIn(text: string): string[] {
  return text.match(IDENTIFIER) ?? [];
}

/** `parseHTTPHeader2` gives parse, http, header, 2. */
export function partsOf(identifier: string): string[] {
  if (ONE_PLAIN_PART.test(identifier)) return [identifier];
  if (ASCII.test(identifier)) return (identifier.match(ASCII_PART) ?? []).map((part) => part.toLowerCase());
  return (identifier.normalize('NFC').match(PART) ?? []).map((part) => part.toLowerCase());
}

export function partSpans(identifier: string): [start: number, end: number][] {
  return [...identifier.matchAll(PART)].map(({ 0: part, index }) => [index, index + part.length]);
}

export function hasCjk(text: string): boolean {
  return CJK_RUN.test(text);
}

/** Returns the words that are worth embedding, so it drops numbers and single letters. */
export function wordsIn(text: string): string[] {
  return identifiersIn(text).flatMap(wordsOf);
}

export function wordsOf(identifier: string): string[] {
  if (identifier.length > LONGEST_TERM) return [];
  return partsOf(identifier).filter((part) => part.length > 1 && !STARTS_WITH_DIGIT.test(part));
}

export const termOf: (word: string) => string = memoised(stem);

/** The endings that a stem can have and its word not: `flying` gives fli, `dying` die, and `stability` stabl or stable. */
const CHANGED_ENDING = /(?<=.)(?:ie|(?<=b)le?|[eiy])$/;

/**
 * Finds the places in a text where one of these terms may be, far faster than splitting and stemming it. It also
 * finds every character that is not ASCII, since that may be written in other ways.
 */
export function termFinder(terms: readonly string[]): RegExp {
  const starts = terms
    .filter((term) => ASCII.test(term))
    .map((term) => [...term.replace(CHANGED_ENDING, '')].join('_*'));
  return new RegExp([...starts, '[^\\0-\\x7f]'].join('|'), 'i');
}

/** Normalises a name, so that `max_age`, `maxAge` and `MAX-AGE` are equal. */
export function wholeName(name: string): string {
  if (ASCII.test(name)) return name.replaceAll('_', '').toLowerCase();
  return identifiersIn(name).flatMap(partsOf).join('');
}

/** Returns an identifier's parts and their concatenation. CJK text gives its characters and their bigrams. */
export function termsOf(identifier: string): string[] {
  return mapTerms(identifier, termOf, (term) => term);
}

/** Maps an identifier's terms. `ofPart` gets a part before it is stemmed, so that it can cache by that. */
export function mapTerms<T>(identifier: string, ofPart: (part: string) => T, ofTerm: (term: string) => T): T[] {
  const ofRun = (run: string): T[] => {
    if (run.length > LONGEST_TERM) return [];
    const parts = partsOf(run);
    const terms = parts.map(ofPart);
    // Whole names are many and seldom repeat, so they bypass any cache.
    if (parts.length > 1) terms.push(ofTerm(stem(parts.join(''))));
    return terms;
  };
  if (ASCII.test(identifier)) return ofRun(identifier);
  return identifier
    .split(CJK_RUN)
    .flatMap((run, index) => (index % 2 === 1 ? [...characters(run), ...pairsOf(run)].map(ofTerm) : ofRun(run)));
}

/** Splitting and stemming dominate indexing, and code repeats its identifiers. */
export const cachedTermsOf: (identifier: string) => string[] = memoised(termsOf);

/** Single characters would match nearly everything, so a query uses them only when it has no pair. */
export function queryTermsOf(identifier: string): string[] {
  return identifier
    .split(CJK_RUN)
    .flatMap((run, index) => (index % 2 === 1 && characters(run).length > 1 ? pairsOf(run) : termsOf(run)));
}

function characters(run: string): string[] {
  return [...run.normalize('NFC')];
}

function pairsOf(run: string): string[] {
  const all = characters(run);
  return all.slice(1).map((second, i) => all[i] + second);
}
