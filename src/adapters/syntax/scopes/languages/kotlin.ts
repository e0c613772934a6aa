/** The scopes of Kotlin. */
import { NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import { declareFunction, fn, loop, type, variable, variant } from '../declarations';
import {
  asType,
  bases,
  call,
  chain,
  each,
  member,
  namedArgument,
  same,
  self,
  skip,
  string,
  valuedBlock,
  withArguments,
} from '../expressions';
import { imports } from '../imports';
import type { SyntaxNode } from '../tree';
import type { Dialect, Rule, Walk } from '../walk';

const TYPE = '.user_type|.nullable_type|.function_type';
const BASES = ['.user_type', '.constructor_invocation/0', '.explicit_delegation/0']
  .map((base) => `.delegation_specifiers/*/${base}`)
  .join('+');

/** Inside an extension such as `fun Receiver.name()`, `this` is the receiver. Returns undefined if there is none. */
function withReceiver(node: SyntaxNode, named: SyntaxNode | undefined, walk: Walk): Walk | undefined {
  const receiver = node.all(TYPE).find(({ start }) => start < (named?.start ?? 0));
  if (!receiver) return undefined;
  node.children.splice(node.children.indexOf(receiver), 1);
  const self = walk.type(receiver);
  return walk.with({ self, scope: walk.enter(undefined, self).context.scope });
}

const functionDeclaration: Rule = (node, walk) => {
  const extending = withReceiver(node, node.one('name'), walk);
  const parts = { name: 'name', typeParameters: '.type_parameters/*', returns: TYPE, body: '.function_body/0' };
  const { signature } = declareFunction(
    node,
    extending ?? walk,
    { ...parts, parameters: '.function_value_parameters/.parameter' },
    { traits: { isExtension: Boolean(extending) } },
  );
  // The grammar makes default values and `vararg` siblings of their parameters, so they are found in the text.
  const list = node.one('.function_value_parameters')?.text ?? '';
  if (signature && /=|vararg/.test(list))
    Object.assign(signature, { least: 0, most: list.includes('vararg') ? Number.POSITIVE_INFINITY : signature.most });
  return NOTHING;
};

const property: Rule = (node, outer) => {
  const declared = node.one('.variable_declaration|.multi_variable_declaration');
  const walk = withReceiver(node, declared, outer) ?? outer;
  const value = declared && `${node.children.indexOf(declared) + 1}`;
  const name = '.variable_declaration/0|.multi_variable_declaration/*/0';
  variable({ name, type: '.variable_declaration/1', value })(node, walk);
  if (walk !== outer)
    Object.assign(walk.context.home.names?.get(declared?.one('0')?.text ?? '')?.at(-1) ?? {}, { isExtension: true });
  return walk.rest(node);
};

/** A lambda can have a receiver, whose members it then uses without naming it. */
const lambda: Rule = (node, outer, expected) => {
  const callee = expected?.op === 'parameter' && expected.of.op === 'use' ? expected.of : undefined;
  const receiver = /^(apply|run)$/.test(callee?.name ?? '') ? callee?.of : undefined;
  const walk = outer
    .enter(undefined, receiver)
    .with({ self: receiver ?? outer.context.self, isGuess: callee?.name === 'with' });
  if (!node.one('.lambda_parameters')) walk.declare(node.part(node.start, 0), { value: UNKNOWN }, 'it');
  return fn({ parameters: '.lambda_parameters/*' })(node, walk, expected);
};

/** The grammar has no node for `$name`. */
const template: Rule = (node, walk) => {
  for (const { 1: name, index } of node.text.matchAll(/(?<!\\)\$([a-z_]\w*)/gi))
    walk.use(node.part(node.start + index + 1, name.length));
  return string('String')(node, walk);
};

export const KOTLIN: Dialect = {
  bareMembers: 'everywhere',
  hasOrderedLocals: true,
  parameter: { name: '.identifier', type: TYPE },
  typeParameter: { name: '.identifier', bounds: TYPE },
  rules: {
    identifier: (node, walk) => walk.use(node),
    this_expression: self,
    super_expression: bases,
    ...each(template, 'string_literal multiline_string_literal'),
    ...each(skip, 'package_header label'),
    user_type: (node, walk) =>
      withArguments(
        chain('.identifier')(node, walk.with({ isType: true })) ?? UNKNOWN,
        node.all('.type_arguments/*'),
        walk,
      ),
    navigation_expression: member('0', '-1'),
    call_expression: (node, walk) =>
      node.one('.annotated_lambda') && node.children[0].type === 'call_expression'
        ? walk.value(node.children[0])
        : call('0', '.value_arguments/*+.annotated_lambda/-1', '.type_arguments/*')(node, walk),
    infix_expression: call(member('0', '1'), '2'),
    value_argument: namedArgument('0', '-1'),
    ...each(same('-1'), 'parenthesized_expression nullable_type type_projection unary_expression'),
    as_expression: asType('right'),
    block: valuedBlock,
    for_statement: loop({ name: '.variable_declaration/0|.multi_variable_declaration/*/0', value: '1' }),
    catch_block: loop({ name: '.identifier', type: TYPE }),
    lambda_literal: lambda,
    property_declaration: property,
    class_parameter: variable({ name: '.identifier', type: TYPE }),
    function_declaration: functionDeclaration,
    ...each(fn({ parameters: '.function_value_parameters/.parameter' }), 'secondary_constructor anonymous_function'),
    ...each(
      type({ name: 'name', typeParameters: '.type_parameters/*', bases: BASES }),
      'class_declaration object_declaration object_literal',
    ),
    type_alias: type({ name: 'type', typeParameters: '.type_parameters/*', aliased: TYPE }),
    enum_entry: variant('.identifier'),
    import: imports,
  },
};
