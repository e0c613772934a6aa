/** TypeScript's types. */
import { type Expression, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import { declareFunction, declareType, fn, type TypeParts, type, variant } from '../declarations';
import {
  asType,
  collection,
  each,
  either,
  generic,
  literal,
  member,
  nothing,
  same,
  self,
  typeName,
} from '../expressions';
import type { Selector, SyntaxNode } from '../tree';
import { libraryType, type Rule, type Rules, ref, type Walk } from '../walk';

export const SIGNATURE = { typeParameters: 'type_parameters/*', parameters: 'parameters/*', returns: 'return_type' };

const NAMED = { name: 'name', typeParameters: 'type_parameters/*' };

/** A function has its own `this`, which TypeScript declares as a first parameter. */
export function withOwnThis(node: SyntaxNode, walk: Walk, otherwise: Expression | undefined): Walk {
  const first = node.one('parameters/0');
  if (first?.one('pattern')?.type !== 'this') return walk.with({ self: otherwise });
  first.parent?.children.shift();
  return walk.with({ self: walk.type(first.one('type')) });
}

const structural =
  (parts: TypeParts, body?: Selector): Rule =>
  (node, walk) => {
    const { binding, inside } = declareType(node, walk, parts);
    binding.isStructural = true;
    return inside.rest(node.one(body)?.markRead() ?? node) ?? ref(binding);
  };

const lookupType: Rule = (node, walk) => {
  const of = walk.type(node.one('0'));
  const key = node.one('1/.string/0');
  return key ? walk.use(key, of, { kind: 'use' }) : { op: 'element', of };
};

/** An index signature gives the type of every member, so it is modelled as a `Record` base. */
const indexSignature: Rule = (node, outer) => {
  const walk = outer.enter();
  const key = node.one('name|.mapped_type_clause/name');
  if (key) walk.declare(key, { role: 'type-parameter' });
  // A type that is mapped over `keyof T` has the members of T.
  const mapped = node.one('.mapped_type_clause/type/..')?.one('.index_type_query/0');
  outer.context.owner?.bases?.push(
    mapped ? walk.type(mapped) : libraryType('Record', UNKNOWN, walk.type(node.one('type'))),
  );
  return walk.rest(node);
};

export const TYPE_RULES: Rules = {
  type_identifier: typeName,
  this_type: self,
  predefined_type: (node) => (/^(any|unknown|object)$/.test(node.text) ? UNKNOWN : libraryType('primitive')),
  literal_type: nothing,
  ...each(literal('primitive'), 'index_type_query template_literal_type type_predicate_annotation'),
  type_predicate(node, walk) {
    walk.with({ isType: false }).value(node.one('name'));
    return NOTHING;
  },
  ...each(asType('0'), 'type_annotation opting_type_annotation omitting_type_annotation'),
  ...each(same('0'), 'parenthesized_type readonly_type optional_type'),
  nested_type_identifier: member('module', 'name'),
  nested_identifier: member('0', '-1'),
  generic_type: generic('name', 'type_arguments/*'),
  ...each(either('*'), 'union_type intersection_type'),
  conditional_type(node, outer) {
    const walk = outer.enter();
    for (const condition of node.all('left+right')) walk.type(condition);
    return either('consequence+alternative')(node, walk);
  },
  infer_type: (node, walk) => ref(walk.declare(node.children[0], { role: 'type-parameter' })),
  array_type: collection('Array', '0'),
  tuple_type: collection('tuple', '*'),
  ...each<Rule>((node, walk) => {
    for (const label of node.all('name')) walk.file.declared.add(label.markRead().start);
    return node.one('name') && walk.type(node.one('type'));
  }, 'required_parameter optional_parameter'),
  type_query: (node, walk) => walk.with({ isType: false }).value(node.one('0')),
  computed_property_name: (node, walk) => walk.with({ isType: false }).value(node.one('0')),
  lookup_type: lookupType,
  function_type: (node, walk) => fn(SIGNATURE)(node, withOwnThis(node, walk, walk.context.self)),
  ...each(fn({ ...SIGNATURE, returns: 'type' }), 'constructor_type construct_signature'),
  call_signature(node, walk) {
    walk.context.owner?.bases?.push(ref(declareFunction(node, walk, SIGNATURE)));
    return NOTHING;
  },
  index_signature: indexSignature,
  object_type: structural({}),
  interface_declaration: structural({ ...NAMED, bases: '.extends_type_clause/*' }),
  type_alias_declaration(node, walk) {
    // In `type Name = { … }`, the members belong to `Name` itself.
    const isLiteral = node.one('value')?.type === 'object_type';
    if (!isLiteral) return type({ ...NAMED, aliased: 'value' })(node, walk);
    return structural(NAMED, 'value')(node, walk);
  },
  enum_declaration: type(NAMED),
  enum_body: variant('name+.enum_assignment/name'),
};
