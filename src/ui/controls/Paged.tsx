import { type ReactNode, useState } from 'react';
import { grouped } from '../../core/wording';

const PAGE = 100;

/** Shows the start of a long list, with a button for more. */
export function Paged<T>({
  items,
  atLeast = 0,
  children: render,
}: {
  items: readonly T[];
  atLeast?: number;
  children(item: T, index: number): ReactNode;
}): ReactNode {
  const [asked, setShown] = useState(PAGE);
  const shown = Math.max(asked, atLeast);
  return (
    <ul className="rows">
      {items.slice(0, shown).map(render)}
      {items.length > shown && (
        <li>
          <button type="button" className="quiet" onClick={() => setShown(shown * 4)}>
            Show more of {grouped(items.length)}
          </button>
        </li>
      )}
    </ul>
  );
}
