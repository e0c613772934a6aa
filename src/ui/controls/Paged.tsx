import { type ReactNode, useState } from 'react';

const PAGE = 100;

/** A list that may be very long. */
export function Paged<T>({
  items,
  children: render,
}: {
  items: readonly T[];
  children(item: T): ReactNode;
}): ReactNode {
  const [shown, setShown] = useState(PAGE);
  return (
    <ul className="rows">
      {items.slice(0, shown).map(render)}
      {items.length > shown && (
        <li>
          <button type="button" className="quiet" onClick={() => setShown(shown * 4)}>
            Show more of {items.length.toLocaleString('en')}
          </button>
        </li>
      )}
    </ul>
  );
}
