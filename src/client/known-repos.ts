/** The names of this browser's repos, kept apart from the database, so that its loss can be told from a first visit. */
import { Observable } from './observable';

const KEY = 'tidemark.known.v1';

/** A name a line. */
export const knownRepos = new Observable<string>(localStorage.getItem(KEY) ?? '');
addEventListener('storage', () => knownRepos.set(localStorage.getItem(KEY) ?? ''));

export function noteRepos(names: readonly string[]): void {
  knownRepos.set([...new Set(names)].join('\n'));
  localStorage.setItem(KEY, knownRepos.get());
}
