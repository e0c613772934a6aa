/** The names of this browser's repos, kept apart from the database, so that its loss can be told from a first visit. */
import { isOnDaemon } from './host';
import { Observable } from './observable';

const KEY = 'tidemark.known.v1';

/** A name a line. */
export const knownRepos = new Observable<string>(localStorage.getItem(KEY) ?? '');
addEventListener('storage', () => knownRepos.set(localStorage.getItem(KEY) ?? ''));

export function noteRepos(names: readonly string[]): void {
  // There a command can remove repos, and the browser cannot lose them.
  if (isOnDaemon) return;
  knownRepos.set([...new Set(names)].join('\n'));
  localStorage.setItem(KEY, knownRepos.get());
}
