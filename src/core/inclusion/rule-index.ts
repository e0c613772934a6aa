/** Finds the few gitignore rules that can match a path, so that a long ignore file does not cost its length for every file. */
import { remembered } from '../collections';

const KEY_LENGTH = 3;

/** Runs of plain ASCII, which a match has in some letter case. An escape or a class may stand for anything. */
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
  /** Each rule is under the least used piece of its literal. Those with a shorter literal are under ''. */
  readonly #byKey = new Map<string, number[]>();

  constructor(rules: readonly string[]) {
    this.#literals = rules.map(longestLiteralIn);
    const used = (key: string): number => this.#byKey.get(key)?.length ?? 0;
    this.#literals.forEach((literal, rule) => {
      const [key = ''] = keysIn(literal).sort((a, b) => used(a) - used(b));
      remembered(this.#byKey, key, () => []).push(rule);
    });
  }

  /** Their places in the file, in order. It has those too that match a folder above the path. */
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
