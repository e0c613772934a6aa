/** Works out which lines of a file a query selects, from the branches of its expression that are true. */
import type { Condition, Expression } from './expression';

/** A chunk that defines a name asked for with `symbol:`. */
export interface DefiningChunk {
  chunk: number;
  startLine: number;
  endLine: number;
  /** The lines of the matching definitions. */
  lines: number[];
}

/** A selection with neither lines nor a scope is the whole file. */
export interface Selection {
  lines: readonly number[];
  scope?: readonly DefiningChunk[];
}

export const WHOLE_FILE: Selection = { lines: [] };

/** False if the file does not meet the expression, and undefined if that is not known. */
export function select(
  expression: Expression,
  test: (condition: Condition) => Selection | false | undefined,
): Selection | false | undefined {
  if ('operand' in expression) {
    const inner = select(expression.operand, test);
    return inner === undefined ? undefined : inner === false && WHOLE_FILE;
  }
  if (!('operands' in expression)) return test(expression);
  const each = expression.operands.map((operand) => select(operand, test));
  const holding = each.filter((one) => typeof one === 'object');
  if (expression.name === 'and')
    return each.includes(false) ? false : each.includes(undefined) ? undefined : all(holding);
  return holding.length > 0 ? either(holding) : each.includes(undefined) ? undefined : false;
}

/** With a `symbol:` filter, only the lines within the defining chunks count. */
function all(parts: readonly Selection[]): Selection | false {
  const [lines, scope] = [parts.flatMap((part) => part.lines), parts.flatMap((part) => part.scope ?? [])];
  if (scope.length === 0) return { lines };
  const inside = lines.filter((line) => scope.some(({ startLine, endLine }) => startLine <= line && line <= endLine));
  return (inside.length > 0 || lines.length === 0) && { lines: inside, scope };
}

function either(parts: readonly Selection[]): Selection {
  if (parts.length === 1) return parts[0];
  if (parts.some(({ scope, lines }) => !scope || lines.length > 0)) return { lines: parts.flatMap(linesOf) };
  return { lines: [], scope: parts.flatMap(({ scope = [] }) => scope) };
}

/** If a query has only `symbol:`, the selected lines are those of the definitions. */
export function linesOf({ lines, scope = [] }: Selection): readonly number[] {
  return lines.length > 0 ? lines : scope.flatMap((chunk) => chunk.lines);
}
