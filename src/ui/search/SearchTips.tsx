import type { ReactNode } from 'react';
import { forgetSearches, recentSearches } from '../../client/recent';
import { useObserved } from '../controls/hooks';
import { ViewLink } from '../controls/ViewLink';
import { SAMPLE_QUESTIONS } from '../welcome/sample';
import { QueryText } from './QueryText';

const TIPS = [
  ['where is the session cookie signed', 'Ask as you would ask a colleague.'],
  ['parseHeader', 'A name leads to its definition, however it is cased.'],
  ['"exact phrase"  /reg(ex)?/', 'Every line that matches, as git grep finds them.'],
  [
    'retry with backoff lang:go -is:test',
    'Filter with repo:, rev:, path:, lang:, ext:, symbol: and is:. A minus negates, OR joins, brackets group.',
  ],
  [
    'type:commit timeout author:ada after:2024',
    'Commits by their messages. type:diff "text" finds those that added or removed it.',
  ],
];

const links = (queries: string[]): ReactNode =>
  queries.map((q) => (
    <ViewLink key={q} className="home-row" to={{ q }}>
      <span className="clipped">{q}</span>
    </ViewLink>
  ));

export function RecentSearches(): ReactNode {
  const recent = useObserved(recentSearches);
  return (
    recent.length > 0 && (
      <section>
        <div className="row">
          <h3>Recent searches</h3>
          <button type="button" className="quiet" onClick={forgetSearches}>
            Clear
          </button>
        </div>
        {links(recent)}
      </section>
    )
  );
}

export function SearchTips({ hasSample }: { hasSample: boolean }): ReactNode {
  return (
    <>
      {hasSample && (
        <section>
          <h3>Ask the sample</h3>
          {links(SAMPLE_QUESTIONS)}
        </section>
      )}
      <details className="tips">
        <summary>How to search</summary>
        <dl>
          {TIPS.map(([query, meaning]) => (
            <div key={query}>
              <dt>
                <code>
                  <QueryText query={query} />
                </code>
              </dt>
              <dd>{meaning}</dd>
            </div>
          ))}
        </dl>
      </details>
    </>
  );
}
