/**
 * Which syntax nodes define a name, by grammar. These are tables rather than tree-sitter queries because a query
 * must be compiled in every worker and then costs a third of the parse again.
 */
import type { Node } from 'web-tree-sitter';
import type { Definition, DefinitionKind } from '../../core/chunking/outline';
import type { Grammar } from './grammars';

interface Found {
  kind: DefinitionKind;
  name?: Node | null;
  /** Where the syntax names it instead of nesting: a Go receiver, `Class::method`. */
  container?: string;
  /** The last node of the definition, where that is a sibling. */
  through?: Node;
  /** It adds members to a type that is defined elsewhere. */
  extendsOnly?: boolean;
}

type Rule = DefinitionKind | ((node: Node, around: Definition | undefined) => Found | undefined);
type Rules = Record<string, Rule>;

const field = (node: Node | null | undefined, name: string): Node | null => node?.childForFieldName(name) ?? null;
const all = (rule: Rule, types: string): Rules => Object.fromEntries(types.split(' ').map((type) => [type, rule]));
const firstOfType = (node: Node | null, type: string): Node | undefined => node?.descendantsOfType(type)[0];
const isLocal = (around: Definition | undefined): boolean => around?.kind === 'function' || around?.kind === 'method';
const constant: Rule = (_, around) => (isLocal(around) ? undefined : { kind: 'constant' });
const withBody =
  (kind: DefinitionKind): Rule =>
  (node) =>
    field(node, 'body') ? { kind } : undefined;

/** The last part of the name: `save` of `models.User.save`. */
export function nameOf(node: Node): Node | undefined {
  let name = field(node, 'name') ?? node.namedChildren.find(({ type }) => /identifier$|^name$/.test(type));
  while (name && /^(qualified_identifier|scope_resolution|template_type|template_function)$/.test(name.type)) {
    name = field(name, 'name') ?? undefined;
  }
  return name;
}

const JS_FUNCTION = /^(arrow_function|function_expression|generator_function)$/;

function jsMember(key: string): Rule {
  return (node) =>
    JS_FUNCTION.test(field(node, 'value')?.type ?? '') ? { kind: 'method', name: field(node, key) } : undefined;
}

const JAVASCRIPT: Rules = {
  ...all('function', 'function_declaration generator_function_declaration function_signature'),
  ...all('method', 'method_definition method_signature abstract_method_signature'),
  ...all('class', 'class_declaration abstract_class_declaration'),
  ...all('type', 'interface_declaration type_alias_declaration enum_declaration'),
  internal_module: 'module',
  function_expression(node, around) {
    const name = field(node, 'name');
    return name && name.text !== around?.name ? { kind: 'function', name } : undefined;
  },
  variable_declarator(node, around) {
    const value = field(node, 'value');
    const type = value?.type ?? '';
    const isTopLevel = !around && node.startPosition.column <= 'export declare const '.length;
    if (!isTopLevel && !JS_FUNCTION.test(type) && type !== 'class') return undefined;
    if (field(node, 'name')?.type !== 'identifier') return undefined;
    if (JS_FUNCTION.test(type)) return { kind: 'function' };
    if (type === 'class') return { kind: 'class' };
    const isImport = type === 'call_expression' && field(value, 'function')?.text === 'require';
    return !isImport && /^(program|export_statement|ambient_declaration)$/.test(node.parent?.parent?.type ?? '')
      ? { kind: 'constant' }
      : undefined;
  },
  assignment_expression(node) {
    if (!JS_FUNCTION.test(field(node, 'right')?.type ?? '')) return undefined;
    const name = field(field(node, 'left'), 'property');
    return name && name.text !== 'exports' ? { kind: 'function', name } : undefined;
  },
  property_signature: (node) =>
    field(node, 'type')?.firstNamedChild?.type === 'function_type' ? { kind: 'method' } : undefined,
  pair: jsMember('key'),
  field_definition: jsMember('property'),
  public_field_definition: jsMember('name'),
};

/** Follows `*(*name(args))[3]` inwards. */
function declared(node: Node, kind: DefinitionKind): Found | undefined {
  let name = field(node, 'declarator');
  let container: string | undefined;
  while (name && !/^((field_|type_)?identifier|primitive_type|operator_name|destructor_name)$/.test(name.type)) {
    container = field(name, 'scope')?.text.replace(/<.*/s, '') ?? container;
    name = field(name, 'declarator') ?? field(name, 'name') ?? name.lastNamedChild;
  }
  return name ? { kind, name, container } : undefined;
}

const C: Rules = {
  function_definition: (node) => declared(node, 'function'),
  type_definition: (node) => declared(node, 'type'),
  ...all(withBody('type'), 'struct_specifier union_specifier enum_specifier'),
  preproc_function_def: 'function',
  preproc_def: (node) => (field(node, 'value') ? { kind: 'constant' } : undefined),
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
  typescript: JAVASCRIPT,
  tsx: JAVASCRIPT,
  python: {
    function_definition: 'function',
    class_definition: 'class',
    assignment(node, around) {
      const name = around ? null : field(node, 'left');
      return name?.type === 'identifier' ? { kind: 'constant', name } : undefined;
    },
  },
  go: {
    ...all('function', 'function_declaration method_elem'),
    method_declaration: (node) => ({
      kind: 'method',
      container: firstOfType(field(node, 'receiver'), 'type_identifier')?.text,
    }),
    ...all('type', 'type_spec type_alias'),
    ...all(constant, 'const_spec var_spec'),
  },
  rust: {
    ...all('function', 'function_item function_signature_item macro_definition'),
    ...all('type', 'struct_item enum_item union_item trait_item type_item associated_type'),
    ...all('constant', 'const_item static_item'),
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
    field_declaration: (node) =>
      /\bstatic\b.*\bfinal\b/s.test(node.firstChild?.text ?? '')
        ? { kind: 'constant', name: field(field(node, 'declarator'), 'name') }
        : undefined,
  },
  c: C,
  cpp: {
    ...C,
    class_specifier: withBody('class'),
    namespace_definition: withBody('module'),
    alias_declaration: 'type',
  },
  csharp: {
    ...all('class', 'class_declaration record_declaration'),
    ...all('type', 'interface_declaration struct_declaration enum_declaration delegate_declaration'),
    ...all('method', 'method_declaration constructor_declaration property_declaration'),
    local_function_statement: 'function',
  },
  scala: {
    ...all('class', 'class_definition object_definition'),
    ...all('type', 'trait_definition enum_definition type_definition'),
    ...all('function', 'function_definition function_declaration'),
    val_definition: constant,
  },
  ruby: {
    ...all((_, around) => ({ kind: around ? 'method' : 'function' }), 'method singleton_method alias'),
    class: 'class',
    module: 'module',
    assignment(node) {
      const name = field(node, 'left');
      return name?.type === 'constant' ? { kind: 'constant', name } : undefined;
    },
  },
  php: {
    function_definition: 'function',
    method_declaration: 'method',
    class_declaration: 'class',
    ...all('type', 'interface_declaration trait_declaration enum_declaration'),
    const_element: 'constant',
  },
  elixir: {
    call(node) {
      const target = field(node, 'target');
      const kind =
        target?.type === 'identifier' && Object.hasOwn(ELIXIR_KINDS, target.text) && ELIXIR_KINDS[target.text];
      if (!kind) return undefined;
      const head = node.namedChild(1)?.firstNamedChild;
      const signature = field(head, 'left') ?? head;
      return { kind, name: field(signature, 'target') ?? signature };
    },
  },
  bash: { function_definition: 'function' },
  haskell: {
    ...all(
      (node, around) => (isLocal(around) || !field(node, 'name') ? undefined : { kind: 'function' }),
      'function bind',
    ),
    ...all('type', 'data_type newtype type_synomym class'),
  },
  kotlin: {
    function_declaration: 'function',
    ...all('class', 'class_declaration object_declaration'),
    type_alias: 'type',
    property_declaration: (node, around) =>
      around ? undefined : { kind: 'constant', name: firstOfType(node, 'variable_declaration')?.firstNamedChild },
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
    variable_declaration(node, around) {
      if (node.namedChildren.some(({ type }) => /^(struct|enum|union|error_set)_declaration$/.test(type)))
        return { kind: 'type' };
      return around || node.parent?.type !== 'source_file' || node.text.includes('@import(')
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
