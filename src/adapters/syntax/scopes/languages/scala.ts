/** The scopes of Scala. */
import { UNKNOWN } from '../../../../core/graph/scopes';
import { fn, type, variable, variant } from '../declarations';
import { block, call, each, generic, member, same, string, typeName, valuedBlock } from '../expressions';
import { imports } from '../imports';
import type { Dialect, Pattern } from '../walk';

const NAMED = { name: 'name', typeParameters: 'type_parameters/name' };

/** In a pattern, a capitalised name refers to a constant, and any other name declares a variable. */
const patternName: Pattern = (node, walk, value, traits) =>
  void (/^\p{Lu}/u.test(node.text) && !walk.isDefinition(node)
    ? walk.use(node)
    : walk.declare(node, { ...traits, value }));

export const SCALA: Dialect = {
  bareMembers: 'everywhere',
  parameter: { name: 'name', type: 'type', value: 'default_value' },
  restParameter: /\*$/,
  patterns: {
    identifier: patternName,
    stable_identifier: (node, walk) => void member('0', '-1')(node, walk),
    typed_pattern: (node, walk) => walk.bind(node.children[0], walk.type(node.one('type'))),
    case_class_pattern(node, walk) {
      for (const field of node.all('pattern')) walk.bind(field, UNKNOWN);
    },
  },
  rules: {
    identifier(node, walk) {
      const { self = UNKNOWN } = walk.context;
      return node.text === 'this' ? self : node.text === 'super' ? { op: 'bases', of: self } : walk.use(node);
    },
    type_identifier: typeName,
    ...each(string('String'), 'string interpolated_string'),
    package_identifier: (node, walk) => walk.skip(node),
    ...each(member('0', '-1'), 'field_expression stable_type_identifier stable_identifier'),
    ...each(generic('0', 'type_arguments/*'), 'generic_type generic_function'),
    call_expression: call('function', '.arguments/*|arguments'),
    instance_expression: call('0', 'arguments/*'),
    infix_expression: call(member('left', 'operator'), 'right'),
    parenthesized_expression: same('0'),
    ...each(valuedBlock, 'block indented_block'),
    for_expression: block,
    enumerator: (node, walk) =>
      void (node.one('1') && walk.bind(node.children[0], { op: 'item', of: walk.value(node.one('1')) })),
    case_clause(node, outer) {
      const walk = outer.enter();
      for (const pattern of node.all('pattern')) walk.bind(pattern, UNKNOWN);
      return walk.rest(node);
    },
    lambda_expression: fn({ parameters: '.bindings/*|parameters', body: '-1' }),
    ...each(
      variable({ name: 'pattern|name', type: 'type', value: 'value|default_value' }),
      'val_definition var_definition val_declaration var_declaration class_parameter',
    ),
    ...each(
      fn({
        name: 'name',
        typeParameters: '.type_parameters/name',
        parameters: '.parameters/*',
        returns: 'return_type',
        body: 'body',
      }),
      'function_definition function_declaration',
    ),
    ...each(
      type({ ...NAMED, bases: 'extend/type' }),
      'class_definition object_definition trait_definition enum_definition',
    ),
    type_definition: type({ ...NAMED, aliased: 'type' }),
    ...each(variant('name'), 'simple_enum_case full_enum_case'),
    import_declaration: imports,
  },
};
