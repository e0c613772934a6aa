/** Turns a view into a link that works on another machine. */
import { readingOf } from '../core/query/reading';
import type { Repo } from '../engine/api';
import { isOnSite, isOnTeam } from './host';
import { Observable } from './observable';
import * as state from './state';
import { formatView, type View } from './view-format';

/** The ids of the repos that the current results come from, best first. */
export const hitRepos = new Observable<readonly string[]>([]);

export const pageOf = ({ compare, log, map }: View): string | undefined => compare ?? log ?? map;

export function repoInView(view: View): Repo | undefined {
  const repos = state.repos.get() ?? [];
  const found = view.q.trim() && !view.file ? hitRepos.get() : [];
  const id = pageOf(view) ?? (found.includes(view.in ?? '') ? undefined : found[0]) ?? view.in;
  return id ? repos.find((repo) => repo.id === id) : repos[0];
}

/** Whether another ref of the repo's source was added earlier. Searches use the first ref by default. */
export function isNonDefaultRef(repoId: string | undefined): boolean {
  const repos = state.repos.get() ?? [];
  const repo = repos.find(({ id }) => id === repoId);
  return repo !== undefined && repos.find(({ sourceId }) => sourceId === repo.sourceId)?.ref !== repo.ref;
}

/** Returns a link's commit if the repo is indexed at a different one. */
export function commitIfNotIndexed(commit: string | undefined, { index, lastBuild }: Repo): string | undefined {
  const indexed = (index ?? lastBuild)?.commit;
  return commit && indexed && !indexed.startsWith(commit) ? commit : undefined;
}

/** A comparison with an earlier index, or with another repo, exists only in this browser. */
function hasPortablePage(view: View, repo: Repo): boolean {
  return pageOf(view) === repo.id && (!view.compare || /^(ref:|parent$|target$)/.test(view.base ?? repo.usualBase));
}

/** Returns the part of the view that concerns this repo, or undefined if no other machine can reach the repo. */
export function sharedView(view: View, repo: Repo): View | undefined {
  const { id, source, root, index, lastBuild } = repo;
  if (source.kind !== 'remote' || !(isOnSite || isOnTeam)) return undefined;
  const {
    q,
    mode,
    readAs,
    pasted: _,
    file,
    lines,
    at,
    blame,
    as,
    heading,
    side,
    full,
    in: open,
    on,
    alone,
    commit,
    ...page
  } = view;
  const ref = source.ref.replace(/^refs\/heads\//, '');
  const [hasPage, hasFile] = [hasPortablePage(view, repo), open === id && file !== undefined];
  const seen = (open === id && commit) || (index ?? lastBuild)?.commit;
  // Only views of the index need its commit. A home page has none, and a comparison or revision names its own.
  const showsIndex = q.trim() || (hasFile && !at) || (hasPage && !page.head);
  return {
    repo: source.url,
    ref,
    commit: showsIndex && seen && seen !== ref ? seen : undefined,
    root,
    q,
    mode,
    readAs,
    all: q.trim() !== '' && hitRepos.get().some((other) => other !== id),
    ...(hasFile && { file, lines, at, blame, as, heading, side, full }),
    ...(hasPage && Object.fromEntries(Object.entries(page).filter(([, value]) => value))),
    ...(hasPage && page.compare && { base: page.base ?? repo.usualBase }),
  };
}

/** Whether the search box holds a text, such as a log. It stays that even if the user has it read as a query. */
export const holdsText = ({ q, readAs, pasted }: Pick<View, 'q' | 'readAs' | 'pasted'>): boolean =>
  q.trim() !== '' && (pasted || readAs === 'text' || readingOf(q).readAs === 'text');

/** A log can hold secrets, so a link carries none unasked. The history entry keeps it, for Back and reload. */
export const withoutText = (view: View): View =>
  holdsText(view) ? { ...view, q: '', readAs: undefined, pasted: false, on: undefined, alone: false } : view;

/** Returns the address bar's fragment: the shareable link if that covers the whole view, or else the local view. */
export function addressOf(whole: View): string {
  const repo = whole.repo || whole.index ? undefined : repoInView(whole);
  const view = withoutText(whole);
  const isWhole = repo && (!pageOf(view) || hasPortablePage(view, repo)) && (!view.file || view.in === repo.id);
  return formatView((isWhole && sharedView(view, repo)) || view);
}
