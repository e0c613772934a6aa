/** The scopes of Java. */
import { type Expression, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import { declareType, fn, inherited, loop, type, variable } from '../declarations';
import {
  asType,
  bases,
  block,
  call,
  callOf,
  collection,
  each,
  either,
  element,
  generic,
  literal,
  member,
  name,
  nothing,
  primitive,
  same,
  self,
  skip,
  string,
  typeName,
} from '../expressions';
import { imports } from '../imports';
import type { SyntaxNode } from '../tree';
import { type Dialect, libraryType, type Rule, ref, type Walk } from '../walk';

const NAMED = { name: 'name', typeParameters: 'type_parameters/*' };
const BASES = 'superclass/*+interfaces/0/*+.extends_interfaces/0/*';

/** The body of `new Base() { … }`, or of an enum's constant. */
function anonymousClass(node: SyntaxNode, base: Expression, walk: Walk): Expression {
  const body = node.one('.class_body');
  if (!body) return base;
  const { binding, inside } = declareType(body, walk, {});
  binding.bases = [base];
  inside.rest(body.markRead());
  return ref(binding);
}

const creation: Rule = (node, walk) => {
  const type = walk.type(node.one('type'));
  callOf(type, node.all('arguments/*'), walk);
  const made = anonymousClass(node, type, walk);
  if (made.op === 'binding') inherited(type, made.binding);
  return made;
};

/** `Outer.this` has the type `Outer`. Any other field access is an ordinary member. */
const fieldAccess: Rule = (node, walk) =>
  node.one('field')?.type === 'this' ? walk.type(node.one('object')) : member('object', 'field')(node, walk);

const annotation: Rule = (node, walk) => {
  const type = walk.type(node.one('name'));
  for (const key of node.all('arguments/.element_value_pair/key')) walk.use(key, type, { kind: 'call' });
  return NOTHING;
};

/** `case RED` names a member of the type of the switch's subject. */
const switchRule: Rule = (node, walk) =>
  walk
    .with({ subject: walk.value(node.one('condition')) })
    .enter()
    .rest(node);

const binary: Rule = (node, walk) => {
  const [left, right] = node.children.map((child) => walk.value(child));
  const operator = node.source.slice(node.children[0].end, node.children[1]?.start).trim();
  if (/^([!=<>]=|[<>]|&&|\|\|)$/.test(operator)) return libraryType('boolean');
  return right?.op === 'library' && right.name === 'String' ? right : left;
};

export const JAVA: Dialect = {
  bareMembers: 'everywhere',
  hasOrderedLocals: true,
  parameter: { name: 'name|.variable_declarator/name', type: 'type|.type_identifier|.generic_type|.integral_type' },
  restParameter: /\.\.\./,
  typeParameter: { name: '.type_identifier', bounds: '.type_bound/*' },
  rules: {
    identifier: name,
    type_identifier: typeName,
    this: self,
    super: bases,
    null_literal: nothing,
    ...each(primitive, 'integral_type floating_point_type boolean_type void_type'),
    ...each(literal('boolean'), 'true false'),
    ...each<Rule>(
      ({ text }) => libraryType(/l$/i.test(text) ? 'long' : 'int'),
      'decimal_integer_literal hex_integer_literal',
    ),
    decimal_floating_point_literal: ({ text }) => libraryType(/f$/i.test(text) ? 'float' : 'double'),
    character_literal: literal('char'),
    string_literal: string('String'),
    class_literal: collection('Class', '0'),
    package_declaration: skip,
    field_access: fieldAccess,
    ...each(member('0', '-1'), 'scoped_identifier scoped_type_identifier'),
    method_invocation: call(
      (node, walk) => (node.one('object') ? member('object', 'name') : same('name'))(node, walk),
      'arguments/*',
      'type_arguments/*',
    ),
    method_reference(node, walk) {
      const [of, method] = [walk.value(node.children[0]), node.one('1')];
      if (method?.type === 'identifier') walk.use(method, of, { kind: 'call' });
      return UNKNOWN;
    },
    object_creation_expression: creation,
    ...each(annotation, 'annotation marker_annotation'),
    generic_type: generic('0', '.type_arguments/*'),
    ...each(same('-1'), 'parenthesized_expression annotated_type wildcard unary_expression'),
    ...each(collection('Array', 'element|type'), 'array_type array_creation_expression'),
    array_access: element('array'),
    cast_expression: asType('type'),
    assignment_expression: same('left'),
    ternary_expression: either('consequence+alternative'),
    binary_expression: binary,
    instanceof_expression: (node, walk) =>
      variable({ name: 'name', type: 'right' })(node, walk) && libraryType('boolean'),
    switch_expression: switchRule,
    switch_label: (node, walk) =>
      (node.one('.identifier') ? walk.enter(undefined, walk.context.subject) : walk).rest(node),
    ...each(block, 'block constructor_body for_statement catch_clause try_with_resources_statement'),
    enhanced_for_statement: loop({ name: 'name', type: 'type', value: 'value' }),
    variable_declarator: variable({ name: 'name', type: '../type', value: 'value' }),
    ...each(variable({ name: 'name', type: 'type', value: 'value' }), 'resource formal_parameter'),
    catch_formal_parameter: variable({ name: 'name', type: '.catch_type' }),
    catch_type: either('*'),
    type_pattern: variable({ name: '-1', type: '0' }),
    lambda_expression: fn({ parameters: 'parameters/*|.identifier', body: 'body' }),
    ...each(
      fn({
        ...NAMED,
        parameters: 'parameters/.formal_parameter+parameters/.spread_parameter',
        returns: 'type',
        body: 'body',
      }),
      'method_declaration constructor_declaration annotation_type_element_declaration',
    ),
    ...each(
      type({ ...NAMED, bases: BASES }),
      'class_declaration interface_declaration enum_declaration record_declaration annotation_type_declaration',
    ),
    enum_constant(node, walk) {
      const { self: value = UNKNOWN } = walk.context;
      walk.declare(node.one('name') ?? node, { value, isTyped: true });
      return anonymousClass(node, value, walk);
    },
    import_declaration: imports,
  },
};
