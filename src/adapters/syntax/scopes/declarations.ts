/** Declaration rules that languages share. Each takes the selectors that locate a declaration's parts. */
import { type Binding, type Expression, headOf, NOTHING, type Signature, UNKNOWN } from '../../../core/graph/scopes';
import type { Selector, SyntaxNode } from './tree';
import { eitherOf, libraryType, type Rule, ref, type Traits, type VariableParts, type Walk } from './walk';

export interface FunctionParts {
  name?: Selector;
  typeParameters?: Selector;
  parameters?: Selector;
  returns?: Selector;
  body?: Selector;
}

export interface TypeParts {
  name?: Selector;
  typeParameters?: Selector;
  bases?: Selector;
  /** The target of a type alias. */
  aliased?: Selector;
}

const INFERRED = /^(var|auto|final var)$/;

export function declareTypeParameters(nodes: readonly SyntaxNode[], walk: Walk): Binding[] | undefined {
  const parts = walk.reading.dialect.typeParameter;
  const declared = nodes.flatMap((node) =>
    (node.children.length > 0 ? node.all(parts?.name) : [node]).map((name) => ({
      node,
      binding: walk.declare(name, { role: 'type-parameter' }),
    })),
  );
  for (const { node, binding } of declared) binding.bases = node.all(parts?.bounds).map((bound) => walk.type(bound));
  return declared.length > 0 ? declared.map(({ binding }) => binding) : undefined;
}

function declaredType(node: SyntaxNode, selector: Selector | undefined, walk: Walk): Expression | undefined {
  const type = node.one(selector);
  if (type && type.end - type.start < 10 && INFERRED.test(type.text)) return walk.skip(type);
  return type && walk.type(type);
}

function declareParameters(
  nodes: readonly SyntaxNode[],
  [header, body]: [Walk, Walk],
  implied: (n: number, name: SyntaxNode) => Expression,
): Omit<Signature, 'returns'> {
  const { parameter, restParameter, bareMembers } = body.reading.dialect;
  const signature = { parameters: [] as Expression[], least: 0, most: 0 };
  for (const node of nodes) {
    const type = declaredType(node, parameter?.type, header);
    const fallback = node.one(parameter?.value);
    const initial = fallback && (bareMembers === 'outside-methods' ? header : body).value(fallback, type);
    const isRest = restParameter?.test(node.text) === true;
    const named = node.all(parameter?.name);
    for (const name of named.length > 0 ? named : [type ? undefined : node]) {
      const value =
        type ?? eitherOf([implied(signature.parameters.length, name ?? node), ...(initial ? [initial] : [])]);
      // TypeScript annotates a rest parameter with the array's type, and other languages with the element's.
      const held = isRest && !node.text.startsWith('...') ? libraryType('Array', value) : value;
      const { selfType } = body.context;
      if (name) body.bind(name, held, { isTyped: type !== undefined });
      // A constructor's parameter can declare a field as well.
      const field = name && body.lookUp(name.text);
      if (field?.definition?.kind === 'field' && field.at === name?.start && selfType) adopt(field, selfType, body);
      signature.parameters.push(value);
      signature.least += Number(!isRest && !fallback);
      signature.most += isRest ? Number.POSITIVE_INFINITY : 1;
    }
  }
  return signature;
}

function adopt(field: Binding, type: Binding, walk: Walk): void {
  const members = walk.membersOf(type);
  members.names ??= new Map();
  members.names.set(field.name, [field]);
  field.owner = type;
}

interface FunctionOptions {
  expected?: Expression;
  /** Returns the type of a parameter that has no annotation. */
  implied?(n: number, name: SyntaxNode): Expression | undefined;
  traits?: Traits;
}

export function declareFunction(
  node: SyntaxNode,
  walk: Walk,
  parts: FunctionParts,
  { expected, implied, traits }: FunctionOptions = {},
): Binding {
  const name = node.one(parts.name);
  const own: Traits = { role: 'function', ...traits };
  const binding = name ? walk.declare(name, own) : walk.anonymous(node, own);
  const { scope, home, owner } = walk.context;
  const typeParameters = node.all(parts.typeParameters);
  const header = typeParameters.length > 0 ? walk.enter() : walk;
  binding.typeParameters = declareTypeParameters(typeParameters, header);
  const hidesMembers = owner && scope === home && walk.reading.dialect.bareMembers === 'outside-methods';
  const inner = header.enter(hidesMembers ? scope.parent : undefined).with({ isType: false });
  const signature = declareParameters(
    node.all(parts.parameters),
    [header, inner],
    (n, name) => implied?.(n, name) ?? (expected ? { op: 'parameter', of: expected, n } : UNKNOWN),
  );
  const written = node.one(parts.returns);
  const declared = written && (walk.reading.dialect.bareMembers === 'outside-methods' ? header : inner).type(written);
  const results = {
    found: [] as Expression[],
    expected: declared ?? (expected && { op: 'call', of: expected, args: [] }),
  };
  const body = inner.with({ results: results as Walk['context']['results'] });
  const last = body.value(node.one(parts.body), body.context.results?.expected);
  body.rest(node);
  binding.signature = { ...signature, returns: declared ?? eitherOf([...results.found, last]) };
  return binding;
}

export const fn =
  (parts: FunctionParts): Rule =>
  (node, walk, expected) =>
    ref(declareFunction(node, walk, parts, { expected }));

export function inherited(base: Expression, heir: Binding): Expression {
  const head = headOf(base);
  if (head) Object.assign(head, { kind: 'inherits', heir });
  return base;
}

/** Returns the type's binding, and the walk to use for its body. */
export function declareType(node: SyntaxNode, walk: Walk, parts: TypeParts): { binding: Binding; inside: Walk } {
  const name = node.one(parts.name);
  // A second declaration of a name adds to the first.
  const earlier = name && walk.context.home.names?.get(name.text)?.find(({ role }) => role === 'type');
  const isMerged = earlier && walk.reading.dialect.exposes !== 'imports';
  const traits: Traits = { role: 'type', members: isMerged ? earlier.members : undefined };
  const binding = name ? walk.declare(name, traits) : walk.anonymous(node, traits);
  const typeParameters = node.all(parts.typeParameters);
  const header = typeParameters.length > 0 ? walk.enter() : walk;
  binding.typeParameters = declareTypeParameters(typeParameters, header);
  const supertypes = header.with({ self: ref(binding) });
  binding.bases = [
    ...node.all(parts.bases).map((base) => inherited(supertypes.type(base), binding)),
    ...node.all(parts.aliased).map((aliased) => header.type(aliased)),
  ];
  return { binding, inside: header.inside(binding) };
}

export const type =
  (parts: TypeParts): Rule =>
  (node, walk) => {
    const { binding, inside } = declareType(node, walk, parts);
    (parts.aliased ? inside.with({ self: walk.context.self }) : inside).rest(node);
    return ref(binding);
  };

/** A module's members are in scope inside it without a qualifier, in every language. */
export function enterModule(name: SyntaxNode, walk: Walk): Walk {
  const earlier = walk.context.home.names?.get(name.text)?.find(({ role }) => role === 'type');
  const module = walk.declare(name, { role: 'type', members: earlier?.members });
  const members = Object.assign(walk.membersOf(module), { parent: walk.context.scope });
  return walk.with({
    scope: members,
    home: members,
    owner: module,
    modules: [...(walk.context.modules ?? []), module],
  });
}

export function localTraits(node: SyntaxNode, { context, reading }: Walk): Traits {
  const isLocal = reading.dialect.hasOrderedLocals && context.results && !context.owner;
  return isLocal ? { from: node.end } : {};
}

export const variable =
  (parts: VariableParts): Rule =>
  (node, walk) => {
    const type = declaredType(node, parts.type, walk);
    const initial = node.one(parts.value);
    const value = initial && walk.value(initial, type);
    for (const name of node.all(parts.name))
      walk.bind(name, type ?? value ?? NOTHING, { isTyped: type !== undefined, ...localTraits(node, walk) });
    return value ?? NOTHING;
  };

/** `parts.value` selects the collection that the loop iterates over. */
export const loop =
  (parts: VariableParts, { isScoped = true } = {}): Rule =>
  (node, walk) => {
    const item: Expression = { op: 'item', of: walk.value(node.one(parts.value)) };
    const inner = isScoped ? walk.enter() : walk;
    const type = declaredType(node, parts.type, walk);
    for (const name of node.all(parts.name)) inner.bind(name, type ?? item);
    return inner.rest(node);
  };

export const variant =
  (named: Selector): Rule =>
  (node, walk) => {
    for (const name of node.all(named)) walk.declare(name, { value: walk.context.self, isTyped: true });
    return NOTHING;
  };
