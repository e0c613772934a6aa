/** The scopes of Go. */
import { type Expression, headOf, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import { declareFunction, declareType, fn, inherited, localTraits, type } from '../declarations';
import {
  arrayType,
  block,
  call,
  collection,
  each,
  either,
  element,
  generic,
  literal,
  member,
  name,
  nothing,
  same,
  skip,
  string,
  typeName,
} from '../expressions';
import { imports } from '../imports';
import type { SyntaxNode } from '../tree';
import { addTo, type Dialect, eitherOf, libraryType, type Rule, ref, type Walk } from '../walk';

const FUNCTION = { typeParameters: 'type_parameters/*', parameters: 'parameters/*', returns: 'result', body: 'body' };
const NAMED = { name: 'name', typeParameters: 'type_parameters/*' };

/** Reads a parameter list that is a function's result, as in `func f() (n int, err error)`. */
const resultList: Rule = (node, walk) => {
  const types = node.children.flatMap((result) => {
    const type = walk.type(result.one('type'));
    const names = result.all('name').map((named) => walk.declare(named, { value: type, isTyped: true }));
    return names.length > 1 ? names.map(() => type) : [type];
  });
  return types.length === 1 ? types[0] : libraryType('tuple', ...types);
};

const methodDeclaration: Rule = (node, walk) => {
  const [receiver, written] = [node.one('receiver/0/name'), node.one('receiver/0/type')];
  const type = walk.type(written);
  const [extended, inner] = [headOf(type), walk.enter()];
  if (receiver) inner.declare(receiver, { value: type, isTyped: true });
  return ref(
    declareFunction(node, extended ? inner.inside(walk.extensionOf(extended)) : inner, { ...FUNCTION, name: 'name' }),
  );
};

const typeSpec: Rule = (node, walk) => {
  const body = node.one('type');
  if (body?.type !== 'struct_type' && body?.type !== 'interface_type')
    return type({ ...NAMED, aliased: 'type' })(node, walk);
  const { binding, inside } = declareType(node, walk, NAMED);
  binding.isStructural = body.type === 'interface_type';
  return inside.rest(body.markRead());
};

/** An embedded type is a base, and also a field with that type's name. */
function embed(written: SyntaxNode | undefined, walk: Walk): undefined {
  const { owner, home } = walk.context;
  const type = walk.type(written);
  const head = headOf(type);
  if (!owner || !head) return;
  owner.bases?.push(inherited(type, owner));
  addTo(home, head.name, { name: head.name, at: head.at, file: walk.file, role: 'alias', value: head });
}

const field: Rule = (node, walk) => {
  const names = node.all('name');
  if (names.length === 0) return embed(node.one('type'), walk);
  for (const named of names) walk.declare(named, { value: walk.type(node.one('type')), isTyped: true });
  return NOTHING;
};

const variables: Rule = (node, walk) => {
  const written = node.one('type');
  const type = written && walk.type(written);
  const nodes = node.all('value/*|right/*|right');
  const values = nodes.map((value) => walk.value(value, type));
  const names = node.all('name|left/*');
  const isSpread = values.length === 1 && names.length > 1;
  names.forEach((named, n) => {
    // Only a call returns several values. Any other expression here has the form `value, ok`.
    const spread: Expression =
      nodes[0]?.type === 'call_expression'
        ? { op: 'nth', of: values[0], n }
        : n === 0
          ? values[0]
          : libraryType('bool');
    const value = type ?? (isSpread ? spread : values[n]) ?? UNKNOWN;
    if (walk.context.home.names?.has(named.text) && !walk.isDefinition(named)) walk.use(named);
    else walk.declare(named, { value, isTyped: true, ...localTraits(node, walk) });
  });
  return NOTHING;
};

const rangeClause: Rule = (node, walk) => {
  const [key, item] = node.all('left/*');
  const of = walk.value(node.one('right'));
  if (!node.text.includes(':=')) return NOTHING;
  if (key) walk.declare(key, { value: { op: 'nth', of: { op: 'item', of }, n: 0 }, from: node.end });
  if (item) walk.declare(item, { value: { op: 'element', of }, from: node.end });
  return NOTHING;
};

const typeSwitch: Rule = (node, outer) => {
  const walk = outer.enter();
  walk.value(node.one('initializer'));
  const [alias, subject] = [node.one('alias/0'), walk.value(node.one('value'))];
  for (const branch of node.all('.type_case+.default_case')) {
    const [inner, types] = [walk.enter(), branch.all('type').map((written) => walk.type(written))];
    if (alias) inner.declare(alias, { value: types.length === 1 ? types[0] : subject });
    inner.rest(branch.markRead());
  }
  return NOTHING;
};

function readLiteral(body: SyntaxNode, written: SyntaxNode | undefined, type: Expression, walk: Walk): Expression {
  const hasFields = !/^(map|array|slice|implicit_length_array)_type$/.test(written?.type ?? '');
  for (const item of body.markRead().children) {
    const key = item.type === 'keyed_element' ? item.one('key/0') : undefined;
    const value = item.one('value/0|0');
    const field = hasFields && key?.type === 'identifier' ? walk.use(key, type, { isKey: true }) : undefined;
    if (value?.type === 'literal_value')
      readLiteral(value, written?.one('element|value'), field ?? { op: 'element', of: type }, walk);
    else walk.value(value, field);
  }
  return walk.rest(body) ?? type;
}

export const GO: Dialect = {
  hasOrderedLocals: true,
  parameter: { name: 'name', type: 'type' },
  restParameter: /^\w+\s+\.\.\./,
  typeParameter: { name: 'name', bounds: 'type' },
  rules: {
    identifier: name,
    // The grammar takes `a.b[c.d](e)` for a conversion, so this can be a variable.
    package_identifier: (node, walk) => walk.use(node, undefined, { kind: 'use' }),
    type_identifier: typeName,
    nil: nothing,
    ...each(literal('int'), 'int_literal float_literal true false rune_literal iota'),
    ...each(string('string'), 'interpreted_string_literal raw_string_literal'),
    ...each(skip, 'package_clause label_name'),
    selector_expression: member('operand', 'field'),
    qualified_type: member('package', 'name'),
    generic_type: generic('type', 'type_arguments/*'),
    call_expression: call('function', 'arguments/*', 'type_arguments/*'),
    type_conversion_expression: call('type', 'operand'),
    ...each(same('0'), 'parenthesized_expression parenthesized_type pointer_type slice_expression variadic_argument'),
    ...each(either('*'), 'type_constraint binary_expression'),
    type_elem: (node, walk) =>
      node.parent?.type === 'interface_type' && node.children.length === 1
        ? embed(node.one('0'), walk)
        : eitherOf(node.children.map((child) => walk.type(child))),
    unary_expression: (node, walk) =>
      (node.source.startsWith('<-', node.start) ? element : same)('operand')(node, walk),
    index_expression: element('operand'),
    type_assertion_expression: same('type'),
    ...each(arrayType, 'slice_type array_type implicit_length_array_type channel_type'),
    map_type: collection('Map', 'key+value'),
    composite_literal: (node, walk) =>
      readLiteral(node.children[1], node.one('type'), walk.type(node.one('type')), walk),
    ...each(type({}), 'struct_type interface_type'),
    ...each(typeSpec, 'type_spec type_alias'),
    field_declaration: field,
    ...each(fn({ ...FUNCTION, name: 'name' }), 'function_declaration method_elem'),
    ...each(fn(FUNCTION), 'func_literal function_type'),
    method_declaration: methodDeclaration,
    parameter_list: resultList,
    ...each(variables, 'var_spec const_spec short_var_declaration'),
    receive_statement: (node, walk) => (node.text.includes(':=') ? variables(node, walk) : undefined),
    range_clause: rangeClause,
    type_switch_statement: typeSwitch,
    ...each(
      block,
      'block if_statement for_statement expression_switch_statement expression_case default_case communication_case',
    ),
    import_spec: imports,
  },
};
