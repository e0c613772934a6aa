/** The view on screen, and the steps from one to the next. */
import { conditionsIn } from '../core/query/expression';
import { likeText } from '../core/query/like-text';
import { parseQuery } from '../core/query/query';
import type { Repo, SearchOptions } from '../engine/api';
import { addressOf, hitRepos, isLaterRef } from './address';
import { isInEditor, isInSidePanel } from './host';
import { isNarrow } from './narrow';
import { Observable } from './observable';
import * as state from './state';
import { formatView, type LineRange, NO_FILE, NO_LINK, NO_PAGE, parseView, type View } from './view-format';
import { enter, fragmentOfEntry, readdress, startAfresh, traversals } from './visits';

export { type LineRange, NO_FILE, NO_LINK, NO_PAGE, type View } from './view-format';

export const view = new Observable<View>(parseView(fragmentOfEntry()));

let loaded = view.get();

/** Nothing has been done since the page was loaded, or a link was followed. */
export const isAsLoaded = (): boolean => view.get() === loaded;

/** For what only needs to know that there is a query, and is not to be drawn again at each keystroke. */
export const steadyView = new Observable(loaded);
view.subscribe(() => {
  const outline = (one: View): string => formatView({ ...one, q: one.q.trim() && '?' });
  if (outline(view.get()) !== outline(steadyView.get())) steadyView.set(view.get());
});

// The address is a link to what is on screen, which also changes with an update or an answer.
for (const { subscribe } of [state.repos, hitRepos, traversals])
  subscribe(() => queueMicrotask(() => readdress(addressOf(view.get()), formatView(view.get()))));

/** The present entry was made by typing, and nothing else has been done in it. */
let isDraft = false;

traversals.subscribe(() => {
  isDraft = false;
  view.set(parseView(fragmentOfEntry()));
});

/** A query leads to its results, a page to itself and a file to its indexed text, unless the changes say otherwise. */
function viewWith(changes: Partial<View>): View {
  const showsPane = 'q' in changes || 'mode' in changes || changes.compare || changes.log || changes.map;
  const now = view.get();
  const next: View = {
    ...now,
    ...('q' in changes && NO_PAGE),
    ...(showsPane && (isNarrow.get() ? NO_FILE : { full: undefined })),
    ...('file' in changes && { at: undefined }),
    ...('lines' in changes && { heading: undefined }),
    // On a phone it covers the file.
    ...(('file' in changes || 'lines' in changes) && isNarrow.get() && { side: undefined }),
    ...changes,
  };
  const keepsCommit = next.file && !('file' in changes || 'at' in changes);
  // A search starts on the ref in view, and stays there while hits of other repos are opened.
  const first = { on: isInSidePanel || isLaterRef(next.in) ? next.in : undefined, alone: isInSidePanel };
  const scope = now.q.trim() && !now.repo ? now : first;
  const { on, alone } = next.q.trim() ? scope : { on: undefined, alone: false };
  return { ...next, commit: keepsCommit ? now.commit : undefined, on, alone, ...changes };
}

/** A query's own `repo:` or `rev:` overrules the view. */
export function searchScope({
  q,
  on,
  alone,
}: Pick<View, 'q' | 'on' | 'alone'>): Pick<SearchOptions, 'repoId' | 'preferredRepoId'> {
  if (!on || !state.repos.get()?.some(({ id }) => id === on)) return {};
  const named = conditionsIn(parseQuery(q).expression).map(({ name }) => name);
  if (named.includes('rev')) return {};
  return alone && !named.includes('repo') ? { repoId: on } : { preferredRepoId: on };
}

/** A step that an extension shows outside the page, such as a file in the editor. */
export interface Exit {
  href?: string;
  take(): void;
}

type FindExit = (changes: Partial<View>, next: View) => Exit | undefined;

let findExit: FindExit = () => undefined;

export function setExits(find: FindExit): void {
  findExit = find;
}

export function linkTo(changes: Partial<View>): string {
  const next = viewWith(changes);
  return findExit(changes, next)?.href ?? addressOf(next);
}

/**
 * `replace` is for steps too small to go Back to. With `stay`, the file does not scroll to its new lines. With `here`, no
 * exit is taken.
 */
export function navigate(changes: Partial<View>, { replace = isInEditor, stay = false, here = false } = {}): void {
  const next = viewWith(changes);
  const exit = here ? undefined : findExit(changes, next);
  if (exit) return exit.take();
  const fragment = formatView(next);
  // A new query beside the file from before is no place to come back to, once it has led somewhere.
  const endsDraft = isDraft && view.get().file !== undefined && changes.file !== undefined;
  isDraft = false;
  if (fragment !== formatView(view.get())) enter(addressOf(next), fragment, { replace: replace || endsDraft });
  if ('lines' in changes && !stay) startAfresh('file');
  view.set(next);
}

/** Takes the place of the link that the page is showing. */
export function land(changes: Partial<View>): void {
  navigate({ ...NO_LINK, ...changes }, { replace: true });
  loaded = view.get();
}

/** The keystrokes of one query make one entry. */
export function typeQuery(q: string): void {
  if (q === view.get().q) return;
  navigate({ q }, { replace: isDraft || isInEditor });
  isDraft = true;
}

/** The next keystroke starts another query. */
export function endQuery(): void {
  isDraft = false;
}

export function closePage(): void {
  navigate(NO_PAGE);
}

export function homeView(repoId: string | undefined): Partial<View> {
  return { ...NO_FILE, q: '', in: repoId };
}

export function findSimilar(repo: Repo, path: string, [first, last]: LineRange): void {
  navigate({ q: likeText(repo, state.repos.get() ?? [], `${path}:${first}-${last}`), mode: 'hybrid' });
}
