import type { Definition, Outline } from '../../core/chunking/outline';
import { remembered } from '../../core/collections';
import type { Links } from '../../core/graph/links';
import { findComments } from './comments';
import { findDefinitions } from './definitions/find';
import { DEFINITION_RULES } from './definitions/rules';
import type { Grammar } from './grammars';
import { findLinks, IMPORT_READERS } from './imports';
import type { Node } from './node';

export interface Declarations extends Pick<Outline, 'comments'> {
  /** The key is the offset of each definition's name. */
  definitions: Map<number, Definition>;
  links: Links | undefined;
}

const typesByGrammar = new Map<Grammar, Record<'definitions' | 'imports', string[]>>();

export function declarationsIn(grammar: Grammar, root: Node, text: string): Declarations {
  const types = remembered(typesByGrammar, grammar, () => ({
    definitions: Object.keys(DEFINITION_RULES[grammar]),
    imports: Object.keys(IMPORT_READERS[grammar] ?? {}),
  }));
  return {
    definitions: findDefinitions(grammar, root.descendantsOfType(types.definitions), text),
    comments: findComments(grammar, root),
    links: findLinks(grammar, root, root.descendantsOfType(types.imports), text),
  };
}
