/** Divides some lines of a file into the whole functions that they touch, and the runs of lines in between. */
import type { Definition } from './outline';

/** A longer function that has others within it is a wrapper, as around a whole JavaScript module. */
const LONGEST_WHOLE = 400;
const SHORTEST_RUN = 3;

export interface Unit {
  startLine: number;
  endLine: number;
  /** Undefined for lines outside any function. */
  definition?: Definition;
}

/** The definitions must be in the order of their first lines. */
export function outermostFunctions(definitions: readonly Definition[]): Definition[] {
  const functions = definitions.filter(({ kind }) => kind === 'function' || kind === 'method');
  const outermost: Definition[] = [];
  for (const [i, one] of functions.entries()) {
    const isWrapper = one.endLine - one.startLine > LONGEST_WHOLE && functions[i + 1]?.startLine <= one.endLine;
    if (!isWrapper && one.startLine > (outermost.at(-1)?.endLine ?? 0)) outermost.push(one);
  }
  return outermost;
}

export function unitsBetween(functions: readonly Definition[], first: number, last: number): Unit[] {
  const units: Unit[] = [];
  let next = first;
  const addRunUpTo = (endLine: number): unknown =>
    endLine - next + 1 >= SHORTEST_RUN && units.push({ startLine: next, endLine });
  for (const definition of functions) {
    const { startLine, endLine } = definition;
    if (endLine < first || startLine > last) continue;
    addRunUpTo(startLine - 1);
    units.push({ startLine, endLine, definition });
    next = endLine + 1;
  }
  addRunUpTo(last);
  return units.length > 0 ? units : [{ startLine: first, endLine: last }];
}
