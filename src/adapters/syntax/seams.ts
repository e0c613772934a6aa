/** Finds where chunks may start. It descends only into nodes that are too large for one chunk, so it is cheap. */

import { MAX_CHUNK } from '../../core/chunking/chunks';
import type { Seam } from '../../core/chunking/outline';
import type { Node } from './node';

const DEEPEST = 40;
const LEADS_INTO_NEXT = /comment|haddock|decorator|annotation|attribute_(item|list)|^(function_|method_)?signature$/;
const BODY = /(^|_)(block|body|declaration_list|compound_statement|body_statement)$/;
const ELIXIR_DOC = /^@(doc|spec|impl|typedoc)\b/;

export function findSeams(root: Node, text: string): Seam[] {
  const seams: Seam[] = [];
  const enter = (parent: Node, depth: number, leadStart: number): void => {
    let previous: Node | undefined;
    let start = leadStart;
    for (const node of parent.children) {
      const { startIndex, endIndex } = node;
      const attached = previous ? leadsInto(previous, node, text) : false;
      if (previous && !attached) start = startIndex;
      const { row, column } = node.startPosition;
      if (row !== seams.at(-1)?.row && startsItsLine(text, startIndex, column)) {
        seams.push({ row, depth, kind: attached ? 'attached' : kindOf(node, depth) });
      }
      if (depth < DEEPEST && endIndex - start > MAX_CHUNK) enter(node, depth + 1, start);
      previous = node;
    }
  };
  enter(root, 0, root.startIndex);
  return seams;
}

function startsItsLine(text: string, index: number, column: number): boolean {
  return column < 200 && text.slice(index - column, index).trim() === '';
}

function leadsInto(previous: Node, node: Node, text: string): boolean {
  if (
    !LEADS_INTO_NEXT.test(previous.type) &&
    !ELIXIR_DOC.test(text.slice(previous.startIndex, previous.startIndex + 9))
  )
    return false;
  const isTrailing = !startsItsLine(text, previous.startIndex, previous.startPosition.column);
  // Some grammars end a line comment after its line break.
  return !isTrailing && !/\n\s*\n/.test(text.slice(previous.endIndex - 1, node.startIndex));
}

function kindOf(node: Node, depth: number): Seam['kind'] {
  if (!node.isNamed || BODY.test(node.type)) return 'attached';
  const isBlock = depth === 0 || LEADS_INTO_NEXT.test(node.type) || node.endPosition.row > node.startPosition.row + 1;
  return isBlock ? 'block' : 'statement';
}
