/**
 * Which syntax nodes define a name, by grammar. These are tables rather than tree-sitter queries because a query
 * must be compiled in every worker and then costs a third of the parse again.
 */

import type { DefinitionKind } from '../../../core/chunking/outline';
import type { Grammar } from '../grammars';
import type { Node } from '../node';
import { C, CPP } from './c';
import { all, eachName, type Found, field, firstOfType, isLocal, type Rule, type Rules, withBody } from './rule';
import { rustMacroItems } from './rust-macros';
import { JAVASCRIPT, TYPESCRIPT } from './script';

/** Defines a constant at the top level of a file, a field inside a type, and nothing inside a function. */
const value =
  (nameIn: (node: Node) => Node | null | undefined): Rule =>
  (node, enclosing) =>
    isLocal(enclosing) ? undefined : { kind: enclosing ? 'field' : 'constant', name: nameIn(node) };

/** A definition includes its decorators. */
const decorated =
  (kind: DefinitionKind): Rule =>
  ({ parent }) => ({ kind, from: parent?.type === 'decorated_definition' ? parent : null });

const pythonAssignment: Rule = (node, enclosing, text) => {
  const left = field(node, 'left');
  const names = left?.type === 'pattern_list' ? left.namedChildren : [left];
  return names.flatMap((name): Found[] => {
    if (!isLocal(enclosing))
      return name?.type === 'identifier' ? [{ kind: enclosing ? 'field' : 'constant', name, isAssigned: true }] : [];
    const isOfSelf = name && text.startsWith('self.', name.startIndex) && field(name, 'object')?.type === 'identifier';
    return isOfSelf && enclosing?.kind === 'method'
      ? [{ kind: 'field', name: field(name, 'attribute'), container: enclosing.container, isAssigned: true }]
      : [];
  });
};

const ELIXIR_KINDS: Record<string, DefinitionKind | undefined> = {
  defmodule: 'module',
  defprotocol: 'type',
  ...Object.fromEntries(
    'def defp defmacro defmacrop defguard defguardp defdelegate'.split(' ').map((word) => [word, 'function']),
  ),
};

function dartFunction(node: Node): Found {
  const body = (node.parent?.type === 'method_signature' ? node.parent : node).nextNamedSibling;
  return { kind: 'function', through: body?.type === 'function_body' ? body : undefined };
}

export const DEFINITION_RULES: Record<Grammar, Rules> = {
  javascript: JAVASCRIPT,
  typescript: TYPESCRIPT,
  tsx: TYPESCRIPT,
  python: {
    function_definition: decorated('function'),
    class_definition: decorated('class'),
    assignment: pythonAssignment,
    type_alias_statement: (node) => ({ kind: 'type', name: firstOfType(node, 'identifier') }),
  },
  go: {
    ...all('function', 'function_declaration method_elem'),
    method_declaration: (node) => ({
      kind: 'method',
      container: firstOfType(field(node, 'receiver'), 'type_identifier')?.text,
    }),
    ...all('type', 'type_spec type_alias'),
    ...all((node, enclosing) => (enclosing ? undefined : eachName(node, 'constant')), 'const_spec var_spec'),
    field_declaration: (node) => eachName(node, 'field'),
  },
  rust: {
    ...all('function', 'function_item function_signature_item macro_definition'),
    ...all('type', 'struct_item enum_item union_item trait_item type_item associated_type'),
    ...all('constant', 'const_item static_item'),
    field_declaration: 'field',
    enum_variant: 'variant',
    macro_invocation: rustMacroItems,
    mod_item: withBody('module'),
    impl_item(node) {
      const type = field(node, 'type');
      return { kind: 'type', name: firstOfType(type, 'type_identifier') ?? type, extendsOnly: true };
    },
  },
  java: {
    ...all('class', 'class_declaration record_declaration'),
    ...all('type', 'interface_declaration enum_declaration annotation_type_declaration'),
    ...all('method', 'method_declaration constructor_declaration annotation_type_element_declaration'),
    ...all((node) => {
      const isConstant =
        node.type === 'constant_declaration' || /\bstatic\b.*\bfinal\b/s.test(node.firstChild?.text ?? '');
      return node
        .childrenForFieldName('declarator')
        .map((declarator) => ({ kind: isConstant ? 'constant' : 'field', name: field(declarator, 'name') }));
    }, 'field_declaration constant_declaration'),
    formal_parameter: (node, enclosing) =>
      enclosing?.kind === 'class' && node.parent?.parent?.type === 'record_declaration' ? { kind: 'field' } : undefined,
    enum_constant: 'variant',
  },
  c: C,
  cpp: CPP,
  csharp: {
    ...all('class', 'class_declaration record_declaration'),
    ...all('type', 'interface_declaration struct_declaration enum_declaration delegate_declaration'),
    ...all('method', 'method_declaration constructor_declaration property_declaration'),
    local_function_statement: 'function',
    variable_declarator: (_, enclosing) => (enclosing && !isLocal(enclosing) ? { kind: 'field' } : undefined),
    parameter: (node, enclosing) =>
      enclosing?.kind === 'class' && node.parent?.parent?.type === 'record_declaration' ? { kind: 'field' } : undefined,
    enum_member_declaration: 'variant',
  },
  scala: {
    ...all('class', 'class_definition object_definition'),
    ...all('type', 'trait_definition enum_definition type_definition'),
    ...all('function', 'function_definition function_declaration'),
    val_definition: (_, enclosing) => (isLocal(enclosing) ? undefined : { kind: 'constant' }),
    var_definition: value((node) => field(node, 'pattern')),
    class_parameter: 'field',
    ...all('variant', 'simple_enum_case full_enum_case'),
  },
  ruby: {
    ...all((_, enclosing) => ({ kind: enclosing ? 'method' : 'function' }), 'method singleton_method alias'),
    class: 'class',
    module: 'module',
    assignment(node, enclosing) {
      const name = field(node, 'left');
      if (name?.type === 'constant') return { kind: 'constant', name };
      return name?.type === 'instance_variable' && enclosing?.container
        ? { kind: 'field', name, container: enclosing.container, isAssigned: true }
        : undefined;
    },
    call: (node, _, text) =>
      text.startsWith('attr_', node.startIndex)
        ? field(node, 'arguments')?.namedChildren.flatMap((name) =>
            name.type === 'simple_symbol' ? { kind: 'field', name } : [],
          )
        : undefined,
  },
  php: {
    function_definition: 'function',
    method_declaration: 'method',
    class_declaration: 'class',
    ...all('type', 'interface_declaration trait_declaration enum_declaration'),
    const_element: 'constant',
    property_element: (node) => ({ kind: 'field', name: firstOfType(node, 'name') }),
    property_promotion_parameter: (node, enclosing) => ({
      kind: 'field',
      name: field(node, 'name')?.lastNamedChild,
      container: enclosing?.container,
    }),
    enum_case: 'variant',
  },
  elixir: {
    call(node) {
      const target = field(node, 'target');
      const kind =
        target?.type === 'identifier' && Object.hasOwn(ELIXIR_KINDS, target.text) && ELIXIR_KINDS[target.text];
      if (!kind) return undefined;
      const head = node.namedChildren[1]?.firstNamedChild;
      const signature = field(head, 'left') ?? head;
      return { kind, name: field(signature, 'target') ?? signature };
    },
  },
  bash: { function_definition: 'function' },
  haskell: {
    ...all(
      (node, enclosing) => (isLocal(enclosing) || !field(node, 'name') ? undefined : { kind: 'function' }),
      'function bind',
    ),
    ...all('type', 'data_type newtype type_synomym class'),
  },
  kotlin: {
    function_declaration: 'function',
    ...all('class', 'class_declaration object_declaration'),
    type_alias: 'type',
    property_declaration: value((node) => firstOfType(node, 'variable_declaration')?.firstNamedChild ?? null),
    class_parameter: (node) => (/\bva[lr]\s/.test(node.text) ? { kind: 'field' } : undefined),
    enum_entry: 'variant',
  },
  lua: {
    function_declaration(node) {
      const name = field(node, 'name');
      return {
        kind: 'function',
        name: field(name, 'field') ?? field(name, 'method') ?? name,
        container: field(name, 'table')?.text,
      };
    },
  },
  zig: {
    function_declaration: 'function',
    variable_declaration(node, enclosing) {
      if (node.namedChildren.some(({ type }) => /^(struct|enum|union|error_set)_declaration$/.test(type)))
        return { kind: 'type' };
      return enclosing || node.parent?.type !== 'source_file' || node.text.includes('@import(')
        ? undefined
        : { kind: 'constant' };
    },
  },
  swift: {
    ...all('function', 'function_declaration protocol_function_declaration'),
    class_declaration: (node) => ({
      kind: 'class',
      extendsOnly: field(node, 'declaration_kind')?.type === 'extension',
    }),
    ...all('type', 'protocol_declaration typealias_declaration'),
    ...all(
      value((node) => firstOfType(field(node, 'name'), 'simple_identifier') ?? null),
      'property_declaration protocol_property_declaration',
    ),
    init_declaration: (node) => ({ kind: 'function', name: node.children.find(({ type }) => type === 'init') ?? null }),
    enum_entry: (node) => eachName(node, 'variant'),
  },
  dart: {
    ...all('class', 'class_definition mixin_declaration extension_declaration'),
    ...all('type', 'enum_declaration type_alias'),
    ...all(dartFunction, 'function_signature getter_signature setter_signature'),
  },
  css: {},
  html: {},
  vue: {},
};
