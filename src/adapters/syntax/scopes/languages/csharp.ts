/** The scopes of C#. */
import { type Expression, headOf, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import { declareFunction, fn, loop, type, variable, variant } from '../declarations';
import {
  asType,
  block,
  call,
  callOf,
  collection,
  each,
  either,
  element,
  generic,
  literal,
  name,
  namedArgument,
  nothing,
  primitive,
  same,
  string,
  withArguments,
} from '../expressions';
import { declareAlias, importing, imports } from '../imports';
import { addWildcard, type Dialect, type Rule } from '../walk';

const NAMED = { name: 'name', typeParameters: '.type_parameter_list/*' };

/** The grammar has no node for `this` or `base`. */
const access: Rule = (node, walk) => {
  const [left, named] = [node.one('expression|qualifier|condition'), node.one('name|.member_binding_expression/name')];
  const { self = UNKNOWN } = walk.context;
  const of: Expression = left
    ? walk.value(left)
    : node.source.startsWith('base', node.start)
      ? { op: 'bases', of: self }
      : self;
  return named && withArguments(walk.use(named.one('0') ?? named, of), named.all('.type_argument_list/*'), walk);
};

const creation: Rule = (node, walk, expected) => {
  const type = node.one('type') ? walk.type(node.one('type')) : (expected ?? UNKNOWN);
  if (node.one('type')) callOf(type, node.all('.argument_list/*'), walk);
  for (const key of node.all('.initializer_expression/.assignment_expression/left'))
    if (key.type === 'identifier') walk.use(key, type, { isKey: true });
  return type;
};

const method: Rule = (node, walk) => {
  const parts = {
    ...NAMED,
    parameters: 'parameters/.parameter+parameters/name',
    returns: 'returns|type',
    body: 'body',
  };
  const traits = { isExtension: node.one('parameters/0/.modifier')?.text === 'this' };
  const { signature } = declareFunction(node, walk, parts, { traits });
  if (signature && node.one('parameters/name'))
    Object.assign(signature, { least: signature.least - 1, most: Number.POSITIVE_INFINITY });
  return NOTHING;
};

const using: Rule = (node, walk) => {
  const alias = node.one('name');
  if (!alias && !/^(global\s+)?using\s+static\b/.test(node.text)) return imports(node, walk);
  const target = walk.type(node.one('-1'));
  if (alias) declareAlias(alias, headOf(target) ?? target, importing(walk));
  else addWildcard(importing(walk).context.home, target);
  return NOTHING;
};

export const CSHARP: Dialect = {
  bareMembers: 'everywhere',
  hasOrderedLocals: true,
  parameter: {
    name: 'name',
    type: 'type',
    value:
      '.integer_literal|.null_literal|.boolean_literal|.string_literal|.default_expression|.member_access_expression',
  },
  typeParameter: { name: 'name' },
  rules: {
    identifier: name,
    null_literal: nothing,
    predefined_type: primitive,
    integer_literal: literal('int'),
    boolean_literal: literal('bool'),
    ...each(
      string('string'),
      'string_literal verbatim_string_literal raw_string_literal interpolated_string_expression',
    ),
    ...each(access, 'member_access_expression qualified_name conditional_access_expression'),
    generic_name: generic('0', '.type_argument_list/*'),
    invocation_expression: call('function', 'arguments/*'),
    argument: namedArgument('name', '-1'),
    ...each(creation, 'object_creation_expression implicit_object_creation_expression'),
    attribute(node, walk) {
      // `[Cached]` is short for `[CachedAttribute]`.
      const written = node.one('name');
      if (written?.type === 'identifier')
        walk.use(written, undefined, { name: `${written.text}Attribute`, kind: 'type' });
      return written?.type === 'identifier' ? walk.use(written, undefined, { kind: 'type' }) : undefined;
    },
    ...each(
      same('0'),
      'parenthesized_expression await_expression nullable_type postfix_unary_expression arrow_expression_clause',
    ),
    ...each(asType('type|right'), 'cast_expression as_expression'),
    typeof_expression: collection('Type', 'type'),
    conditional_expression: either('consequence+alternative'),
    array_type: collection('Array', 'type'),
    element_access_expression: element('expression'),
    ...each(block, 'block for_statement catch_clause using_statement accessor_declaration switch_section'),
    foreach_statement: loop({ name: 'left', type: 'type', value: 'right' }),
    variable_declarator: variable({ name: 'name|.tuple_pattern', type: '../type', value: '1' }),
    ...each(
      variable({ name: 'name', type: 'type' }),
      'declaration_pattern declaration_expression catch_declaration parameter',
    ),
    property_declaration: variable({ name: 'name', type: 'type' }),
    lambda_expression: fn({ parameters: '.parameter_list/*|.implicit_parameter', body: 'body' }),
    ...each(method, 'method_declaration constructor_declaration local_function_statement delegate_declaration'),
    ...each(
      fn({ parameters: 'parameters/*' }),
      'operator_declaration conversion_operator_declaration indexer_declaration',
    ),
    ...each(
      type({ ...NAMED, bases: '.base_list/*' }),
      'class_declaration record_declaration struct_declaration interface_declaration enum_declaration',
    ),
    enum_member_declaration: variant('name'),
    ...each<Rule>(
      (node, walk) => walk.skip(node.children[0]),
      'namespace_declaration file_scoped_namespace_declaration',
    ),
    using_directive: using,
  },
};
