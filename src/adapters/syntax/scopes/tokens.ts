/** Reads names from code that has no syntax tree, such as a macro's arguments, by the punctuation around each. */
import { type Expression, UNKNOWN } from '../../../core/graph/scopes';
import type { SyntaxNode } from './tree';
import type { Walk } from './walk';

const WORD = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const JOINER = /^\s*(\??\.|::|->)\s*$/;

export function wordsIn(node: SyntaxNode, start = node.start, end = node.end): SyntaxNode[] {
  return [...node.source.slice(start, end).matchAll(WORD)].map(({ 0: word, index }) =>
    node.part(start + index, word.length),
  );
}

/** Local variables are unknown here, so each use is a guess unless `isSure` says otherwise. */
export function readWords(words: readonly SyntaxNode[], walk: Walk, isSure = (_isCall: boolean) => false): void {
  let previous: Expression = UNKNOWN;
  words.forEach((word, i) => {
    const { source, start, end } = word;
    const gap = source.slice(Math.max(words[i - 1]?.end ?? 0, start - 40), start);
    const of = JOINER.test(gap) && i > 0 ? previous : /[^.]\.$|->$/.test(gap) ? UNKNOWN : undefined;
    const isCall = source[end] === '(';
    previous = walk.isDefinition(word)
      ? UNKNOWN
      : walk.use(word, of, { kind: isCall ? 'call' : 'use', isGuess: !isSure(isCall) });
  });
}
