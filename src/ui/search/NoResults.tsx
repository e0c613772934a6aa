import type { ReactNode } from 'react';
import { isOnDaemon } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { searchScope, type View, view } from '../../client/view';
import { tokenise } from '../../core/query/tokens';
import { counted } from '../../core/wording';
import type { SearchMode } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { ViewLink } from '../controls/ViewLink';
import { HIDDEN_NAMES } from '../files/hidden-names';

const MAX_TERMS_RELAXED = 4;

/** Tries looser versions of the query, and returns those that have hits. */
async function widerSearches(query: string, mode: SearchMode): Promise<{ label: string; to: Partial<View> }[]> {
  const wider = tokenise(query)
    .filter(({ kind, negated }) => kind === 'filter' || kind === 'phrase' || (negated && kind !== 'open'))
    .slice(0, MAX_TERMS_RELAXED)
    .map(({ kind, negated, value, start, end }) => {
      const unquotes = kind === 'phrase' && !negated;
      const q = `${query.slice(0, start)}${unquotes ? value : ''}${query.slice(end)}`.trim();
      return { how: unquotes ? 'without the quotes' : `without ${query.slice(start, end)}`, q, mode };
    });
  if (mode === 'keyword') wider.push({ how: 'by meaning too', q: query, mode: 'hybrid' });
  const ways = [];
  for (const { how, ...to } of wider) {
    const { hits, total, hasMore } = await tidemark.search(to.q, {
      mode: to.mode,
      ...searchScope({ ...view.get(), q: to.q }),
    });
    if (hits.length > 0)
      ways.push({
        to,
        label: `${hasMore && !total ? 'Over ' : ''}${counted(total?.lines ?? hits.length, 'match', 'matches')} ${how}`,
      });
  }
  return ways;
}

export function NoResults({
  query,
  mode,
  hasFolder,
}: {
  query: string;
  mode: SearchMode;
  hasFolder: boolean;
}): ReactNode {
  const { value: ways } = useLoaded(() => widerSearches(query, mode), [query, mode]);
  return (
    <div className="stack">
      {ways?.map(({ label, to }) => (
        <ViewLink key={label} className="link" to={to}>
          {label}
        </ViewLink>
      ))}
      {ways?.length === 0 && (
        <p className="dim">Try other words. If a file seems to be missing, its repo’s Files view says why.</p>
      )}
      {ways?.length === 0 && hasFolder && !isOnDaemon && <p className="dim">{HIDDEN_NAMES}</p>}
    </div>
  );
}
