import type { ReactNode } from 'react';
import type { SearchResult } from '../../engine/api';
import { ViewLink } from '../controls/ViewLink';

/** A click writes the filter into the query, which teaches the syntax. */
export function Facets({ query, facets }: { query: string; facets: SearchResult['facets'] }): ReactNode {
  const narrowing = Object.entries(facets).filter(([, values]) => values.length > 1);
  if (narrowing.length === 0) return null;
  return (
    <nav className="facets" aria-label="Filters">
      {narrowing.map(([kind, values]) => (
        <div key={kind}>
          {values.map(({ label, filter, count }) => (
            <ViewLink key={filter} className="badge" title={filter} to={{ q: `${query.trim()} ${filter}` }}>
              <span className="clipped">{label}</span> <span className="figures">{count.toLocaleString('en')}</span>
            </ViewLink>
          ))}
        </div>
      ))}
    </nav>
  );
}
