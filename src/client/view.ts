/** Holds the current view, and navigates between views. */
import { conditionsIn } from '../core/query/expression';
import { likeText } from '../core/query/like-text';
import { parseSyntax } from '../core/query/query';
import { readingOf } from '../core/query/reading';
import type { Repo, SearchOptions } from '../engine/api';
import { addressOf, hitRepos, isNonDefaultRef } from './address';
import { isInEditor, isInSidePanel } from './host';
import { isNarrow } from './narrow';
import { Observable } from './observable';
import * as state from './state';
import { formatView, type LineRange, NO_FILE, NO_LINK, NO_PAGE, parseView, type View } from './view-format';
import { enter, fragmentOfEntry, replaceAddress, resetScroll, traversals } from './visits';

export { type LineRange, NO_FILE, NO_LINK, NO_PAGE, type View } from './view-format';

export const view = new Observable<View>(parseView(fragmentOfEntry()));

let loaded = view.get();

/** Whether the view is unchanged since the page loaded or a shared link was opened. */
export const isAsLoaded = (): boolean => view.get() === loaded;

/** The view, except that editing a query does not update it. This spares components a render at each keystroke. */
export const steadyView = new Observable(loaded);
view.subscribe(() => {
  const outline = (one: View): string => formatView({ ...one, q: one.q.trim() && '?' });
  if (outline(view.get()) !== outline(steadyView.get())) steadyView.set(view.get());
});

// The URL names the indexed commit and the hits' repos, so it is rewritten after an update or a search too.
for (const { subscribe } of [state.repos, hitRepos, traversals])
  subscribe(() => queueMicrotask(() => replaceAddress(addressOf(view.get()), formatView(view.get()))));

/** Whether the current history entry was created by typing a query, with no other action since. */
let isDraft = false;
/** Whether the next keystroke replaces all of the query. */
let isReplacing = false;

traversals.subscribe(() => {
  isDraft = false;
  view.set(parseView(fragmentOfEntry()));
});

/** Applies `changes` with their defaults: a query closes the page, and a new file is shown as indexed. */
function viewWith(changes: Partial<View>): View {
  const showsPane =
    'q' in changes || 'mode' in changes || 'readAs' in changes || changes.compare || changes.log || changes.map;
  const now = view.get();
  const next: View = {
    ...now,
    ...('q' in changes && { ...NO_PAGE, readAs: undefined, pasted: false }),
    ...(showsPane && (isNarrow.get() ? NO_FILE : { full: undefined })),
    ...('file' in changes && { at: undefined }),
    ...('lines' in changes && { heading: undefined }),
    // On a phone the side panel would cover the file.
    ...(('file' in changes || 'lines' in changes) && isNarrow.get() && { side: undefined }),
    ...changes,
  };
  const keepsCommit = next.file && !('file' in changes || 'at' in changes);
  // A new search uses the ref in view, and keeps that scope when a hit of another repo is opened.
  const first = { on: isInSidePanel || isNonDefaultRef(next.in) ? next.in : undefined, alone: isInSidePanel };
  const scope = now.q.trim() && !now.repo ? now : first;
  const { on, alone } = next.q.trim() ? scope : { on: undefined, alone: false };
  return { ...next, commit: keepsCommit ? now.commit : undefined, on, alone, ...changes };
}

/** A query's own `repo:` or `rev:` overrules the view. */
export function searchScope({
  q,
  readAs,
  on,
  alone,
}: Pick<View, 'q' | 'readAs' | 'on' | 'alone'>): Pick<SearchOptions, 'repoId' | 'withRefs' | 'preferredRepoId'> {
  if (!on || !state.repos.get()?.some(({ id }) => id === on)) return {};
  const named = conditionsIn(parseSyntax(readingOf(q, readAs).syntax).expression).map(({ name }) => name);
  return alone && !named.includes('repo') ? { repoId: on, withRefs: true } : { preferredRepoId: on };
}

/** A navigation that an extension handles outside the page, such as opening a file in the editor. */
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

/** `replace` adds no history entry, `stay` does not scroll the file to its new lines, and `here` ignores any `Exit`. */
export function navigate(changes: Partial<View>, { replace = isInEditor, stay = false, here = false } = {}): void {
  const next = viewWith(changes);
  const exit = here ? undefined : findExit(changes, next);
  if (exit) return exit.take();
  const fragment = formatView(next);
  // An entry with a new query beside the previous file is not worth going Back to, so opening a hit replaces it.
  const endsDraft = isDraft && view.get().file !== undefined && changes.file !== undefined;
  isDraft = false;
  if (fragment !== formatView(view.get())) enter(addressOf(next), fragment, { replace: replace || endsDraft });
  if ('lines' in changes && !stay) resetScroll('file');
  view.set(next);
}

/** Replaces a shared link's landing page with the view that the link leads to. */
export function land(changes: Partial<View>): void {
  navigate({ ...NO_LINK, ...changes }, { replace: true });
  loaded = view.get();
}

/** All keystrokes of one query share one history entry. */
export function typeQuery(q: string, { isPasted = false } = {}): void {
  if (q === view.get().q) return;
  const { readAs, pasted }: Partial<View> = q && !isReplacing ? view.get() : {};
  isReplacing = false;
  navigate({ q, readAs, pasted: isPasted || pasted }, { replace: isDraft || isInEditor });
  isDraft = true;
}

/** Makes the next keystroke start a new query, with its own history entry and reading. */
export function endQuery(): void {
  isDraft = false;
  isReplacing = true;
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
