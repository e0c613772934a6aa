import { type ReadAs, readingOf, withSyntax } from './reading';
import { type Token, tokenise } from './tokens';

/** Adds `filter` to the query, so that only the hits that pass it remain. */
export function narrowed(typed: string, filter: string, readAs?: ReadAs): string {
  const reading = readingOf(typed, readAs);
  const query = reading.syntax;
  const [added] = tokenise(filter);
  const isSameFilter = (token: Token): boolean =>
    token.kind === 'filter' &&
    added.kind === 'filter' &&
    token.name === added.name &&
    !['path', 'is'].includes(token.name);
  // Two filters of one kind can mean "either", so the new filter replaces the old ones.
  const isReplaced = (operand: Token[]): boolean =>
    operand.every((token) => !token.negated && (isSameFilter(token) || ['or', 'open', 'close'].includes(token.kind)));
  const kept = operandsOf(tokenise(query)).filter((operand) => !isReplaced(operand));
  return withSyntax(reading, [...kept.map((operand) => textOf(query, operand)), filter].join(' '));
}

/** Adds filters to a query or a text, and says how the whole is then to be read. */
export function withFilters(typed: string, filters: string, given?: ReadAs): { query: string; readAs?: ReadAs } {
  if (!filters.trim()) return { query: typed, readAs: given };
  const reading = readingOf(typed, given);
  return { query: withSyntax(reading, `${filters} ${reading.syntax}`.trim()), readAs: reading.readAs };
}

/** Splits the tokens into the operands of the top-level AND. */
function operandsOf(tokens: readonly Token[]): Token[][] {
  const operands: Token[][] = [];
  for (const token of tokens) {
    const last = operands.at(-1);
    const continuesLast =
      last && (unclosed(last) > 0 || token.kind === 'or' || /^(or|not)$/.test(last[last.length - 1].kind));
    if (continuesLast) last.push(token);
    else operands.push([token]);
  }
  return operands;
}

const unclosed = (tokens: readonly Token[]): number =>
  tokens.reduce((open, { kind }) => open + Number(kind === 'open') - Number(kind === 'close'), 0);

/** Closes open brackets and drops a trailing OR, so that appended text does not become part of the operand. */
function textOf(query: string, operand: readonly Token[]): string {
  return (
    query.slice(operand[0].start, operand.findLast(({ kind }) => kind !== 'or')?.end) + ')'.repeat(unclosed(operand))
  );
}
