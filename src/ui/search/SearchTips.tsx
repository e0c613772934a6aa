import type { ReactNode } from 'react';
import { QueryText } from './QueryText';

const TIPS = [
  ['where is the session cookie signed', 'Ask as you would ask a colleague.'],
  ['parseHeader', 'A name leads to its definition, however it is cased.'],
  ['"exact phrase"  /reg(ex)?/', 'Every line that matches, as git grep finds them.'],
  [
    'retry with backoff lang:go -is:test',
    'Filter with repo:, rev:, path:, lang:, ext:, symbol: and is:. A minus negates, OR joins.',
  ],
];

export function SearchTips(): ReactNode {
  return (
    <div className="tips">
      <h2>What are you looking for?</h2>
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
    </div>
  );
}
