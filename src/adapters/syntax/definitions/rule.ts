/** The types and helpers for the rules that say which names a syntax node defines. */

import type { Definition, DefinitionKind } from '../../../core/chunking/outline';
import type { Node } from '../node';

export interface Found {
  kind: DefinitionKind;
  name?: Node | null;
  /** The container, if the syntax names it rather than nesting in it, as a Go receiver or `Class::method` does. */
  container?: string;
  /** The last node of the definition, where that is a sibling. */
  through?: Node;
  /** The first node of the definition, if that comes before the matched node. */
  from?: Node | null;
  /** The node only adds members to a type that is defined elsewhere. */
  extendsOnly?: boolean;
  /** The name is defined by assignment, so only the first assignment is a definition. */
  isAssigned?: boolean;
}

export type Rule =
  DefinitionKind | ((node: Node, enclosing: Definition | undefined, text: string) => Found | Found[] | undefined);
export type Rules = Record<string, Rule>;

export const field = (node: Node | null | undefined, name: string): Node | null =>
  node?.childForFieldName(name) ?? null;
export const all = (rule: Rule, types: string): Rules =>
  Object.fromEntries(types.split(' ').map((type) => [type, rule]));
export const firstOfType = (node: Node | null, type: string): Node | undefined => node?.descendantsOfType(type)[0];
export const isLocal = (enclosing: Definition | undefined): boolean =>
  enclosing?.kind === 'function' || enclosing?.kind === 'method';

export const withBody =
  (kind: DefinitionKind): Rule =>
  (node) =>
    field(node, 'body') ? { kind } : undefined;

/** Finds every name in a declaration such as `a, b int`. */
export const eachName = (node: Node, kind: DefinitionKind): Found[] =>
  node.childrenForFieldName('name').flatMap((name) => (name.isNamed ? { kind, name } : []));

/** The last part of the name: `save` of `models.User.save`. */
export function nameOf(node: Node): Node | undefined {
  let name = field(node, 'name') ?? node.namedChildren.find(({ type }) => /identifier$|^name$/.test(type));
  while (name && /^(qualified_identifier|scope_resolution|template_type|template_function)$/.test(name.type)) {
    name = field(name, 'name') ?? undefined;
  }
  return name;
}
