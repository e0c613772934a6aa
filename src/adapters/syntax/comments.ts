import type { Outline } from '../../core/chunking/outline';
import type { Grammar } from './grammars';
import type { Node } from './node';

export const COMMENT_TYPES = [
  'comment',
  'line_comment',
  'block_comment',
  'multiline_comment',
  'documentation_comment',
  'haddock',
];

/** Languages that document with something other than comments. */
const PROSE: Partial<Record<Grammar, (root: Node) => Node[]>> = {
  python: (root) =>
    root.descendantsOfType('expression_statement').filter(({ firstChild }) => firstChild?.type === 'string'),
  elixir: (root) =>
    root.descendantsOfType('unary_operator').filter(({ text }) => /^@(module|type)?doc\s+["~]/.test(text)),
};

export function findComments(grammar: Grammar, root: Node): Outline['comments'] {
  return [...root.descendantsOfType(COMMENT_TYPES), ...(PROSE[grammar]?.(root) ?? [])]
    .map(({ startIndex, endIndex }) => ({ start: startIndex, end: endIndex }))
    .sort((a, b) => a.start - b.start);
}
