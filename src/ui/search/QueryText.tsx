import type { ReactNode } from 'react';
import { tokenise } from '../../core/query/tokens';

/** A query with its syntax coloured. */
export function QueryText({ query }: { query: string }): ReactNode {
  const tokens = tokenise(query).filter(({ kind, negated }) => kind !== 'word' || negated);
  return (
    <>
      {tokens.map(({ kind, negated, start, end }, i) => (
        <span key={start}>
          {query.slice(tokens[i - 1]?.end ?? 0, start)}
          <span className={negated ? 'query-not' : `query-${kind}`}>{query.slice(start, end)}</span>
        </span>
      ))}
      {query.slice(tokens.at(-1)?.end ?? 0)}
    </>
  );
}
