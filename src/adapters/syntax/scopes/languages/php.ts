/** The scopes of PHP. Variables keep the `$` in their names, so they cannot shadow functions. Properties do not. */
import { type Expression, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import { fn, inherited, loop, type, variable, variant } from '../declarations';
import {
  assignedName,
  assignTo,
  asType,
  call,
  each,
  either,
  element,
  namedArgument,
  nothing,
  primitive,
  returns,
  same,
  string,
  tuplePattern,
} from '../expressions';
import { imports } from '../imports';
import type { Dialect, Pattern, Rule } from '../walk';

const FUNCTION = { parameters: 'parameters/*', returns: 'return_type', body: 'body' };

const named: Rule = (node, walk) => {
  const { self = UNKNOWN } = walk.context;
  if (/^(self|static|\$this)$/.test(node.text)) return self;
  if (node.type === 'variable_name') walk.file.declared.add(node.start + 1);
  return node.text === 'parent' ? { op: 'bases', of: self } : walk.use(node);
};

const access: Rule = (node, walk) => {
  const [of, key] = [walk.value(node.one('0')), node.one('name|-1')];
  const isStatic = node.type === 'scoped_property_access_expression';
  const name = isStatic ? key?.one('.name') : key;
  return name?.type === 'name' && name.text !== 'class' ? walk.use(name, of) : undefined;
};

const qualifiedName: Rule = (node, walk) => {
  const prefix = node.one('prefix')?.markRead().text ?? '';
  const isAbsolute = node.source[node.start] === '\\';
  const own = /^namespace\s+([\w\\]+)/m.exec(node.source.slice(0, 2000))?.[1];
  const source = isAbsolute || !own ? prefix : `${own}\\${prefix}`;
  const alias = !isAbsolute && walk.lookUp(prefix)?.value;
  const of: Expression = alias || walk.module(source);
  return walk.use(node.children[node.children.length - 1], of);
};

const variableName: Pattern = (node, walk, value, traits) => {
  const { selfType } = walk.context;
  const bare = node.children[0];
  // A constructor's parameter can declare a property as well.
  if (selfType && walk.isDefinition(bare))
    walk.with({ home: walk.membersOf(selfType), owner: selfType }).declare(bare, { ...traits, value });
  walk.file.declared.add(bare.start);
  if (!walk.context.owner) assignedName(node, walk, value, traits);
};

export const PHP: Dialect = {
  parameter: { name: 'name', type: 'type', value: 'default_value' },
  restParameter: /\.\.\./,
  patterns: {
    variable_name: variableName,
    list_literal: tuplePattern,
    ...each<Pattern>(
      (node, walk, value) => assignTo(access(node, walk) ?? UNKNOWN, value, walk),
      'member_access_expression scoped_property_access_expression',
    ),
    subscript_expression() {},
  },
  rules: {
    ...each(named, 'name variable_name relative_scope'),
    qualified_name: qualifiedName,
    null: nothing,
    primitive_type: (node, walk) =>
      /^(mixed|object|array|iterable|callable)$/.test(node.text) ? UNKNOWN : primitive(node, walk),
    ...each(string('string'), 'string encapsed_string heredoc nowdoc'),
    namespace_name: (node, walk) => walk.skip(node),
    ...each(
      access,
      'member_access_expression nullsafe_member_access_expression class_constant_access_expression scoped_property_access_expression',
    ),
    ...each(
      call(access, 'arguments/*'),
      'member_call_expression nullsafe_member_call_expression scoped_call_expression',
    ),
    function_call_expression: call('function', 'arguments/*'),
    object_creation_expression: call('0', '.arguments/*'),
    argument: namedArgument('name', '-1'),
    named_type: asType('0'),
    ...each(same('-1'), 'parenthesized_expression optional_type clone_expression'),
    ...each(either('*'), 'union_type intersection_type type_list'),
    subscript_expression: element('0'),
    assignment_expression: variable({ name: 'left', value: 'right' }),
    foreach_statement: loop({ name: '1', value: '0' }, { isScoped: false }),
    catch_clause: loop({ name: 'name', type: 'type' }),
    compound_statement: nothing,
    return_statement: returns,
    ...each(fn(FUNCTION), 'arrow_function anonymous_function'),
    ...each(fn({ ...FUNCTION, name: 'name' }), 'function_definition method_declaration'),
    property_element: variable({ name: 'name', type: '../type', value: 'default_value' }),
    const_element: variable({ name: '0', value: '1' }),
    enum_case: variant('name'),
    ...each(
      type({ name: 'name', bases: '.base_clause/*+.class_interface_clause/*' }),
      'class_declaration interface_declaration trait_declaration enum_declaration anonymous_class',
    ),
    use_declaration(node, walk) {
      const { owner } = walk.context;
      for (const trait of owner ? node.all('.name+.qualified_name') : [])
        owner?.bases?.push(inherited(walk.type(trait), owner));
      return NOTHING;
    },
    namespace_use_declaration: imports,
  },
};
