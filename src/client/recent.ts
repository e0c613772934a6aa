import { holdsText } from './address';
import { Observable } from './observable';
import type { View } from './view-format';

const KEY = 'tidemark.recent.v1';
const KEPT = 8;

/** Stored one per line, since a query contains no line break. */
export const recentSearches = new Observable<string[]>(localStorage.getItem(KEY)?.split('\n').filter(Boolean) ?? []);

function save(queries: string[]): void {
  recentSearches.set(queries);
  localStorage.setItem(KEY, queries.join('\n'));
}

/** A pasted text is not kept, since it can hold secrets. */
export function rememberSearch(view: Pick<View, 'q' | 'readAs' | 'pasted'>): void {
  const query = view.q.trim();
  if (query && !holdsText(view))
    save([query, ...recentSearches.get().filter((other) => other !== query)].slice(0, KEPT));
}

export function forgetSearches(): void {
  save([]);
}
