/** Repo names are also stored outside IndexedDB, so that a cleared database is not mistaken for a first visit. */
import { isOnDaemon } from './host';
import { Observable } from './observable';

const KEY = 'tidemark.known.v1';

/** The names, separated by line breaks. */
export const knownRepos = new Observable<string>(localStorage.getItem(KEY) ?? '');
addEventListener('storage', () => knownRepos.set(localStorage.getItem(KEY) ?? ''));

export function saveKnownRepos(names: readonly string[]): void {
  // The daemon's repos are not in the browser's storage, and the command may remove them on purpose.
  if (isOnDaemon) return;
  knownRepos.set([...new Set(names)].join('\n'));
  localStorage.setItem(KEY, knownRepos.get());
}
