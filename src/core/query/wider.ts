/** The searches to try when one finds nothing: each lacks one of its conditions. */
import { type Reading, withSyntax } from './reading';
import { type Token, tokenise } from './tokens';

const MOST_TRIED = 4;

export interface WiderQuery {
  query: string;
  /** The condition as it was typed. */
  condition: string;
  /** Such as "without lang:go". */
  how: string;
}

const isPattern = ({ kind, negated }: Token): boolean => !negated && (kind === 'phrase' || kind === 'regex');

const isSought = ({ kind, negated }: Token, before: Token | undefined): boolean =>
  !negated && before?.kind !== 'not' && ['word', 'phrase', 'regex', 'filter'].includes(kind);

export function widerQueries(reading: Reading): WiderQuery[] {
  const { syntax } = reading;
  const tokens = tokenise(syntax);
  const hasOnePattern = tokens.filter(isPattern).length === 1;
  const isCondition = (token: Token): boolean =>
    token.kind === 'filter' ? token.name !== 'type' : isPattern(token) || (token.negated && token.kind !== 'open');
  return tokens
    .flatMap((token, i): WiderQuery | [] => {
      // What is left of a query without its only regex would be another question.
      if (!isCondition(token) || (token.kind === 'regex' && isPattern(token) && hasOnePattern)) return [];
      const start = tokens[i - 1]?.kind === 'not' ? tokens[i - 1].start : token.start;
      const unquotes = token.kind === 'phrase' && isPattern(token) && hasOnePattern && start === token.start;
      const words = unquotes ? token.value.replace(/[^\p{L}\p{N}_]+/gu, ' ').trim() : '';
      const query = withSyntax(
        reading,
        [syntax.slice(0, start).trim(), words, syntax.slice(token.end).trim()].filter(Boolean).join(' '),
      );
      const condition = syntax.slice(start, token.end);
      const asksForSomething =
        words || reading.text || tokens.some((other, n) => n !== i && isSought(other, tokens[n - 1]));
      return asksForSomething
        ? { query, condition, how: unquotes ? 'without the quotes' : `without ${condition}` }
        : [];
    })
    .slice(0, MOST_TRIED);
}
