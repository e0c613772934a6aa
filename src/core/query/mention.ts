/** What a file must contain to matter to a question. It is tested on files that no index covers yet. */
import type { Literals } from '../ngram/trigrams';
import type { Expression } from './expression';
import { Matcher } from './matcher';
import { escapeRegex } from './pattern';

export interface Mention {
  literals: Literals;
  /** A regex that the text must match too. */
  pattern?: { source: string; flags: string };
}

/** One pass with many alternatives costs about as much as this many with one each. */
const MOST_PASSES = 6;

export const ANYTHING: Mention = { literals: { all: [] } };

const requiresNothing = (literals: Literals): boolean =>
  typeof literals === 'string'
    ? literals === ''
    : 'all' in literals
      ? literals.all.every(requiresNothing)
      : literals.any.some(requiresNothing);

export const isAnything = ({ literals, pattern }: Mention): boolean => !pattern && requiresNothing(literals);

/** Files that meet a `symbol:` condition are left out, since they are found by `mentionOfName`. */
export function mentionOfConditions(expression: Expression): Mention {
  const literalsOf = (one: Expression): Literals => {
    if ('operands' in one)
      return one.name === 'or' ? { any: one.operands.map(literalsOf) } : { all: one.operands.map(literalsOf) };
    if (one.name === 'symbol') return { any: [] };
    return one.name === 'text' ? new Matcher(one.pattern).literals : ANYTHING.literals;
  };
  return { literals: literalsOf(expression) };
}

/** `name` is normalised as by `wholeName`, so `maxage` is mentioned by `max_age`, `maxAge` and `MAX-AGE`. */
export function mentionOfName(name: string, { mayBePart = false } = {}): Mention {
  const [first, ...rest] = [...name].map((character) => (character < '\x80' ? escapeRegex(character) : '.{1,4}'));
  if (first === undefined) return ANYTHING;
  // The look-behind follows the first letter, so that the engine can skip ahead to that letter.
  const [before, after] = mayBePart
    ? ['', '']
    : [String.raw`(?<![a-z\d]_{0,9}${first})`, String.raw`(?!_{0,9}[a-z\d])`];
  const source = [first + (name < '\x80' ? before : ''), ...rest].join(String.raw`[^a-z\d\n]{0,9}`) + after;
  return { ...ANYTHING, pattern: { source, flags: 'i' } };
}

/** The name as it is written, and not as a part of a longer one. */
export function mentionOfWord(name: string): Mention {
  const [before, after] = [/^\w/, /\w$/].map((edge) => (edge.test(name) ? '\\b' : ''));
  return { literals: name, pattern: { source: before + escapeRegex(name) + after, flags: '' } };
}

/** The test is for a file's text as it is on disk. It can pass a text that has no match, but fails none that has one. */
export function mentionTest({ literals, pattern }: Mention): (text: string) => boolean {
  const [hasLiterals, regex] = [literalsTest(literals), pattern && new RegExp(pattern.source, pattern.flags)];
  return (text) => hasLiterals(text) && (!regex || text.search(regex) >= 0);
}

/** Returns a test of whether a text has any of the mentions whose numbers are given. It can also pass it for another. */
export function anyMentionTest(mentions: readonly Mention[]): (text: string, tried: readonly number[]) => boolean {
  const tests = mentions.map(mentionTest);
  const isJoinable = mentions.every(({ pattern }) => pattern && pattern.flags === mentions[0].pattern?.flags);
  const joined =
    isJoinable && new RegExp(mentions.map(({ pattern }) => pattern?.source).join('|'), mentions[0]?.pattern?.flags);
  return (text, tried) =>
    joined && tried.length > MOST_PASSES ? joined.test(text) : tried.some((i) => tests[i](text));
}

/** The long s and the Kelvin sign match ASCII letters when case is ignored. */
const ALIKE: Record<string, string> = { s: '[s\u017f]', k: '[k\u212a]', '\u017f': '[s\u017f]', '\u212a': '[k\u212a]' };

function literalsTest(literals: Literals): (text: string) => boolean {
  if (typeof literals !== 'string') {
    const tests = ('all' in literals ? literals.all : literals.any).map(literalsTest);
    return 'all' in literals ? (text) => tests.every((test) => test(text)) : (text) => tests.some((test) => test(text));
  }
  // A private key is indexed as asterisks, which its file does not have.
  const pieces = literals.split('*').map((piece) => {
    const units = piece.split('').map((unit) => ALIKE[unit] ?? ALIKE[unit.toLowerCase()] ?? escapeRegex(unit));
    return new RegExp(units.map((unit) => (unit < '\x80' ? unit : '[^\\0-\\x7f]')).join(''), 'i');
  });
  return (text) => pieces.every((piece) => piece.test(text));
}
