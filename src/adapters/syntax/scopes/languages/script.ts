/** The scopes of JavaScript and TypeScript. */
import { type Expression, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import { declareFunction, declareType, enterModule, fn, inherited, loop, variable } from '../declarations';
import {
  asType,
  bases,
  block,
  call,
  callOf,
  decorator,
  each,
  either,
  element,
  list,
  literal,
  member,
  name,
  narrowTo,
  nothing,
  returns,
  same,
  self,
  skip,
  string,
  tuplePattern,
  withArguments,
} from '../expressions';
import { declareAlias, imports } from '../imports';
import type { SyntaxNode } from '../tree';
import { type Dialect, eitherOf, libraryType, type Pattern, type Rule, ref, type Walk } from '../walk';
import { assigned, definedByCall, exported, isImported, moduleCalled, ownExports } from './script-modules';
import { SIGNATURE, TYPE_RULES, withOwnThis } from './typescript';

const FUNCTION = { ...SIGNATURE, parameters: 'parameters/*|parameter', body: 'body' };
const KEY = /property_identifier$|^string_fragment$/;

const keyOf = (node: SyntaxNode | undefined): SyntaxNode | undefined =>
  [node, node?.type === 'string' ? node.one('0') : undefined].find((key) => key && KEY.test(key.type));

const functionDeclaration: Rule = (node, walk) =>
  ref(declareFunction(node, withOwnThis(node, walk, undefined), { ...FUNCTION, name: 'name' }));

const functionExpression: Rule = (node, walk, expected) => {
  const named = node.one('name');
  const isMember = /^(assignment_expression|pair)$/.test(node.parent?.type ?? '') || walk.context.subject;
  const inner = withOwnThis(node, walk.enter().with({ subject: undefined }), isMember ? walk.context.self : undefined);
  // `res.send = function send() {}` is one symbol.
  if (named && !walk.isDefinition(named)) inner.declare(named, { value: UNKNOWN });
  return ref(
    declareFunction(node, inner, { ...FUNCTION, name: walk.isDefinition(named) ? 'name' : undefined }, { expected }),
  );
};

const method: Rule = (node, walk, expected) => {
  const named = node.one('name');
  const traits = { isGetter: /\bget\s+$/.test(node.textBefore(named)) };
  const parts = { ...FUNCTION, name: keyOf(named) && (named?.type === 'string' ? 'name/0' : 'name') };
  return ref(declareFunction(node, withOwnThis(node, walk, walk.context.self), parts, { expected, traits }));
};

const classRule: Rule = (node, walk) => {
  const home = node.type === 'class' && node.parent?.type !== 'export_statement' ? walk.enter() : walk;
  const parts = { name: 'name', typeParameters: 'type_parameters/*', bases: '.class_heritage/.implements_clause/*' };
  const { binding, inside } = declareType(node, home, parts);
  const clause = node.one('.class_heritage/.extends_clause');
  const base = clause ? clause.one('value') : node.all('.class_heritage/*').find(({ state }) => state === 'unread');
  if (base)
    binding.bases?.unshift(
      inherited(withArguments(inside.value(base), clause?.all('type_arguments/*') ?? [], inside), binding),
    );
  inside.rest(node);
  return ref(binding);
};

const object: Rule = (node, walk, expected) => {
  const literal = walk.anonymous(node, { bases: [] });
  const members = walk.inside(literal);
  for (const child of node.children) {
    const key = keyOf(child.one('key|name') ?? child);
    if (child.type === 'spread_element') literal.bases?.push(walk.value(child.one('0'), expected));
    if (!key) continue;
    const isDefined = walk.isDefinition(key);
    const traits = { isKey: true, kind: isDefined ? 'implements' : 'use' } as const;
    const wanted = walk.use(key, expected ?? UNKNOWN, traits);
    if (child.type === 'method_definition') members.value(child, wanted);
    else if (child === key) members.declare(key, { role: 'alias', value: walk.use(key) });
    else {
      const value = child.one('value');
      const valueWalk = value?.type === 'function_expression' ? walk.with({ self: ref(literal) }) : walk;
      const held = valueWalk.value(value, wanted);
      const isAlias = value?.type === 'identifier' && node.parent?.one('left')?.text === 'module.exports';
      if (isAlias) declareAlias(key, held, members);
      else members.declare(key, { value: held });
    }
  }
  if (expected) literal.bases?.push(expected);
  return ref(literal);
};

const objectPattern: Pattern = (node, walk, of, traits) => {
  const isModule = (of.op === 'use' && !of.of ? walk.lookUp(of.name)?.value : of)?.op === 'module';
  for (const child of node.children) {
    const key = child.one('key|left') ?? child;
    const target = child.one('value') ?? key;
    if (child.type === 'rest_pattern') walk.bind(child, of, traits);
    else if (key.children.length > 0) walk.bind(target, UNKNOWN, traits);
    else if (isModule && target.children.length === 0)
      declareAlias(target, walk.use(key, of, { kind: 'import' }), walk);
    else walk.bind(target, walk.use(key, of), traits);
  }
};

const plainVariable = variable({ name: 'name', type: 'type', value: 'value' });

const declarator: Rule = (node, outer) => {
  let walk = outer;
  // A `var` outlives its block.
  if (node.parent?.type === 'variable_declaration' && !outer.context.results && !outer.context.owner)
    walk = outer.with({ home: outer.reading.top });
  const [named, value] = [node.one('name'), node.one('value')];
  if (named?.type === 'identifier' && value && isImported(value)) {
    declareAlias(named, walk.value(value), walk);
    return NOTHING;
  }
  plainVariable(node, walk);
  const isWhole =
    named && value?.type === 'assignment_expression' && /^(exports = )?module\.exports =/.test(value.text);
  if (isWhole) walk.file.wholeExport = walk.unlistedUse(named.text, named.start);
  return NOTHING;
};

const binary: Rule = (node, walk, expected) => {
  const [left, right] = node.children;
  const operator = node.source.slice(left?.end, right?.start).trim();
  if (operator === '??' || operator === '||')
    return eitherOf([walk.value(left, expected), walk.value(right, expected)]);
  const first = walk.value(left);
  if (operator === 'instanceof') narrowTo(first, walk.value(right), walk);
  return operator === '&&' ? walk.value(right, expected) : libraryType('primitive');
};

const cast: Rule = (node, walk, expected) => {
  const [value, written] = node.children;
  const type = written && walk.type(written);
  const own = walk.value(value, type ?? expected);
  return node.type === 'as_expression' && type && written.text !== 'any' ? type : own;
};

const jsxTag: Rule = (node, walk) => {
  const tag = node.one('name');
  const isComponent = tag && !/^[a-z][\w-]*$/.test(tag.text);
  const component = isComponent ? walk.value(tag) : libraryType('element');
  if (tag && !isComponent) walk.file.declared.add(tag.markRead().start);
  if (isComponent && node.type !== 'jsx_closing_element') callOf(component, [], walk);
  const props: Expression = isComponent ? { op: 'parameter', of: component, n: 0 } : component;
  for (const {
    children: [key, value],
  } of node.all('.jsx_attribute'))
    walk.value(value, walk.use(key, props, { isKey: true }));
  return libraryType('element');
};

const identifier: Rule = (node, walk) => {
  const { text } = node;
  if (text === 'exports' && !walk.lookUp(text)) return ownExports(node, walk);
  // Svelte reads a store as `$name`.
  const isStore = walk.file.language === 'svelte' && text[0] === '$' && walk.lookUp(text.slice(1));
  return walk.use(isStore ? node.part(node.start + 1, text.length - 1) : node);
};

const plainCall = call('function', 'arguments/*', 'type_arguments/*');

export const SCRIPT: Dialect = {
  exposes: 'exports',
  parameter: { name: 'pattern', type: 'type', value: 'value' },
  restParameter: /^\.\.\./,
  typeParameter: { name: 'name', bounds: 'constraint/0|value/0' },
  patterns: {
    object_pattern: objectPattern,
    array_pattern: tuplePattern,
    assignment_pattern(node, walk, value, traits) {
      walk.bind(node.children[0], eitherOf([value, walk.value(node.one('right'), value)]), traits);
    },
    member_expression: (node, walk) => void member('object', 'property')(node, walk),
  },
  rules: {
    ...TYPE_RULES,
    identifier,
    shorthand_property_identifier_pattern: name,
    this: self,
    super: bases,
    ...each(nothing, 'null undefined'),
    ...each(literal('primitive'), 'number true false'),
    ...each(string('string'), 'string template_string regex jsx_text'),
    statement_identifier: skip,
    member_expression: member('object', 'property'),
    subscript_expression: element('object'),
    call_expression: (node, walk) => moduleCalled(node, walk) ?? definedByCall(node, walk) ?? plainCall(node, walk),
    new_expression: call('constructor', 'arguments/*', 'type_arguments/*'),
    decorator,
    ...each(same('-1'), 'parenthesized_expression await_expression non_null_expression jsx_expression'),
    ternary_expression(node, walk, expected) {
      walk.value(node.one('condition'));
      return either('consequence+alternative')(node, walk, expected);
    },
    binary_expression: binary,
    ...each(cast, 'as_expression satisfies_expression'),
    type_assertion: asType('0/0'),
    ...each(assigned, 'assignment_expression augmented_assignment_expression'),
    array: list,
    spread_element: (node, walk) => ({ op: 'element', of: walk.value(node.one('0')) }),
    object,
    ...each(jsxTag, 'jsx_opening_element jsx_closing_element jsx_self_closing_element'),
    ...each(block, 'statement_block for_statement switch_body'),
    for_in_statement: (node, walk) =>
      /^for\s*(await\s*)?\(\s*(const|let|var)\b/.test(node.textBefore(node.one('left')))
        ? loop({ name: 'left', value: 'right' })(node, walk)
        : undefined,
    catch_clause: loop({ name: 'parameter' }),
    return_statement: returns,
    variable_declarator: declarator,
    ...each(functionDeclaration, 'function_declaration generator_function_declaration function_signature'),
    ...each(functionExpression, 'function_expression generator_function'),
    arrow_function: fn(FUNCTION),
    ...each(method, 'method_definition method_signature abstract_method_signature'),
    ...each(classRule, 'class_declaration abstract_class_declaration class'),
    ...each((node: SyntaxNode, walk: Walk) => {
      const named = node.one('name|property');
      const key = keyOf(named) ? (named?.type === 'string' ? 'name/0' : 'name|property') : '';
      return variable({ name: key, type: 'type', value: 'value' })(node, walk);
    }, 'field_definition public_field_definition property_signature'),
    internal_module: (node, walk) => enterModule(node.children[0], walk).rest(node.one('body')?.markRead()),
    import_statement: imports,
    export_statement: exported,
  },
};
