import type { ReactNode } from 'react';

const TIPS = [
  ['where is the session cookie signed', 'Ask as you would ask a colleague.'],
  ['parseHeader', 'A name leads to its definition, however it is cased.'],
];

export function SearchTips(): ReactNode {
  return (
    <div className="tips">
      <h2>What are you looking for?</h2>
      <dl>
        {TIPS.map(([query, meaning]) => (
          <div key={query}>
            <dt>
              <code>{query}</code>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
