import { useState } from 'react';

const KEY = 'tidemark.rail.v1';

/** Whether the repo list is collapsed. By default it is while code is open; each case stores its own choice. */
export function useFolding(isReading: boolean): [boolean, (isFolded: boolean) => void] {
  const [chosen, setChosen] = useState(() => new URLSearchParams(localStorage.getItem(KEY) ?? ''));
  const occasion = isReading ? 'reading' : 'searching';
  const choose = (isFolded: boolean): void => {
    const next = new URLSearchParams(chosen);
    next.set(occasion, isFolded ? 'rail' : 'list');
    localStorage.setItem(KEY, next.toString());
    setChosen(next);
  };
  return [chosen.has(occasion) ? chosen.get(occasion) === 'rail' : isReading, choose];
}
