/** Expression and type rules that languages share. Each takes the selectors that locate a node's parts. */
import { type Binding, type Expression, headOf, NOTHING, UNKNOWN } from '../../../core/graph/scopes';
import type { Selector, SyntaxNode } from './tree';
import { eitherOf, libraryType, type Pattern, type Rule, type Walk } from './walk';

/** A list's first elements say enough about its type. */
const MOST_SAMPLES = 4;

export const each = <T>(rule: T, types: string): Record<string, T> =>
  Object.fromEntries(types.split(/\s+/).map((type) => [type, rule]));

export const name: Rule = (node, walk) => walk.use(node);
export const typeName: Rule = (node, walk) => walk.use(node, undefined, { kind: 'type' });
export const skip: Rule = (node, walk) => walk.skip(node);
export const nothing: Rule = () => NOTHING;
export const self: Rule = (_, walk) => walk.context.self;
export const bases: Rule = (_, { context }) => context.self && { op: 'bases', of: context.self };
export const block: Rule = (node, walk) => walk.enter().rest(node) ?? NOTHING;
/** A built-in type, such as `int`, whose name is the node's text. */
export const primitive: Rule = (node) => libraryType(node.text);

/** A block that evaluates to its last child. */
export const valuedBlock: Rule = (node, walk, expected) => {
  const inner = walk.enter();
  const last = node.children.at(-1);
  return node.children.map((child) => inner.value(child, child === last ? expected : undefined)).at(-1) ?? NOTHING;
};

export const string =
  (type: string): Rule =>
  (node, walk) => {
    walk.file.prose.push({ start: node.start, end: node.end, kind: 'string' });
    return libraryType(type);
  };

export const literal =
  (type: string): Rule =>
  () =>
    libraryType(type);

export const same =
  (inner: Selector): Rule =>
  (node, walk, expected) =>
    walk.value(node.one(inner), expected);

export const asType =
  (type: Selector): Rule =>
  (node, walk) =>
    walk.type(node.one(type));

export const either =
  (options: Selector): Rule =>
  (node, walk, expected) =>
    eitherOf(node.all(options).map((option) => walk.value(option, expected)));

export const element =
  (of: Selector): Rule =>
  (node, walk) => ({ op: 'element', of: walk.value(node.one(of)) });

export const member =
  (of: Selector, named: Selector): Rule =>
  (node, walk) => {
    const [owner, last] = [walk.value(node.one(of)), node.one(named)];
    return last && walk.use(last, owner);
  };

/** Reads `a.b.C` where the grammar makes the parts siblings rather than nesting them. */
export const chain =
  (parts: Selector): Rule =>
  (node, walk) =>
    node
      .all(parts)
      .reduce<Expression | undefined>((of, part) => (of ? walk.use(part, of) : walk.value(part)), undefined);

export function withArguments(of: Expression, args: readonly SyntaxNode[], walk: Walk): Expression {
  return args.length > 0 ? { op: 'generic', of, args: args.map((arg) => walk.type(arg)) } : of;
}

export const generic =
  (of: Selector, args: Selector): Rule =>
  (node, walk) =>
    withArguments(walk.value(node.one(of)), node.all(args), walk);

export const collection =
  (type: string, args: Selector): Rule =>
  (node, walk) =>
    libraryType(type, ...node.all(args).map((arg) => walk.value(arg)));

/** The length in an array type is read as a value, not as a type. */
export const arrayType: Rule = (node, walk) => {
  walk.with({ isType: false }).value(node.one('length'));
  return libraryType('Array', walk.type(node.one('element|value')));
};

export const list: Rule = (node, walk, expected) => {
  const wanted: Expression | undefined = expected && { op: 'element', of: expected };
  const elements = node.children.map((child) => walk.value(child, wanted));
  return libraryType('Array', elements.length > 0 ? eitherOf(elements.slice(0, MOST_SAMPLES)) : UNKNOWN);
};

export function callOf(callee: Expression, nodes: readonly SyntaxNode[], walk: Walk): Expression {
  const args = nodes.map((node, n) => walk.value(node, { op: 'parameter', of: callee, n }));
  const head = headOf(callee);
  if (head && !head.args) Object.assign(head, { kind: 'call', args });
  return { op: 'call', of: callee, args };
}

export const call =
  (callee: Selector | Rule, args: Selector, typeArguments?: Selector): Rule =>
  (node, walk) => {
    const called = typeof callee === 'string' ? walk.value(node.one(callee)) : (callee(node, walk) ?? UNKNOWN);
    return callOf(withArguments(called, node.all(typeArguments), walk), node.all(args), walk);
  };

/** `@name` calls `name`, even without parentheses. */
export const decorator: Rule = (node, walk) => {
  const applied = walk.value(node.one('0'));
  return applied.op === 'use' ? callOf(applied, [], walk) : applied;
};

/** Reads `name: value` among a call's arguments. The name refers to a field if the call constructs a record. */
export const namedArgument =
  (key: Selector, value: Selector): Rule =>
  (node, walk, expected) => {
    const named = node.one(key);
    const callee = expected?.op === 'parameter' ? expected.of : UNKNOWN;
    if (named && named !== node.one(value)) walk.use(named, callee, { isKey: true });
    return walk.value(node.one(value), expected);
  };

/** Adds `value` to the possible values of a variable or field. */
function widen(binding: Binding | undefined, value: Expression): void {
  if (binding?.role !== 'value') return;
  const { value: old = UNKNOWN } = binding;
  const options = old.op === 'either' ? old.options : [old];
  if (options.length < 2 * MOST_SAMPLES) binding.value = eitherOf([...options, value]);
}

/** After `x instanceof T`, T is a possible type of `x` in all its uses. That is why only locals are affected. */
export function narrowTo(subject: Expression, type: Expression, walk: Walk): void {
  const binding = subject.op === 'use' && !subject.of ? walk.lookUp(subject.name) : undefined;
  if (!binding?.definition) widen(binding, type);
}

export function assignTo(target: Expression, value: Expression, walk: Walk): void {
  if (target.op !== 'use') return;
  const own = target.of ? walk.context.selfType?.members?.names?.get(target.name)?.[0] : walk.lookUp(target.name);
  const isOfSelf = target.of === walk.context.self || (target.of?.op === 'use' && target.of.name === 'self');
  if (!own?.isTyped && (!target.of || isOfSelf)) widen(own, value);
}

export const assignment =
  (left: Selector, right: Selector): Rule =>
  (node, walk) => {
    const target = walk.value(node.one(left));
    const value = walk.value(node.one(right), target);
    assignTo(target, value, walk);
    return value;
  };

export const returns: Rule = (node, walk) => {
  const { results } = walk.context;
  if (node.children.length > 0) results?.found.push(walk.value(node.children[0], results.expected));
  return NOTHING;
};

export const tuplePattern: Pattern = (node, walk, of, traits) => {
  for (const [n, child] of node.children.entries()) walk.bind(child, { op: 'nth', of, n }, traits);
};

/** This pattern is for languages in which the first assignment declares a variable. */
export const assignedName: Pattern = (node, walk, value, traits) => {
  const earlier = walk.context.home.names?.get(node.text)?.[0];
  if (!earlier || walk.isDefinition(node)) walk.declare(node, { ...traits, value });
  else assignTo(walk.use(node), value, walk);
};
