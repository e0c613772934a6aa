import { Observable } from './observable';

const KEY = 'tidemark.recent.v1';
const KEPT = 8;

/** Stored one per line, since a query contains no line break. */
export const recentSearches = new Observable<string[]>(localStorage.getItem(KEY)?.split('\n').filter(Boolean) ?? []);

function save(queries: string[]): void {
  recentSearches.set(queries);
  localStorage.setItem(KEY, queries.join('\n'));
}

export function rememberSearch(typed: string): void {
  const query = typed.trim();
  if (query) save([query, ...recentSearches.get().filter((other) => other !== query)].slice(0, KEPT));
}

export function forgetSearches(): void {
  save([]);
}
