import type { ReactNode } from 'react';
import { view } from '../../client/view';
import { narrowed } from '../../core/query/narrow';
import type { ReadAs } from '../../core/query/reading';
import { grouped } from '../../core/wording';
import type { SearchResult } from '../../engine/api';
import { ViewLink } from '../controls/ViewLink';

/** A click writes the filter into the query, which teaches the syntax. */
export function Facets({
  query,
  readAs,
  result: { facets, total },
}: {
  query: string;
  readAs: ReadAs | undefined;
  result: SearchResult;
}): ReactNode {
  const narrowing = Object.entries(facets).filter(([, values]) => values.length > 1);
  if (narrowing.length === 0) return null;
  return (
    <nav className="facets" aria-label="Filters">
      {narrowing.map(([kind, values]) => (
        <div key={kind}>
          {values.map(({ label, filter, count }) => (
            <ViewLink
              key={filter}
              className="badge"
              title={filter}
              to={{ q: narrowed(query, filter, readAs), readAs, pasted: view.get().pasted }}
            >
              <span className="clipped">{label}</span>{' '}
              {/* A ranked search has no counts, since filtering it brings in other hits. */}
              {total && <span className="figures">{grouped(count) + (total.isCapped ? '+' : '')}</span>}
            </ViewLink>
          ))}
        </div>
      ))}
    </nav>
  );
}
