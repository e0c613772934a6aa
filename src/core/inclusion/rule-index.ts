/** Finds the few gitignore rules that can match a path, so that not every rule is tested for every file. */
import { remembered } from '../collections';

const KEY_LENGTH = 3;

const longest = (runs: readonly string[]): string => runs.reduce((a, b) => (b.length > a.length ? b : a), '');

/** Finds the longest ASCII literal that every match contains, in lower case. It stops at an escape or a class. */
function longestLiteralIn(rule: string): string {
  const runs =
    rule
      .replace(/^!/, '')
      .replace(/[\\[].*/s, '')
      .toLowerCase()
      .match(/[\w.-]+/g) ?? [];
  return longest(runs);
}

export class RuleIndex {
  readonly #literals: string[];
  /** Each rule is filed under the least used trigram of its literal, or under '' if the literal is too short. */
  readonly #byKey = new Map<string, number[]>();

  constructor(rules: readonly string[]) {
    this.#literals = rules.map(longestLiteralIn);
    const used = (key: string): number => this.#byKey.get(key)?.length ?? 0;
    this.#literals.forEach((literal, rule) => {
      const [key = ''] = keysIn(literal).sort((a, b) => used(a) - used(b));
      remembered(this.#byKey, key, () => []).push(rule);
    });
  }

  /** Returns the ascending indexes of the rules that may match the path or one of its ancestors. */
  rulesFor(path: string): number[] {
    const lower = path.toLowerCase();
    const found = new Set<number>();
    for (const key of ['', ...keysIn(lower)])
      for (const rule of this.#byKey.get(key) ?? []) if (lower.includes(this.#literals[rule])) found.add(rule);
    return [...found].sort((a, b) => a - b);
  }
}

function keysIn(text: string): string[] {
  const keys: string[] = [];
  for (let at = 0; at + KEY_LENGTH <= text.length; at++) keys.push(text.slice(at, at + KEY_LENGTH));
  return keys;
}

/** A regex tries its alternatives one by one, so with more rules than this the index alone is quicker. */
const MOST_FILTERED_RULES = 1000;
/** Only these ASCII characters are taken to stand for themselves. Any other counts as a wildcard. */
const NOT_LITERAL = /[^\w.~#@+=,-]+/;

/** Returns a regex that accepts, among others, the last name of each path that a rule matches by itself. */
export function nameFilter(rules: readonly string[], ignoresCase: boolean): RegExp {
  if (rules.length > MOST_FILTERED_RULES) return /^/;
  // On Windows, the library takes a backslash for a slash.
  const [wholes, starts, ends, parts] = [[''], [], [], ['\\\\']] as string[][];
  for (const rule of rules) {
    const plain = rule.replace(/^\\[#!]|\[[!^]?[\w.-]+\]/g, '?');
    // An escape or a less simple class may hide a slash.
    if (/[\\[]/.test(plain)) return /^/;
    const name = plain.replace(/^!|\/$/g, '').replace(/.*\//s, '');
    const literals = name.split(NOT_LITERAL).map((literal) => literal.replace(/[.+]/g, '\\$&'));
    const [first, last] = [literals[0], literals[literals.length - 1]];
    if (literals.length === 1) wholes.push(first);
    else if (first.length > last.length) starts.push(first);
    else if (last) ends.push(last);
    else parts.push(longest(literals));
  }
  const anyOf = (literals: string[]): string => (literals.length > 0 ? `(?:${literals.join('|')})` : '[]');
  return new RegExp(`^${anyOf(wholes)}$|^${anyOf(starts)}|${anyOf(ends)}$|${anyOf(parts)}`, ignoresCase ? 'i' : '');
}
