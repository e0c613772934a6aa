/** The rules that find definitions in C and C++. */

import type { DefinitionKind } from '../../../core/chunking/outline';
import type { Node } from '../node';
import { all, type Found, field, isLocal, type Rules, withBody } from './rule';

const NAME = /^((field_|type_)?identifier|primitive_type|operator_name|destructor_name)$/;
/** Matches a macro that defines a function, such as `TEST_IMPL(tcp_close) {` or `TEST(Suite, Case) {`. */
const DEFINING_MACRO = /[A-Z][A-Z\d]*(?:_[A-Z\d]+)*\(\s*(?:(\w+),\s*)?(\w+)\s*\)\s*\{/dy;

/** Finds the name inside a nested declarator such as `*(*name(args))[3]`. */
function declared(declarator: Node | null, kind: DefinitionKind): Found | undefined {
  let name = declarator;
  let container: string | undefined;
  while (name && !NAME.test(name.type)) {
    container = field(name, 'scope')?.text.replace(/<.*/s, '') ?? container;
    name = field(name, 'declarator') ?? field(name, 'name') ?? name.lastNamedChild;
  }
  return name ? { kind, name, container } : undefined;
}

function isFunction(declarator: Node | null): boolean {
  if (declarator?.type === 'function_declarator')
    return field(declarator, 'declarator')?.type !== 'parenthesized_declarator';
  return (
    /^(pointer|reference)_declarator$/.test(declarator?.type ?? '') && isFunction(declarator?.lastNamedChild ?? null)
  );
}

function definedByMacro(node: Node, text: string): Found | undefined {
  DEFINING_MACRO.lastIndex = node.startIndex;
  const match = DEFINING_MACRO.exec(text);
  const at = match?.indices?.[2]?.[0];
  if (!match || at === undefined || match[2] === 'void' || !/^[A-Z_]{4}/.test(match[0])) return undefined;
  return { kind: 'function', name: node.descendantForIndex(at, at + 1), container: match[1] };
}

export const C: Rules = {
  function_definition: (node, _, text) => definedByMacro(node, text) ?? declared(field(node, 'declarator'), 'function'),
  type_definition: (node) => declared(field(node, 'declarator'), 'type'),
  ...all(withBody('type'), 'struct_specifier union_specifier enum_specifier'),
  preproc_function_def: 'function',
  preproc_def: (node) => (field(node, 'value') ? { kind: 'constant' } : undefined),
  enumerator: 'variant',
  field_declaration: (node) =>
    node
      .childrenForFieldName('declarator')
      .flatMap((declarator) => declared(declarator, isFunction(declarator) ? 'function' : 'field') ?? []),
  declaration: (node, enclosing) =>
    isLocal(enclosing) || node.startPosition.column > 0 || node.firstChild?.text === 'extern'
      ? undefined
      : node
          .childrenForFieldName('declarator')
          .flatMap((declarator) => (isFunction(declarator) ? [] : (declared(declarator, 'variable') ?? []))),
};

export const CPP: Rules = {
  ...C,
  class_specifier: withBody('class'),
  namespace_definition: withBody('module'),
  alias_declaration: 'type',
};
