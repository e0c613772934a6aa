/** The scopes of Swift. */
import { headOf, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import { declareFunction, fn, inherited, loop, type, variable, variant } from '../declarations';
import { bases, call, chain, collection, each, member, name, same, self, string, withArguments } from '../expressions';
import { imports } from '../imports';
import type { Dialect, Rule } from '../walk';

const TYPE = '.user_type|.optional_type|.array_type|.dictionary_type|.function_type|.tuple_type';
const BASES = '.inheritance_specifier/0';
const namedType = type({ name: '.type_identifier', typeParameters: '.type_parameters/*', bases: BASES });

const typeDeclaration: Rule = (node, walk) => {
  const written = node.one('.user_type');
  const self = written && walk.type(written);
  const extended = self && headOf(self);
  if (!extended) return namedType(node, walk);
  const protocols = node.all(BASES).map((base) => walk.type(base));
  const extension = walk.extensionOf(extended, protocols);
  for (const protocol of protocols) inherited(protocol, extension);
  return walk.inside(extension, self).rest(node);
};

const functionDeclaration: Rule = (node, walk) => {
  const parts = {
    name: '.simple_identifier',
    typeParameters: '.type_parameters/*',
    parameters: '.parameter',
    returns: TYPE,
  };
  for (const label of node.all('.parameter/external_name'))
    walk.file.declared.add(label.parent?.children.shift()?.start ?? 0);
  const { signature } = declareFunction(node, walk, parts);
  if (signature) signature.least -= node.all('default_value').length;
  return NOTHING;
};

/** Declares the names of optional bindings, such as `if let name = value`. */
const conditional: Rule = (node, outer) => {
  const walk = node.type === 'guard_statement' ? outer : outer.enter();
  node.children.forEach((child, i) => {
    const value = node.children[i + 1];
    if (child.field !== 'bound_identifier') walk.value(child);
    else if (value?.field === 'condition') walk.declare(child, { value: walk.value(value), from: value.end });
  });
  return walk.rest(node);
};

export const SWIFT: Dialect = {
  bareMembers: 'everywhere',
  hasOrderedLocals: true,
  parameter: { name: '.simple_identifier', type: TYPE },
  restParameter: /\.\.\.$/,
  typeParameter: { name: '.type_identifier', bounds: TYPE },
  patterns: { value_binding_pattern() {} },
  rules: {
    simple_identifier: (node, walk) => (node.text === 'Self' ? walk.context.self : name(node, walk)),
    type_identifier: (node, walk) =>
      node.text === 'Self' ? walk.context.self : walk.use(node, undefined, { kind: 'type' }),
    self_expression: self,
    super_expression: bases,
    ...each(string('String'), 'line_string_literal multi_line_string_literal raw_string_literal'),
    value_argument_label: (node, walk) => walk.use(node, UNKNOWN, { isKey: true }),
    user_type: (node, walk) =>
      withArguments(chain('.type_identifier')(node, walk) ?? UNKNOWN, node.all('.type_arguments/*'), walk),
    navigation_expression: member('target', 'suffix/suffix'),
    // `.red` is a member of the type that is expected.
    prefix_expression(node, walk, expected = UNKNOWN) {
      const target = node.one('.simple_identifier');
      return target && node.source[node.start] === '.' ? walk.use(target, expected) : undefined;
    },
    call_expression: call('0', '.call_suffix/.value_arguments/*+.call_suffix/.lambda_literal'),
    ...each(
      same('-1'),
      'value_argument try_expression await_expression optional_type type_annotation as_expression directly_assignable_expression',
    ),
    postfix_expression: same('target'),
    array_type: collection('Array', '0'),
    dictionary_type: collection('Dictionary', '*'),
    ...each(conditional, 'if_statement guard_statement while_statement'),
    for_statement: loop({ name: 'item', value: 'collection' }),
    lambda_literal: fn({ parameters: 'type/.lambda_function_type_parameters/*' }),
    computed_property: fn({}),
    ...each(
      variable({ name: 'name', type: '.type_annotation', value: 'value' }),
      'property_declaration protocol_property_declaration',
    ),
    ...each(
      functionDeclaration,
      'function_declaration protocol_function_declaration init_declaration subscript_declaration',
    ),
    ...each(typeDeclaration, 'class_declaration protocol_declaration'),
    typealias_declaration: type({ name: '.type_identifier', aliased: TYPE }),
    enum_entry: variant('name'),
    import_declaration: imports,
  },
};
