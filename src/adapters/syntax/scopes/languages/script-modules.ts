/** Reads a JavaScript module's exports, in ES or CommonJS form, and the members that it assigns to objects. */
import { type Binding, type Expression, NOTHING } from '../../../../core/graph/scopes';
import { assignment, callOf } from '../expressions';
import { wordsIn } from '../tokens';
import type { SyntaxNode } from '../tree';
import { addTo, addWildcard, type Rule, ref, type Walk } from '../walk';

const EXPORTS = /^(module\.)?exports$/;

const exporting = (walk: Walk): Walk => walk.with({ home: walk.file.exports, owner: undefined });

function exportAs(name: string, at: SyntaxNode, value: Expression, walk: Walk): void {
  const { file } = walk;
  addTo(file.exports, name, { name, at: at.start, file, role: 'alias', value });
  const from = value.op === 'use' ? value.name : value.op === 'binding' ? value.binding.name : name;
  if (from !== name) file.renames.push({ from, to: name, isExported: true });
}

export const exported: Rule = (node, walk) => {
  const { top, topBindings } = walk.reading;
  if (walk.context.home !== top) return NOTHING;
  const { file } = walk;
  const source = node.one('source/0');
  const from = source && walk.module(source.text);
  file.exports.names ??= new Map();
  for (const specifier of node.all('.export_clause/*')) {
    // JavaScript's grammar has no node for the name `default`.
    const words = wordsIn(specifier);
    const own = specifier.one('name') ?? words[0];
    const alias = specifier.one('alias') ?? (specifier.end > own.end ? (words.at(-1) as SyntaxNode) : own);
    file.declared.add(alias.markRead().start);
    exportAs(alias.text, alias, walk.use(own, from, { kind: 'import' }), walk);
  }
  const namespace = node.one('.namespace_export/0')?.markRead();
  if (from && namespace) exportAs(namespace.text, namespace, from, walk);
  else if (from && !node.one('.export_clause')) addWildcard(file.exports, from);
  if (from || node.one('.export_clause')) return NOTHING;

  const count = topBindings.length;
  const declaration = node.one('declaration|value|-1');
  const value = walk.value(declaration);
  const prefix = node.textBefore(declaration);
  if (/=\s*$/.test(prefix)) file.wholeExport = value;
  if (/(\bdefault|=)\s*$/.test(prefix)) exportAs('default', node, value, walk);
  else for (const binding of topBindings.slice(count)) addTo(file.exports, binding.name, binding);
  return NOTHING;
};

/** Resolves `require('x')` and `import('x')` to the module. */
export const moduleCalled: Rule = (node, walk) => {
  const source = /^(require|import)$/.test(node.children[0].type === 'member_expression' ? '' : node.children[0].text)
    ? node.one('arguments/.string/0')
    : undefined;
  return source && walk.module(source.text);
};

export const isImported = (value: SyntaxNode): boolean =>
  value.end - value.start < 300 && /^(require|await import)\(['"][^'"]*['"]\)[\w.]*$/.test(value.text);

export const ownExports = (node: SyntaxNode, walk: Walk): Expression =>
  ref(walk.anonymous(node, { members: walk.file.exports }));

/** Where `object.name = …` puts a member: on the exports, on `this`, or on whatever `object` names. */
function holderOf(object: SyntaxNode, walk: Walk): Walk {
  const { selfType, self } = walk.context;
  if (EXPORTS.test(object.text)) return exporting(walk).with({ self: ownExports(object, walk) });
  if (object.type === 'this') return selfType ? walk.inside(selfType, self) : walk.enter();
  const isPrototype = object.one('property')?.text === 'prototype';
  const owner = walk.value(isPrototype ? object.one('object') : object);
  return owner.op === 'use' && !owner.of
    ? walk.inside(walk.extensionOf(owner), owner)
    : walk.enter().with({ self: owner });
}

/** In `a.x = a.y = function () {}`, `x` and `y` get the same `this`. */
function defineMember(object: SyntaxNode, key: SyntaxNode, read: (inner: Walk) => Expression, walk: Walk): Binding {
  const holder = holderOf(object, walk);
  const binding = holder.declare(key, {});
  const { self, selfType } = holder.context;
  binding.value = read(walk.with({ self, selfType }));
  return binding;
}

const plainAssignment = assignment('left', 'right');

export const assigned: Rule = (node, walk) => {
  const [left, right] = [node.one('left'), node.one('right')];
  const [object, key] = [left?.one('object'), left?.one('property')];
  if (!left || !object || !key) return plainAssignment(node, walk);
  if (walk.isDefinition(key)) return defineMember(object, key, (inner) => inner.value(right), walk).value;
  if (left.text === 'module.exports') {
    walk.file.wholeExport = walk.value(right);
    exportAs('default', node, walk.file.wholeExport, walk);
    return walk.file.wholeExport;
  }
  if (!EXPORTS.test(object.text)) return plainAssignment(node, walk);
  walk.file.declared.add(key.markRead().start);
  exportAs(key.text, key, walk.value(right), walk);
  return walk.value(right);
};

/** Reads a member that a call defines, such as `defineGetter(req, 'fresh', function () {})`. */
export const definedByCall: Rule = (node, walk) => {
  const args = node.all('arguments/*');
  const key = args[1]?.type === 'string' ? args[1].one('0') : undefined;
  if (!key || !walk.isDefinition(key)) return undefined;
  const read = (inner: Walk): Expression => {
    const described = inner.with({ subject: inner.context.self }).value(args[2]);
    return /Getter/.test(node.children[0].text) ? { op: 'call', of: described, args: [] } : { op: 'unknown' };
  };
  defineMember(args[0], key, read, walk);
  return callOf(walk.value(node.one('function')), [], walk);
};
