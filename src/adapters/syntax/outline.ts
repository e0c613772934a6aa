import type { Node } from 'web-tree-sitter';
import type { Outline } from '../../core/chunking/outline';
import { remembered } from '../../core/collections';
import { COMMENT_TYPES, findComments } from './comments';
import { DEFINITION_RULES } from './definition-rules';
import { findDefinitions } from './definitions';
import type { Grammar } from './grammars';
import { findLinks, linkNodeTypes } from './links';
import { findSeams } from './seams';

/** Asking a node for its type is a call into WASM. */
export interface TypedNode {
  node: Node;
  type: string;
}

const typesByGrammar = new Map<Grammar, Record<'comments' | 'definitions' | 'links', Set<string>>>();

/** One walk of the tree finds the nodes for everything, since a walk costs a sixth of the parse. */
export function outlineOf(grammar: Grammar, root: Node, text: string): Outline {
  const types = remembered(typesByGrammar, grammar, () => ({
    comments: new Set(COMMENT_TYPES),
    definitions: new Set(Object.keys(DEFINITION_RULES[grammar])),
    links: new Set(linkNodeTypes(grammar)),
  }));
  const nodes = { comments: [] as Node[], definitions: [] as TypedNode[], links: [] as TypedNode[] };
  for (const node of root.descendantsOfType([...new Set(Object.values(types).flatMap((set) => [...set]))])) {
    const { type } = node;
    if (types.comments.has(type)) nodes.comments.push(node);
    if (types.definitions.has(type)) nodes.definitions.push({ node, type });
    if (types.links.has(type)) nodes.links.push({ node, type });
  }
  const named = {
    definitions: findDefinitions(grammar, nodes.definitions, text),
    comments: findComments(grammar, root, nodes.comments),
  };
  const links = types.links.size > 0 ? findLinks(grammar, root, nodes.links, text, named) : undefined;
  return { ...named, links, seams: findSeams(root, text) };
}
