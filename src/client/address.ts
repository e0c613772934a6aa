/** From a view to a link that shows it on another machine. */
import { branchBase } from '../core/history/branch-base';
import type { Repo } from '../engine/api';
import { isOnSite, isOnTeam } from './host';
import { Observable } from './observable';
import * as state from './state';
import { formatView, type View } from './view-format';

/** The repos that the present results come from, the best first. */
export const hitRepos = new Observable<readonly string[]>([]);

export const pageOf = ({ compare, log, map }: View): string | undefined => compare ?? log ?? map;

export function repoInView(view: View): Repo | undefined {
  const repos = state.repos.get() ?? [];
  const found = view.q.trim() && !view.file ? hitRepos.get() : [];
  const id = pageOf(view) ?? (found.includes(view.in ?? '') ? undefined : found[0]) ?? view.in;
  return id ? repos.find((repo) => repo.id === id) : repos[0];
}

/** Another ref of its source was added first, and so is the one that is searched by default. */
export function isLaterRef(repoId: string | undefined): boolean {
  const repos = state.repos.get() ?? [];
  const repo = repos.find(({ id }) => id === repoId);
  return repo !== undefined && repos.find(({ sourceId }) => sourceId === repo.sourceId)?.ref !== repo.ref;
}

/** A link's commit, if the repo is known to be at another. */
export function unlessIndexed(commit: string | undefined, { index, lastBuild }: Repo): string | undefined {
  const indexed = (index ?? lastBuild)?.commit;
  return commit && indexed && !indexed.startsWith(commit) ? commit : undefined;
}

/** A comparison with an earlier index, or with another repo, exists only in this browser. */
function hasPortablePage(view: View, repo: Repo): boolean {
  return (
    pageOf(view) === repo.id && (!view.compare || /^(ref:|parent$|target$)/.test(view.base ?? branchBase(repo) ?? ''))
  );
}

/** As much of the view as is about that repo. Undefined for a repo that no other machine can reach. */
export function sharedView(view: View, repo: Repo): View | undefined {
  const { id, source, root, index, lastBuild } = repo;
  if (source.kind !== 'remote' || !(isOnSite || isOnTeam)) return undefined;
  const { q, mode, file, lines, at, blame, as, heading, side, full, in: open, on, alone, commit, ...page } = view;
  const ref = source.ref.replace(/^refs\/heads\//, '');
  const [hasPage, hasFile] = [hasPortablePage(view, repo), open === id && file !== undefined];
  const seen = (open === id && commit) || (index ?? lastBuild)?.commit;
  // A home page is about the repo as it is now, and a comparison or a file at a revision names its own commits.
  const showsIndex = q.trim() || (hasFile && !at) || (hasPage && !page.head);
  return {
    repo: source.url,
    ref,
    commit: showsIndex && seen && seen !== ref ? seen : undefined,
    root,
    q,
    mode,
    all: q.trim() !== '' && hitRepos.get().some((other) => other !== id),
    ...(hasFile && { file, lines, at, blame, as, heading, side, full }),
    ...(hasPage && Object.fromEntries(Object.entries(page).filter(([, value]) => value))),
    ...(hasPage && page.compare && { base: page.base ?? branchBase(repo) }),
  };
}

/** For the address bar: a link, where that leaves out nothing that is on screen. */
export function addressOf(view: View): string {
  const repo = view.repo || view.index ? undefined : repoInView(view);
  const isWhole = repo && (!pageOf(view) || hasPortablePage(view, repo)) && (!view.file || view.in === repo.id);
  return formatView((isWhole && sharedView(view, repo)) || view);
}
