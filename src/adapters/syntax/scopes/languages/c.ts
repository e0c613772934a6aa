/** The scopes of C and C++. */
import { type Expression, headOf, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import {
  declareFunction,
  declareType,
  declareTypeParameters,
  enterModule,
  fn,
  localTraits,
  loop,
} from '../declarations';
import {
  asType,
  block,
  call,
  each,
  either,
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
  withArguments,
} from '../expressions';
import { imports } from '../imports';
import { readWords, wordsIn } from '../tokens';
import type { SyntaxNode } from '../tree';
import { addTo, type Dialect, type Pattern, type Rule, ref, type Walk } from '../walk';

const WRAPPER = /_declarator$/;

/** Finds the name inside a declarator such as `*(*name(args))[3]`. `call` is the part that has the parameters. */
function unwrap(declarator: SyntaxNode): { core: SyntaxNode; call?: SyntaxNode; isPointer: boolean } {
  let [core, call, isPointer] = [declarator, undefined as SyntaxNode | undefined, false];
  while (WRAPPER.test(core.type) && core.children.length > 0) {
    if (core.type === 'function_declarator') call = core;
    isPointer ||= call !== undefined && core.type === 'parenthesized_declarator';
    core = core.one('declarator|-1') as SyntaxNode;
  }
  return { core, call, isPointer };
}

/** Splits `a::b::name`, which the grammar nests to the right, into the name and its qualifier. */
function qualifiers(node: SyntaxNode, walk: Walk): { last: SyntaxNode; of?: Expression } {
  let [last, of] = [node, undefined as Expression | undefined];
  while (last.type === 'qualified_identifier') {
    const scope = last.one('scope/name|scope');
    if (scope) of = walk.use(scope, of, { kind: 'type' });
    last = last.one('name') ?? last.part(last.end, 0);
  }
  return { last, of };
}

const qualified: Rule = (node, walk) => {
  const { last, of } = qualifiers(node, walk);
  return withArguments(walk.use(last.one('name') ?? last, of), last.all('arguments/*'), walk);
};

/** `node` is the definition or the declaration that `declarator` is in. */
function readFunction(node: SyntaxNode, declarator: SyntaxNode, walk: Walk): undefined {
  const { core, call = declarator } = unwrap(declarator);
  const { last, of } = qualifiers(core, walk);
  const extended = of && headOf(of);
  const home = extended ? walk.inside(walk.extensionOf(extended), of) : walk;
  const body = node.one('body');
  // `declareFunction` expects all parts under one node, so the body and the initialisers are added to `call`.
  call.children.push(...node.all('.field_initializer_list'), ...(body ? [body] : []));
  last.markRead();
  const { signature } = declareFunction(call, home, { parameters: 'parameters/*', body: 'body' });
  const returns = walk.type(node.one('type'));
  const isPrivate = !walk.context.owner && /^static\b/.test(node.textBefore(declarator));
  // A prototype refers to the definition, wherever that is.
  if (!walk.isDefinition(last)) walk.use(last, of, { kind: 'import' });
  else home.declare(last, { role: 'function', isPrivate, signature: signature && { ...signature, returns } });
}

const declaration: Rule = (node, walk) => {
  const written = node.one('type');
  const isInferred = written?.type === 'placeholder_type_specifier';
  const type = walk.type(written);
  for (const declarator of node.all('declarator')) {
    const { core, call, isPointer } = unwrap(declarator);
    if (call && !isPointer && node.type !== 'type_definition') {
      readFunction(node, declarator, walk);
      continue;
    }
    const value = walk.value(declarator.one('value'), type);
    const prefix = node.textBefore(written);
    if (node.type === 'type_definition') walk.declare(core, { role: 'type', bases: [type] });
    else if (/^extern\b/.test(prefix)) walk.use(core, undefined, { kind: 'import' });
    else {
      const traits = { isTyped: true, isPrivate: /^static\b/.test(prefix), ...localTraits(core, walk) };
      walk.declare(qualifiers(core, walk).last, { ...traits, value: isInferred ? value : type });
    }
  }
  return NOTHING;
};

const record: Rule = (node, walk) => {
  if (!node.one('body')) return walk.type(node.one('name'));
  const named = node.one('name')?.children.length ? 'name/name' : 'name';
  const bases =
    '.base_class_clause/.type_identifier+.base_class_clause/.template_type+.base_class_clause/.qualified_identifier';
  const { binding, inside } = declareType(node, walk, { name: named, bases });
  inside.rest(node);
  // The constants of an unscoped enum and the fields of an anonymous union belong to the enclosing scope.
  const isOpen =
    node.type === 'enum_specifier'
      ? !/^enum\s+(class|struct)\b/.test(node.text)
      : !binding.name && !node.parent?.one('declarator');
  for (const [name, members] of isOpen ? (binding.members?.names ?? []) : [])
    addTo(walk.context.home, name, members[0]);
  return ref(binding);
};

const macro: Rule = (node, outer) => {
  const [named, body, walk] = [node.one('name'), node.one('value'), outer.enter()];
  const home = outer.with({ home: outer.reading.top, owner: undefined });
  if (named) home.declare(named, node.one('parameters') ? { role: 'function' } : { value: UNKNOWN });
  for (const parameter of node.all('parameters/*')) walk.declare(parameter, { value: UNKNOWN });
  if (body) readWords(wordsIn(body), walk);
  return walk.skip(node);
};

const declaratorPattern: Pattern = (node, walk, value, traits) => {
  const { core } = unwrap(node);
  if (core.type === 'identifier') walk.declare(core, { ...traits, value });
};

export const C: Dialect = {
  bareMembers: 'everywhere',
  hasOrderedLocals: true,
  parameter: { name: 'declarator', type: 'type', value: 'default_value' },
  restParameter: /\.\.\./,
  typeParameter: { name: '.type_identifier' },
  patterns: each(declaratorPattern, 'pointer_declarator reference_declarator array_declarator function_declarator'),
  rules: {
    ...each(name, 'identifier namespace_identifier field_identifier'),
    type_identifier: typeName,
    this: self,
    null: nothing,
    ...each(primitive, 'primitive_type sized_type_specifier'),
    ...each(literal('int'), 'number_literal char_literal true false'),
    ...each(string('string'), 'string_literal raw_string_literal'),
    statement_identifier: skip,
    qualified_identifier: qualified,
    field_expression: member('argument', 'field/name|field'),
    call_expression: (node, walk) =>
      /^\w+_cast</.test(node.text.slice(0, 20))
        ? walk.type(node.one('function/arguments/0'))
        : call('function', 'arguments/*')(node, walk),
    new_expression: call('type', 'arguments/*'),
    ...each(generic('name', 'arguments/*'), 'template_type template_function'),
    ...each(same('argument|-1'), 'parenthesized_expression pointer_expression'),
    subscript_expression: (node, walk) => {
      const of = walk.value(node.one('argument'));
      return { op: 'either', options: [of, { op: 'element', of }] };
    },
    ...each(asType('type'), 'cast_expression type_descriptor'),
    conditional_expression: either('consequence+alternative'),
    initializer_list(node, walk, expected = UNKNOWN) {
      for (const item of node.children) {
        const keys = item.all('designator/.field_identifier');
        walk.value(
          item.one('value') ?? item,
          keys.reduce<Expression>((of, key) => walk.use(key, of, { isKey: true }), expected),
        );
      }
      return expected;
    },
    ...each(block, 'compound_statement for_statement if_statement while_statement'),
    for_range_loop: loop({ name: 'declarator', type: 'type', value: 'right' }),
    lambda_expression: fn({ parameters: 'declarator/parameters/*', body: 'body' }),
    function_definition: (node, walk) => readFunction(node, node.one('declarator') ?? node, walk),
    ...each(declaration, 'declaration field_declaration type_definition'),
    parameter_declaration: (node, walk) => declaration(node, walk.enter()),
    alias_declaration: (node, walk) => ref(declareType(node, walk, { name: 'name', aliased: 'type' }).binding),
    ...each(record, 'struct_specifier union_specifier enum_specifier class_specifier'),
    enumerator: (node, walk) => ref(walk.declare(node.children[0], { value: walk.context.self })),
    template_declaration(node, walk) {
      const header = walk.enter();
      declareTypeParameters(node.all('parameters/*'), header);
      return walk.with({ scope: header.context.scope }).rest(node);
    },
    namespace_definition(node, walk) {
      const inner =
        node
          .one('name')
          ?.leaves()
          .reduce((outer, name) => enterModule(name, outer), walk) ?? walk;
      // Other files can add members to a namespace, so names are also looked up through the namespace itself.
      const { owner, scope } = inner.context;
      if (owner) scope.self = ref(owner);
      return inner.rest(node);
    },
    ...each(macro, 'preproc_def preproc_function_def'),
    preproc_include: imports,
  },
};
