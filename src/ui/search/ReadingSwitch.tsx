import type { ReactNode } from 'react';
import type { ReadAs } from '../../core/query/reading';
import { tokenise } from '../../core/query/tokens';
import { ViewLink } from '../controls/ViewLink';

/** Says how the input was read. Plain words read the same either way, and get no switch. */
export function ReadingSwitch({
  query,
  readAs,
  isChosen,
}: {
  query: string;
  readAs: ReadAs;
  isChosen: boolean;
}): ReactNode {
  const hasSyntax = (): boolean => tokenise(query).some(({ kind, negated }) => kind !== 'word' || negated);
  if (readAs === 'query' && !isChosen && !hasSyntax()) return null;
  return (
    <p className="dim reading">
      Read as {readAs === 'text' ? 'text' : 'a query'}.{' '}
      <ViewLink className="link" to={{ readAs: readAs === 'text' ? 'query' : 'text' }}>
        Switch to {readAs === 'text' ? 'a query' : 'text'}
      </ViewLink>
    </p>
  );
}
