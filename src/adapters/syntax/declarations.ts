import type { Node } from 'web-tree-sitter';
import type { Definition, Outline } from '../../core/chunking/outline';
import { remembered } from '../../core/collections';
import type { Links } from '../../core/graph/links';
import { COMMENT_TYPES, findComments } from './comments';
import { findDefinitions, type TypedNode } from './definitions/find';
import { DEFINITION_RULES } from './definitions/rules';
import type { Grammar } from './grammars';
import { findLinks, IMPORT_READERS } from './imports';

export interface Declarations extends Pick<Outline, 'comments'> {
  /** The key is the offset of each definition's name. */
  definitions: Map<number, Definition>;
  links: Links | undefined;
}

const typesByGrammar = new Map<Grammar, Record<'comments' | 'definitions' | 'imports', Set<string>>>();

/** Finds comments, definitions and imports in one walk, since each walk costs a sixth of the parse time. */
export function declarationsIn(grammar: Grammar, root: Node, text: string): Declarations {
  const types = remembered(typesByGrammar, grammar, () => ({
    comments: new Set(COMMENT_TYPES),
    definitions: new Set(Object.keys(DEFINITION_RULES[grammar])),
    imports: new Set(Object.keys(IMPORT_READERS[grammar] ?? {})),
  }));
  const nodes = { comments: [] as Node[], definitions: [] as TypedNode[], imports: [] as TypedNode[] };
  for (const node of root.descendantsOfType([...new Set(Object.values(types).flatMap((set) => [...set]))])) {
    const { type } = node;
    if (types.comments.has(type)) nodes.comments.push(node);
    if (types.definitions.has(type)) nodes.definitions.push({ node, type });
    if (types.imports.has(type)) nodes.imports.push({ node, type });
  }
  return {
    definitions: findDefinitions(grammar, nodes.definitions, text),
    comments: findComments(grammar, root, nodes.comments),
    links: findLinks(grammar, root, nodes.imports, text),
  };
}
