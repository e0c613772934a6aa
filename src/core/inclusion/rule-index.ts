/** Finds the few gitignore rules that can match a path, so that not every rule is tested for every file. */
import { remembered } from '../collections';

const KEY_LENGTH = 3;

/** Finds the longest ASCII literal that every match contains, in lower case. It stops at an escape or a class. */
function longestLiteralIn(rule: string): string {
  const runs =
    rule
      .replace(/^!/, '')
      .replace(/[\\[].*/s, '')
      .toLowerCase()
      .match(/[\w.-]+/g) ?? [];
  return runs.reduce((longest, run) => (run.length > longest.length ? run : longest), '');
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
