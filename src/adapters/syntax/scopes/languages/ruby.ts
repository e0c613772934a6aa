/** The scopes of Ruby. */
import { UNKNOWN } from '../../../../core/graph/scopes';
import { declareType, fn, inherited, variable } from '../declarations';
import {
  assignedName,
  assignTo,
  callOf,
  each,
  list,
  member,
  name,
  nothing,
  same,
  self,
  string,
  tuplePattern,
} from '../expressions';
import type { Dialect, Pattern, Rule } from '../walk';

const scoped: Rule = (node, walk) => (node.one('scope') ? member('scope', 'name') : same('name'))(node, walk);

const callRule: Rule = (node, walk) => {
  const [receiver, method, args] = [node.one('receiver'), node.one('method'), node.all('arguments/*')];
  const of = receiver && walk.value(receiver);
  const { owner } = walk.context;
  if (!method || method.type === 'super') return undefined;
  if (owner && !receiver && /^(include|extend|prepend)$/.test(method.text))
    owner.bases?.push(...args.map((base) => inherited(walk.value(base), owner)));
  for (const field of method.text.startsWith('attr_') ? args : [])
    if (field.type === 'simple_symbol')
      walk.declare(field.markRead().part(field.start + 1, field.text.length - 1), { value: UNKNOWN });
  // A symbol can name a method, as in `before_save :check` and `map(&:name)`.
  for (const symbol of [...(receiver ? [] : args), ...node.all('arguments/.block_argument/0')])
    if (symbol.type === 'simple_symbol' && symbol.state === 'unread')
      walk.use(symbol.part(symbol.start + 1, symbol.text.length - 1), receiver && UNKNOWN, {
        kind: 'call',
        isGuess: true,
      });
  const result = callOf(walk.use(method, of), args, walk);
  if (of && method.text === 'new' && of.op === 'use') Object.assign(of, { kind: 'call' });
  return of && method.text === 'new' ? of : result;
};

const moduleRule: Rule = (node, walk) => {
  const scope = node.one('name/scope');
  const outer = scope && walk.value(scope);
  // `class A::B` adds `B` to `A`.
  const home = outer?.op === 'use' ? walk.inside(walk.extensionOf(outer), outer) : walk;
  return declareType(node, home, { name: 'name/name|name', bases: 'superclass/0' }).inside.rest(node);
};

const field: Pattern = (node, walk, value) => {
  const { selfType, self = UNKNOWN } = walk.context;
  if (selfType && walk.isDefinition(node))
    walk.with({ home: walk.membersOf(selfType), owner: selfType }).declare(node, { value });
  else assignTo(walk.use(node, self), value, walk);
};

export const RUBY: Dialect = {
  bareMembers: 'everywhere',
  parameter: { name: 'name', value: 'value' },
  restParameter: /^\*/,
  patterns: {
    // A local variable that is assigned in a class body is not a member of the class.
    identifier: (node, walk, value, traits) =>
      walk.lookUp(node.text)?.role === 'value' && node.parent?.type === 'assignment'
        ? assignTo(walk.use(node), value, walk)
        : assignedName(node, walk.with({ home: walk.context.scope, owner: undefined }), value, traits),
    instance_variable: field,
    left_assignment_list: tuplePattern,
    call: (node, walk) => void member('receiver', 'method')(node, walk),
    element_reference() {},
    scope_resolution: (node, walk) => void scoped(node, walk),
  },
  rules: {
    identifier: (node, walk) =>
      walk.lookUp(node.text)?.role === 'value' ? walk.use(node) : callOf(walk.use(node), [], walk),
    constant: name,
    instance_variable: (node, walk) => walk.use(node, walk.context.self ?? UNKNOWN),
    self,
    nil: nothing,
    ...each(string('String'), 'string heredoc_body regex simple_symbol hash_key_symbol string_array symbol_array'),
    scope_resolution: scoped,
    call: callRule,
    array: list,
    ...each(same('-1'), 'parenthesized_statements'),
    assignment: variable({ name: 'left', value: 'right' }),
    exception_variable: (node, walk) => void walk.bind(node.children[0], UNKNOWN),
    ...each(fn({ parameters: 'parameters/*' }), 'block do_block lambda'),
    ...each(fn({ name: 'name', parameters: 'parameters/*' }), 'method singleton_method'),
    alias: (node, walk) => void walk.declare(node.children[0], { role: 'function' }),
    ...each(moduleRule, 'class module'),
  },
};
