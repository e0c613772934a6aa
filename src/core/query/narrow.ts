import { type Token, tokenise } from './tokens';

/** The query, for only those of its hits that pass `filter`. */
export function narrowed(query: string, filter: string): string {
  const [added] = tokenise(filter);
  const isOfItsKind = (token: Token): boolean =>
    token.kind === 'filter' && added.kind === 'filter' && token.name === added.name && token.name !== 'path';
  // Beside others of its kind it would mean "either", so it takes their place.
  const isReplaced = (operand: Token[]): boolean =>
    operand.every((token) => !token.negated && (isOfItsKind(token) || ['or', 'open', 'close'].includes(token.kind)));
  const kept = operandsOf(tokenise(query)).filter((operand) => !isReplaced(operand));
  return [...kept.map((operand) => textOf(query, operand)), filter].join(' ');
}

/** The runs of tokens that must all hold. */
function operandsOf(tokens: readonly Token[]): Token[][] {
  const operands: Token[][] = [];
  for (const token of tokens) {
    const last = operands.at(-1);
    const goesOn = last && (unclosed(last) > 0 || token.kind === 'or' || /^(or|not)$/.test(last[last.length - 1].kind));
    if (goesOn) last.push(token);
    else operands.push([token]);
  }
  return operands;
}

const unclosed = (tokens: readonly Token[]): number =>
  tokens.reduce((open, { kind }) => open + Number(kind === 'open') - Number(kind === 'close'), 0);

/** Complete, so that what follows does not become a part of it. */
function textOf(query: string, operand: readonly Token[]): string {
  return (
    query.slice(operand[0].start, operand.findLast(({ kind }) => kind !== 'or')?.end) + ')'.repeat(unclosed(operand))
  );
}
