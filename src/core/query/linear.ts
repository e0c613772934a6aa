/** Translates a JavaScript regex for RE2, which matches in linear time and reports the literals that a match needs. */
import { parseRegExpLiteral, visitRegExpAST } from '@eslint-community/regexpp';
import { RE2JS } from 're2js';
import type { Literals } from '../ngram/trigrams';
import type { Pattern } from './pattern';

export interface LinearRegex {
  regex: RE2JS;
  /** False where lookarounds or backreferences were left out, so that it matches more than the pattern does. */
  isExact: boolean;
  literals: Literals;
}

/** RE2JS's internal tree of a pattern's required literals. */
interface Prefilter {
  type: number;
  str: string;
  subs: Prefilter[];
}
const PREFILTER = { exact: 1, or: 3 };

/** These ranges spell out JavaScript's `\s` and `\S`, since RE2's `\s` covers only ASCII. */
const SPACES = String.raw`\t-\r \xa0\x{1680}\x{2000}-\x{200a}\x{2028}\x{2029}\x{202f}\x{205f}\x{3000}\x{feff}`;
const NOT_SPACES = String.raw`\x00-\x08\x0e-\x1f!-\x9f\xa1-\x{167f}\x{1681}-\x{1fff}\x{200b}-\x{2027}\x{202a}-\x{202e}\x{2030}-\x{205e}\x{2060}-\x{2fff}\x{3001}-\x{fefe}\x{ff00}-\x{10ffff}`;
const EVERYTHING = String.raw`\x00-\x{10ffff}`;

/** Returns undefined if RE2 rejects the pattern, as it does a repeat count above 1,000. */
export function linearRegex(pattern: Pattern): LinearRegex | undefined {
  const { flags, isMultiline } = pattern;
  try {
    const { source, isExact } = translate(pattern);
    const shared = RE2JS.MULTILINE | (isMultiline && flags.includes('s') ? RE2JS.DOTALL : 0);
    // RE2JS finds no literals when case is ignored, so they come from a case-sensitive copy. Trigrams ignore case.
    const cased = RE2JS.compile(source, shared);
    const regex = flags.includes('i') ? RE2JS.compile(source, shared | RE2JS.CASE_INSENSITIVE) : cased;
    return { regex, isExact, literals: literalsOf(cased.re2().prefilter) };
  } catch {
    return undefined;
  }
}

function literalsOf(prefilter: Prefilter | null): Literals {
  if (prefilter?.type === PREFILTER.exact) return prefilter.str;
  const inner = prefilter?.subs.map(literalsOf) ?? [];
  return prefilter?.type === PREFILTER.or ? { any: inner } : { all: inner };
}

function translate({ source, flags }: Pattern): { source: string; isExact: boolean } {
  const literal = String(new RegExp(source, flags));
  const tree = parseRegExpLiteral(literal);
  let [translated, copiedTo, isExact] = ['', tree.pattern.start, true];
  const replace = ({ start, end }: { start: number; end: number }, text: string): void => {
    // A node inside one that was already replaced is skipped.
    if (start < copiedTo) return;
    translated += literal.slice(copiedTo, start) + text;
    copiedTo = end;
  };
  const loosen = (node: { start: number; end: number }, text: string): void => {
    isExact = false;
    replace(node, text);
  };
  visitRegExpAST(tree, {
    onAssertionEnter(node) {
      if (node.kind === 'lookahead' || node.kind === 'lookbehind') loosen(node, '(?:)');
    },
    onBackreferenceEnter: (node) => loosen(node, '(?s:.*)'),
    onCharacterClassEnter(node) {
      if (node.elements.length === 0) replace(node, node.negate ? `[${EVERYTHING}]` : `[^${EVERYTHING}]`);
    },
    onCharacterSetEnter(node) {
      if (node.kind !== 'space') return;
      const ranges = node.negate ? NOT_SPACES : SPACES;
      replace(node, node.parent.type === 'CharacterClass' ? ranges : `[${ranges}]`);
    },
    onCharacterEnter(node) {
      if (/^\p{ASCII}/u.test(node.raw)) replace(node, `\\x{${node.value.toString(16)}}`);
    },
  });
  return { source: translated + literal.slice(copiedTo, tree.pattern.end), isExact };
}
