/** The form of a rule that says which names a syntax node defines, and the pieces that rules are made of. */
import type { Node } from 'web-tree-sitter';
import type { Definition, DefinitionKind } from '../../../core/chunking/outline';

export interface Found {
  kind: DefinitionKind;
  name?: Node | null;
  /** Where the syntax names it instead of nesting: a Go receiver, `Class::method`. */
  container?: string;
  /** The last node of the definition, where that is a sibling. */
  through?: Node;
  /** Where it starts, if that is before the node. */
  from?: Node | null;
  /** It adds members to a type that is defined elsewhere. */
  extendsOnly?: boolean;
  /** Defined by assigning to it, so a later assignment is a use. */
  isAssigned?: boolean;
}

export type Rule =
  DefinitionKind | ((node: Node, around: Definition | undefined, text: string) => Found | Found[] | undefined);
export type Rules = Record<string, Rule>;

export const field = (node: Node | null | undefined, name: string): Node | null =>
  node?.childForFieldName(name) ?? null;
export const all = (rule: Rule, types: string): Rules =>
  Object.fromEntries(types.split(' ').map((type) => [type, rule]));
export const firstOfType = (node: Node | null, type: string): Node | undefined => node?.descendantsOfType(type)[0];
export const isLocal = (around: Definition | undefined): boolean =>
  around?.kind === 'function' || around?.kind === 'method';

export const withBody =
  (kind: DefinitionKind): Rule =>
  (node) =>
    field(node, 'body') ? { kind } : undefined;

/** For `a, b int`. */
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
