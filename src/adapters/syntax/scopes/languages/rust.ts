/** The scopes of Rust. */
import { type Expression, headOf, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import {
  declareFunction,
  declareType,
  declareTypeParameters,
  enterModule,
  fn,
  inherited,
  loop,
  type,
  variable,
} from '../declarations';
import {
  arrayType,
  assignment,
  asType,
  call,
  collection,
  each,
  either,
  element,
  generic,
  list,
  literal,
  member,
  primitive,
  returns,
  same,
  skip,
  string,
  tuplePattern,
  valuedBlock,
} from '../expressions';
import { declareAlias } from '../imports';
import type { SyntaxNode } from '../tree';
import { addTo, addWildcard, type Dialect, eitherOf, type Pattern, type Rule, ref, type Walk } from '../walk';
import { macroCall, macroDefinition, pathStart, readTokens } from './rust-macros';

const NAMED = { name: 'name', typeParameters: 'type_parameters/*' };
const FUNCTION = { ...NAMED, parameters: 'parameters/.parameter', returns: 'return_type', body: 'body' };

/** A name before `::` is a module or a type, even if a function has the same name. */
function qualifier(path: Expression | undefined): Expression | undefined {
  if (path?.op === 'use') path.isQualifier = true;
  return path;
}

/** `prefix` is the path before the enclosing braces, such as `a::b` in `use a::b::{c, d}`. */
function importedPath(node: SyntaxNode, prefix: Expression | undefined, walk: Walk): Expression {
  const [path, last] =
    node.markRead().type === 'scoped_identifier' ? [node.one('path'), node.one('name') ?? node] : [undefined, node];
  const of = qualifier(path ? importedPath(path, prefix, walk) : prefix);
  if (last.markRead().type === 'self' && of) return of;
  return last.type === 'identifier' || of ? walk.use(last, of, { kind: 'import' }) : (pathStart(last, walk) ?? UNKNOWN);
}

function importTree(node: SyntaxNode, prefix: Expression | undefined, walk: Walk): void {
  const path = node.one(node.type === 'use_wildcard' ? '0' : 'path');
  if (/use_list$/.test(node.type)) {
    const inner = path ? importedPath(path, prefix, walk) : prefix;
    for (const item of node.all('list/*|*')) importTree(item, inner, walk);
  } else if (node.type === 'use_wildcard') {
    addWildcard(walk.context.home, (path ? importedPath(path, prefix, walk) : prefix) ?? UNKNOWN);
  } else {
    const alias = node.one('alias');
    const value = importedPath(alias && path ? path : node, prefix, walk);
    const local = alias?.text ?? headOf(value)?.name;
    if (local) declareAlias(alias ?? node.one('name') ?? node, value, walk, local);
  }
  walk.skip(node);
}

const modItem: Rule = (node, walk) => {
  const [name, body] = [node.one('name'), node.one('body')];
  if (name && body) return enterModule(name, walk).rest(body.markRead());
  const path = ['self', ...(walk.context.modules ?? []).map((module) => module.name), name?.text].join('::');
  return name && ref(walk.declare(name, { role: 'alias', value: walk.module(path) }));
};

const implItem: Rule = (node, outer) => {
  const header = outer.enter();
  declareTypeParameters(node.all('type_parameters/*'), header);
  const self = header.type(node.one('type'));
  const traits = node.all('trait').map((trait) => header.with({ self }).type(trait));
  const extended = headOf(self) ?? header.unlistedUse(node.one('type')?.text ?? '', node.start);
  const extension = outer.extensionOf(extended, traits);
  for (const trait of traits) inherited(trait, extension);
  header.inside(extension, self).rest(node);
  // A `Deref` target's members are available on the type, so the target is treated as a base.
  const target = headOf(traits[0] ?? UNKNOWN)?.name === 'Deref' ? extension.members?.names?.get('Target') : undefined;
  extension.bases?.push(...(target ?? []).map(ref));
  return NOTHING;
};

const whereBound: Rule = (node, walk) => {
  const bounds = node.all('bounds/*').map((bound) => walk.type(bound));
  const parameter = walk.lookUp(node.one('left')?.text ?? '');
  if (parameter?.role === 'type-parameter') parameter.bases = [...(parameter.bases ?? []), ...bounds];
  return NOTHING;
};

const orderedFields: Rule = (node, walk) => {
  for (const [n, written] of node.all('type').entries()) {
    const { file, context } = walk;
    addTo(context.home, `${n}`, { name: `${n}`, at: written.start, file, role: 'value', value: walk.type(written) });
  }
  return NOTHING;
};

const enumVariant: Rule = (node, walk) => {
  const { self } = walk.context;
  const variant = walk.declare(node.one('name') ?? node, { value: self, isTyped: true });
  return node.one('body') && walk.inside(variant, self).rest(node);
};

const structExpression: Rule = (node, walk) => {
  const type = walk.type(node.one('name'));
  for (const field of node.all('body/*')) {
    const key = field.type === 'shorthand_field_initializer' ? field.one('-1') : field.one('field');
    const wanted = key && walk.use(key, type, { isKey: true });
    if (key && !field.one('value')) walk.use(key);
    else if (key) walk.value(field.one('value'), wanted);
  }
  return type;
};

const matchExpression: Rule = (node, walk, expected) => {
  const subject = walk.value(node.one('value'));
  return eitherOf(
    node.all('body/.match_arm').map((arm) => {
      const [inner, pattern] = [walk.enter(), arm.one('pattern/0')];
      if (pattern && pattern.field !== 'condition') inner.bind(pattern, subject);
      const value = inner.value(arm.one('value'), expected);
      return inner.rest(arm.markRead()) ?? value;
    }),
  );
};

const conditional: Rule = (node, walk, expected) => {
  const inner = walk.enter();
  inner.value(node.one('condition'));
  return eitherOf([
    inner.value(node.one('consequence|body'), expected),
    walk.value(node.one('alternative/0'), expected),
  ]);
};

const tupleStructPattern: Pattern = (node, walk, value, traits) => {
  const [head, ...fields] = node.children;
  const of = walk.value(head);
  for (const [n, field] of fields.entries()) {
    const isWrapper = /^(Some|Ok|Poll::Ready)$/.test(head.text);
    walk.bind(
      field,
      isWrapper ? { op: 'element', of: value } : head.text === 'Err' ? UNKNOWN : { op: 'nth', of, n },
      traits,
    );
  }
};

const structPattern: Pattern = (node, walk, _, traits) => {
  const of = walk.type(node.one('type'));
  for (const field of node.all('.field_pattern')) {
    const key = field.one('name') ?? field;
    walk.bind(field.one('pattern') ?? key, walk.use(key, of), traits);
  }
};

const named: Rule = (node, walk) =>
  pathStart(node, walk) ?? walk.use(node, undefined, node.type === 'type_identifier' ? { kind: 'type' } : undefined);
const scoped: Rule = (node, walk) => {
  const [path, last] = [node.one('path'), node.one('name')];
  const { self, selfType } = walk.context;
  // `Self::name` is also looked up in the `impl` itself, because its type may be in a library that is not indexed.
  if (last && self && selfType?.extended && path?.text === 'Self')
    return walk.use(last, eitherOf([self, ref(selfType)]));
  return path && last ? walk.use(last, qualifier(walk.value(path))) : walk.value(last);
};

export const RUST: Dialect = {
  exposes: 'imports',
  hasOrderedLocals: true,
  parameter: { name: 'pattern', type: 'type' },
  typeParameter: { name: 'name', bounds: 'bounds/*' },
  patterns: {
    identifier: (node, walk, value, traits) =>
      void (/^\p{Lu}/u.test(node.text) && !walk.isDefinition(node)
        ? walk.use(node)
        : walk.declare(node, { ...traits, value })),
    scoped_identifier: (node, walk) => void scoped(node, walk),
    ...each<Pattern>(
      () => {},
      'self mutable_specifier remaining_field_pattern range_pattern integer_literal boolean_literal char_literal',
    ),
    string_literal: (node, walk) => void string('str')(node, walk),
    macro_invocation: (node, walk) => void macroCall(node, walk),
    ...each<Pattern>((node, walk, value, traits) => {
      for (const child of node.children) walk.bind(child, value, traits);
    }, 'or_pattern captured_pattern mut_pattern ref_pattern reference_pattern'),
    ...each(tuplePattern, 'tuple_pattern slice_pattern'),
    tuple_struct_pattern: tupleStructPattern,
    struct_pattern: structPattern,
  },
  rules: {
    ...each(named, 'identifier type_identifier self super crate'),
    primitive_type: primitive,
    ...each(literal('int'), 'integer_literal float_literal boolean_literal char_literal unit_type unit_expression'),
    ...each(string('str'), 'string_literal raw_string_literal'),
    ...each(skip, 'lifetime label visibility_modifier'),
    ...each(scoped, 'scoped_identifier scoped_type_identifier'),
    field_expression(node, walk) {
      const field = node.one('field');
      return field?.type === 'integer_literal'
        ? { op: 'nth', of: walk.value(node.one('value')), n: Number(field.text) }
        : member('value', 'field')(node, walk);
    },
    ...each<Rule>((node, walk) => {
      const args = node.all('type_arguments/*').filter(({ type }) => type !== 'lifetime');
      return { op: 'generic', of: walk.value(node.one('type')), args: args.map((arg) => walk.type(arg)) };
    }, 'generic_type generic_type_with_turbofish'),
    generic_function: generic('function', 'type_arguments/*'),
    type_binding(node, walk) {
      // This reads `Item` in `Iterator<Item = T>` as a member of the trait.
      const trait = node.parent?.parent?.one('type');
      walk.use(node.children[0], walk.type(trait), { kind: 'type' });
      return walk.type(node.one('type'));
    },
    qualified_type: either('alias'),
    ...each(
      same('-1'),
      'reference_type pointer_type bracketed_type dynamic_type abstract_type higher_ranked_trait_bound',
    ),
    ...each(same('-1'), 'reference_expression unary_expression async_block unsafe_block'),
    // `(self.f)()` calls a field, and not a method.
    parenthesized_expression: (node, walk) => ({ op: 'either', options: [walk.value(node.one('0'))] }),
    await_expression: (node, walk) => ({ op: 'awaited', of: walk.value(node.one('0')) }),
    expression_statement: (node, walk, expected) =>
      node.source[node.end - 1] === ';' ? NOTHING : walk.value(node.one('0'), expected),
    bounded_type: either('*'),
    ...each(collection('tuple', '*'), 'tuple_type tuple_expression'),
    array_type: arrayType,
    array_expression: list,
    ...each(element('0'), 'try_expression index_expression'),
    type_cast_expression: asType('type'),
    call_expression: call('function', 'arguments/*'),
    assignment_expression: assignment('left', 'right'),
    struct_expression: structExpression,
    match_expression: matchExpression,
    ...each(conditional, 'if_expression while_expression'),
    for_expression: loop({ name: 'pattern', value: 'value' }),
    block: valuedBlock,
    return_expression: returns,
    let_declaration(node, walk) {
      walk.value(node.one('alternative'));
      return variable({ name: 'pattern', type: 'type', value: 'value' })(node, walk) && NOTHING;
    },
    let_condition: variable({ name: 'pattern', value: 'value' }),
    ...each(variable({ name: 'name', type: 'type', value: 'value' }), 'const_item static_item field_declaration'),
    ...each<Rule>((node, walk) => {
      declareFunction(node, walk, FUNCTION);
      return NOTHING;
    }, 'function_item function_signature_item'),
    closure_expression: fn({ parameters: 'parameters/*', returns: 'return_type', body: 'body' }),
    function_type(node, walk) {
      const parameters = node.all('parameters/*').map((parameter) => walk.type(parameter));
      const signature = { parameters, least: 0, most: parameters.length, returns: walk.type(node.one('return_type')) };
      return ref(walk.anonymous(node, { role: 'function', signature }));
    },
    ...each(type(NAMED), 'struct_item enum_item union_item'),
    trait_item: (node, walk) => declareType(node, walk, { ...NAMED, bases: 'bounds/*' }).inside.rest(node),
    ...each(type({ ...NAMED, aliased: 'type|bounds/*' }), 'type_item associated_type'),
    ordered_field_declaration_list: orderedFields,
    enum_variant: enumVariant,
    impl_item: implItem,
    where_predicate: whereBound,
    mod_item: modItem,
    use_declaration: (node, walk) => void importTree(node.one('argument') ?? node, undefined, walk),
    extern_crate_declaration(node, walk) {
      const [name, alias = name] = node.all('name+alias');
      declareAlias(alias, walk.module(name.markRead().text), walk);
      return NOTHING;
    },
    macro_invocation: macroCall,
    macro_definition: macroDefinition,
    attribute: (node, walk) => {
      const [path, args] = [walk.value(node.one('0')), node.one('arguments')];
      if (path.op === 'use') path.kind = 'call';
      return args && readTokens(args, walk.with({ isGuess: true }));
    },
  },
};
