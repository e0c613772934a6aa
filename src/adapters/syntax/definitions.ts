import { type Definition, isTypeLike } from '../../core/chunking/outline';
import { DEFINITION_RULES, nameOf } from './definition-rules';
import type { Grammar } from './grammars';
import type { TypedNode } from './outline';

const LONGEST_NAME = 200;

/** In the order in which they start. */
export function findDefinitions(grammar: Grammar, nodes: readonly TypedNode[], text: string): Definition[] {
  const rules = DEFINITION_RULES[grammar];
  const definitions: Definition[] = [];
  const open: { definition: Definition; endIndex: number }[] = [];
  for (const { node, type } of nodes) {
    if (!node.isNamed) continue;
    while (open.length > 0 && open[open.length - 1].endIndex <= node.startIndex) open.pop();
    const around = open.at(-1)?.definition;
    const rule = rules[type];
    const found = typeof rule === 'string' ? { kind: rule } : rule(node, around);
    const nameNode = found && (found.name ?? nameOf(node));
    if (!found || !nameNode) continue;
    const name = text.slice(nameNode.startIndex, nameNode.endIndex).trim();
    if (name === '' || name.length > LONGEST_NAME || name.includes('\n')) continue;

    const { endPosition, endIndex } = found.through ?? node;
    const container = found.container ?? around?.name;
    const isMember = found.container !== undefined || (around && isTypeLike(around) && around.kind !== 'module');
    const definition: Definition = {
      name,
      kind: found.kind === 'function' && isMember ? 'method' : found.kind,
      line: nameNode.startPosition.row + 1,
      startLine: node.startPosition.row + 1,
      endLine: Math.max(nameNode.startPosition.row + 1, endPosition.row + Number(endPosition.column > 0)),
      ...(container && { container }),
    };
    if (!found.extendsOnly) definitions.push(definition);
    open.push({ definition, endIndex });
  }
  return definitions;
}
