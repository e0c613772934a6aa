/** The scopes of Python. */
import { type Expression, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import { declareFunction, declareType, fn, inherited, loop, type, variable } from '../declarations';
import {
  assignedName,
  assignTo,
  asType,
  call,
  chain,
  collection,
  decorator,
  each,
  either,
  generic,
  list,
  literal,
  member,
  name,
  namedArgument,
  narrowTo,
  nothing,
  returns,
  same,
  skip,
  string,
  tuplePattern,
} from '../expressions';
import { imports } from '../imports';
import { wordsIn } from '../tokens';
import type { SyntaxNode } from '../tree';
import { addTo, type Dialect, eitherOf, libraryType, type Pattern, type Rule, ref, type Walk } from '../walk';

const attribute = member('object', 'attribute');

/** pytest fills a test's parameter with the fixture of that name, from the same file or a conftest above it. */
function fixture(parameter: SyntaxNode, walk: Walk): Expression {
  const wildcards = ['.', '..', '...', '....'].map((dots) => walk.module(`${dots}conftest`));
  const scope = { file: walk.file, parent: walk.reading.top, wildcards };
  return { op: 'call', of: walk.with({ scope }).use(parameter, undefined, { isGuess: true }), args: [] };
}

const functionDefinition: Rule = (node, walk) => {
  const decorators = node.parent?.type === 'decorated_definition' ? node.parent.textBefore(node) : '';
  const isMethod = walk.context.owner && !decorators.includes('@staticmethod');
  const parts = {
    name: 'name',
    typeParameters: 'type_parameters/*/0',
    parameters: 'parameters/*',
    returns: 'return_type',
  };
  const takesFixtures = node.one('name')?.text.startsWith('test') || decorators.includes('fixture');
  const implied = (n: number, parameter: SyntaxNode): Expression | undefined =>
    isMethod && n === 0 ? walk.context.self : takesFixtures ? fixture(parameter, walk) : undefined;
  const traits = { isGetter: /^\s*@[\w.]*property\s*$/m.test(decorators) };
  return ref(declareFunction(node, walk, { ...parts, body: 'body' }, { implied, traits }));
};

const classDefinition: Rule = (node, walk) => {
  const { binding, inside } = declareType(node, walk, { name: 'name', typeParameters: 'type_parameters/*/0' });
  for (const base of node.all('superclasses/*')) {
    const type = walk.type(base);
    if (base.type !== 'keyword_argument') binding.bases?.push(inherited(type, binding));
    const parameters = base.all('subscript').flatMap(({ text }) => walk.lookUp(text) ?? []);
    if (parameters[0]?.role === 'type-parameter') binding.typeParameters = parameters;
  }
  return inside.rest(node);
};

/** Reads an annotation that is written as a string, such as `"list[Request]"`. */
function quotedType(node: SyntaxNode, walk: Walk): Expression {
  const types: Expression[] = [];
  for (const word of node.all('.string_content').flatMap((content) => wordsIn(content))) {
    const of = word.source[word.start - 1] === '.' ? types.pop() : undefined;
    types.push(walk.use(word, of));
  }
  if (types.length > 1 && node.text.includes('[')) return { op: 'generic', of: types[0], args: types.slice(1) };
  return eitherOf(types);
}

const subscript: Rule = (node, walk) => {
  const isLiteral = /^(\w+\.)?Literal\[/.test(node.text.slice(0, 30));
  if (isLiteral) return walk.with({ isType: false }).rest(node) ?? libraryType('str');
  if (node.type === 'generic_type') return generic('0', '1/*')(node, walk);
  return walk.context.isType
    ? generic('value', 'subscript')(node, walk)
    : { op: 'element', of: walk.value(node.one('value')) };
};

const plainCall = call('function', 'arguments/*');

const callRule: Rule = (node, walk) => {
  const callee = node.children[0].end - node.start < 20 ? node.children[0].text : '';
  const [first, second] = node.all('arguments/*');
  if (node.one('arguments')?.type === 'generator_expression') return call('function', 'arguments')(node, walk);
  if (callee === 'super' && walk.context.self) return { op: 'bases', of: walk.context.self };
  if (/^(\w+\.)?cast$/.test(callee)) walk.type(first);
  if (callee === 'isinstance' && second)
    for (const type of second.type === 'tuple' ? second.children : [second])
      narrowTo(walk.value(first), walk.value(type), walk);
  return plainCall(node, walk.context.isType ? walk.with({ isType: false }) : walk);
};

const plainAssignment = variable({ name: 'left', type: 'type', value: 'right' });

/** `T = TypeVar('T', bound=Base)` declares a type parameter. */
const assignment: Rule = (node, walk) => {
  const [left, right] = [node.one('left'), node.one('right')];
  if (!left || !right?.one('function')?.text.endsWith('TypeVar')) return plainAssignment(node, walk);
  const bounds = right.all('arguments/.keyword_argument').filter(({ text }) => text.startsWith('bound'));
  return ref(
    walk.declare(left, { role: 'type-parameter', bases: bounds.map((bound) => walk.type(bound.one('value'))) }),
  );
};

const comprehension: Rule = (node, outer) => {
  const walk = outer.enter();
  outer.value(node.one('.for_in_clause/right'));
  for (const clause of node.all('.for_in_clause')) walk.value(clause);
  const body = walk.value(node.one('body'));
  return walk.rest(node) ?? libraryType('list', body);
};

const attributeTarget: Pattern = (node, walk, value, traits) => {
  const key = node.one('attribute');
  const { selfType } = walk.context;
  if (key && selfType && walk.isDefinition(key))
    walk.with({ home: walk.membersOf(selfType), owner: selfType }).declare(key, { ...traits, value });
  else assignTo(attribute(node, walk) ?? UNKNOWN, value, walk);
};

/** `with open() as file` and `except Error as error`. */
const asPattern: Rule = (node, walk) => {
  const value = walk.value(node.one('0'));
  const target = node.one('alias|1');
  if (target) walk.bind(target, value);
  return value;
};

export const PYTHON: Dialect = {
  exposes: 'imports',
  bareMembers: 'outside-methods',
  parameter: { name: 'name|.identifier|.list_splat_pattern|.dictionary_splat_pattern', type: 'type', value: 'value' },
  restParameter: /^\*/,
  patterns: {
    identifier: assignedName,
    ...each(tuplePattern, 'pattern_list tuple_pattern list_pattern tuple'),
    attribute: attributeTarget,
    ...each<Pattern>(() => {}, 'subscript keyword_separator positional_separator'),
  },
  rules: {
    identifier: (node, walk) => (node.text === 'Self' ? walk.context.self : undefined) ?? name(node, walk),
    none: nothing,
    ...each(literal('int'), 'integer float true false comparison_operator not_operator'),
    string: (node, walk) => (walk.context.isType ? quotedType(node, walk) : string('str')(node, walk)),
    attribute: (node, walk) => (/^\w+\.Self$/.test(node.text.slice(0, 30)) ? walk.context.self : attribute(node, walk)),
    dotted_name: chain('*'),
    member_type: member('0', '-1'),
    ...each(subscript, 'subscript generic_type'),
    call: callRule,
    keyword_argument: namedArgument('name', 'value'),
    decorator,
    type: asType('0'),
    ...each(same('-1'), 'parenthesized_expression await'),
    ...each(either('*'), 'boolean_operator union_type'),
    binary_operator: (node, walk) => (walk.context.isType ? either('*')(node, walk) : undefined),
    conditional_expression: either('0+2'),
    ...each(list, 'list set'),
    ...each(collection('tuple', '*'), 'tuple expression_list'),
    dictionary: () => libraryType('dict', UNKNOWN, UNKNOWN),
    ...each(comprehension, 'list_comprehension set_comprehension dictionary_comprehension generator_expression'),
    ...each(loop({ name: 'left', value: 'right' }, { isScoped: false }), 'for_statement for_in_clause'),
    assignment,
    named_expression: variable({ name: 'name', value: 'value' }),
    as_pattern: asPattern,
    keyword_pattern: (node, walk) => walk.use(node.children[0], walk.value(node.parent?.parent?.one('.dotted_name'))),
    ...each<Rule>((node, walk) => {
      for (const { text } of node.children) {
        const outer = walk.lookUp(text);
        if (outer) addTo(walk.context.home, text, outer);
      }
      return NOTHING;
    }, 'global_statement nonlocal_statement'),
    block: nothing,
    return_statement: returns,
    lambda: fn({ parameters: 'parameters/*', body: 'body' }),
    function_definition: functionDefinition,
    class_definition: classDefinition,
    type_alias_statement: type({ name: 'left/.identifier', aliased: 'right' }),
    ...each(imports, 'import_statement import_from_statement'),
    future_import_statement: skip,
  },
};
