/** The rules that find definitions in JavaScript and TypeScript. */

import type { Definition } from '../../../core/chunking/outline';
import type { Node } from '../node';
import { all, type Found, field, isLocal, type Rule, type Rules } from './rule';

const FUNCTION = /^(arrow_function|function_expression|generator_function)$/;
/** `Object.defineProperty(req, 'fresh', …)`, and helpers that are named and called like it. */
const DEFINING_CALL = /(?:\w+\.)?define(?:Property|Getter|Setter|Method)\(\s*([\w$]+)(?:\.prototype)?,\s*['"]/y;
const MEMBER_OF = /^([\w$]+)(\.prototype)?$/;

const isFunction = (node: Node | null): boolean => FUNCTION.test(node?.type ?? '');

function classField(key: string): Rule {
  return (node) => ({ kind: isFunction(field(node, 'value')) ? 'method' : 'field', name: field(node, key) });
}

function variable(node: Node, enclosing: Definition | undefined): Found | undefined {
  const value = field(node, 'value');
  const type = value?.type ?? '';
  const isTopLevel = !enclosing && node.startPosition.column <= 'export declare const '.length;
  if (!isTopLevel && enclosing?.kind !== 'module' && !FUNCTION.test(type) && type !== 'class') return undefined;
  if (field(node, 'name')?.type !== 'identifier') return undefined;
  if (FUNCTION.test(type)) return { kind: 'function' };
  if (type === 'class') return { kind: 'class' };
  if (/^(require|await import)\(['"][^'"]*['"]\)[\w.]*$/.test(value?.text.slice(0, 300) ?? '')) return undefined;
  return enclosing || /^(program|export_statement|ambient_declaration)$/.test(node.parent?.parent?.type ?? '')
    ? { kind: 'constant' }
    : undefined;
}

/** `res.set = res.header = function () {}` defines both. */
function assignedMember(node: Node, enclosing: Definition | undefined): Found | undefined {
  const left = field(node, 'left');
  const name = field(left, 'property');
  if (!name || name.text === 'exports' || name.text === 'prototype') return undefined;
  let value = field(node, 'right');
  while (value?.type === 'assignment_expression') value = field(value, 'right');
  const object = field(left, 'object')?.text ?? '';
  const isExport = /^(module\.)?exports$/.test(object);
  const container = isExport || object === 'this' ? undefined : MEMBER_OF.exec(object)?.[1];
  if (isFunction(value)) return { kind: 'function', name, container };
  const isAlias = value?.type === 'identifier' || value?.text.startsWith('require(');
  if (isExport && !enclosing && !isAlias) return { kind: 'constant', name, isAssigned: true };
  return undefined;
}

function property(node: Node, enclosing: Definition | undefined): Found | undefined {
  const name = field(node, 'key');
  if (isFunction(field(node, 'value'))) return { kind: 'method', name };
  // Only the direct keys of a constant's object count as fields. The keys of any other object are data.
  const isOfConstant =
    enclosing?.kind === 'constant' &&
    name?.type === 'property_identifier' &&
    /^(variable_declarator|as_expression)$/.test(node.parent?.parent?.type ?? '') &&
    !field(node.parent?.parent, 'type') &&
    node.parent?.parent?.startPosition.row === enclosing.startLine - 1;
  return isOfConstant ? { kind: 'field', name } : undefined;
}

export const TYPESCRIPT: Rules = {
  ...all('function', 'function_declaration generator_function_declaration function_signature'),
  ...all('method', 'method_definition method_signature abstract_method_signature'),
  ...all('class', 'class_declaration abstract_class_declaration'),
  ...all('type', 'interface_declaration type_alias_declaration enum_declaration'),
  internal_module: 'module',
  function_expression(node, enclosing) {
    const name = field(node, 'name');
    const isNamedAlready = name?.text === enclosing?.name || field(node.parent, 'left')?.text.includes('exports.');
    return name && !isNamedAlready && enclosing?.startLine !== node.startPosition.row + 1
      ? { kind: 'function', name }
      : undefined;
  },
  variable_declarator: variable,
  assignment_expression: assignedMember,
  expression_statement(node, _, text) {
    DEFINING_CALL.lastIndex = node.startIndex;
    const container = DEFINING_CALL.exec(text)?.[1];
    const name = container ? field(node.firstNamedChild, 'arguments')?.namedChildren[1]?.firstNamedChild : undefined;
    return name && name.text !== '__esModule' ? { kind: 'method', name, container } : undefined;
  },
  property_signature: (node) => ({
    kind: field(node, 'type')?.firstNamedChild?.type === 'function_type' ? 'method' : 'field',
  }),
  pair: property,
  field_definition: classField('property'),
  public_field_definition: classField('name'),
  accessibility_modifier: ({ parent }, enclosing) =>
    parent?.type.endsWith('_parameter')
      ? { kind: 'field', name: field(parent, 'pattern'), container: enclosing?.container }
      : undefined,
  enum_body: (node) =>
    node.namedChildren.flatMap((member) =>
      member.type === 'comment' ? [] : { kind: 'variant', name: field(member, 'name') ?? member },
    ),
};

export const JAVASCRIPT: Rules = {
  ...TYPESCRIPT,
  assignment_expression(node, enclosing, text) {
    const isOfThis = enclosing?.container && isLocal(enclosing) && text.startsWith('this.', node.startIndex);
    const left = isOfThis ? field(node, 'left') : null;
    return field(left, 'object')?.type === 'this'
      ? { kind: 'field', name: field(left, 'property'), container: enclosing?.container, isAssigned: true }
      : assignedMember(node, enclosing);
  },
};
