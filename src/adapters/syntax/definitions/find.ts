import { type Definition, isTypeLike } from '../../../core/chunking/outline';
import type { Grammar } from '../grammars';
import type { Node } from '../node';
import { nameOf } from './rule';
import { DEFINITION_RULES } from './rules';

const LONGEST_NAME = 200;

/** Returns the definitions in source order, keyed by the offset of each one's name. */
export function findDefinitions(grammar: Grammar, nodes: readonly Node[], text: string): Map<number, Definition> {
  const rules = DEFINITION_RULES[grammar];
  const definitions = new Map<number, Definition>();
  const open: { definition: Definition; endIndex: number }[] = [];
  const fields = new Set<string>();
  for (const node of nodes) {
    while (open.length > 0 && open[open.length - 1].endIndex <= node.startIndex) open.pop();
    const enclosing = open.at(-1)?.definition;
    const rule = rules[node.type];
    const result = typeof rule === 'string' ? { kind: rule } : rule(node, enclosing, text);
    if (!result || !node.isNamed) continue;
    for (const found of Array.isArray(result) ? result : [result]) {
      const nameNode = found.name === undefined ? nameOf(node) : found.name;
      if (!nameNode) continue;
      const { startIndex } = nameNode;
      // Ruby's `:name` defines `name`.
      const start = text[startIndex] === ':' ? startIndex + 1 : startIndex;
      const name = text.slice(start, nameNode.endIndex).trim();
      if (name === '' || name === '_' || name.length > LONGEST_NAME || name.includes('\n')) continue;

      const container = found.container ?? enclosing?.name;
      // The key uses the container's position, because a file can have several classes of one name.
      const key = `${open.findLast(({ definition }) => definition.name === container)?.endIndex ?? container} ${name}`;
      if (found.isAssigned && fields.has(key)) continue;
      fields.add(key);
      // If a node defines several names, each definition spans only its name.
      const whole = Array.isArray(result) && result.length > 1 ? nameNode : node;
      const { endPosition, endIndex } = found.through ?? whole;
      const isMember =
        found.container !== undefined || (enclosing && isTypeLike(enclosing) && enclosing.kind !== 'module');
      const line = nameNode.startPosition.row + 1;
      const definition: Definition = {
        name,
        kind: found.kind === 'function' && isMember ? 'method' : found.kind,
        line,
        startLine: (found.from ?? whole).startPosition.row + 1,
        endLine: Math.max(line, endPosition.row + Number(endPosition.column > 0)),
        ...(container && { container }),
      };
      if (!found.extendsOnly) definitions.set(start, definition);
      open.push({ definition, endIndex });
    }
  }
  return definitions;
}
