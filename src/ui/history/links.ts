/** Builds the views of comparisons and logs. */

import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { type LineRange, NO_FILE, NO_PAGE, navigate, type View } from '../../client/view';
import { TidemarkError } from '../../core/errors';
import { filterText } from '../../core/query/tokens';
import { isCommitId, parseRemoteAddress } from '../../core/source/remote-address';
import { shortCommit } from '../../core/wording';
import type { Repo } from '../../engine/api';

export function compareView(
  repoId: string,
  sides: Pick<View, 'base' | 'head' | 'direct' | 'diff'> = {},
): Partial<View> {
  return { ...NO_PAGE, ...NO_FILE, compare: repoId, ...sides };
}

export function commitView(repoId: string, commit: string, path?: string): Partial<View> {
  return compareView(repoId, { base: 'parent', head: commit, diff: path });
}

export function logView(
  repoId: string,
  of: { path?: string; lines?: LineRange; name?: string; from?: string } = {},
): Partial<View> {
  return { ...NO_PAGE, log: repoId, of: of.path, range: of.lines, name: of.name, head: of.from };
}

/** Returns the comparison that shows the commits that the index lacks, if any are known. */
export function missingView(repo: Repo): Partial<View> | undefined {
  const { commitsAhead, commitsBehind, indexedCommit, headCommit } = repo.freshness;
  if (!commitsBehind || !indexedCommit || !headCommit || !repo.hasHistory) return undefined;
  // An update also removes the commits that only the index has, which only a direct comparison shows.
  return compareView(repo.id, { base: `ref:${indexedCommit}`, head: headCommit, direct: Boolean(commitsAhead) });
}

/** Parses a pull request's URL; other text gives undefined. `ref` is null if the host has no refs for pull requests. */
export function parsePullUrl(pasted: string): { ref: string | null; identity: string } | undefined {
  try {
    const { pull, identity } = parseRemoteAddress(pasted);
    return pull === undefined ? undefined : { ref: pull, identity };
  } catch {
    return undefined;
  }
}

export function pullView(repoId: string, ref: string | null): Partial<View> {
  if (ref) return compareView(repoId, { base: 'target', head: ref });
  throw new TidemarkError(
    'ref-not-found',
    'The repo was added, but this host gives pull requests no ref. Choose its branch under Compare.',
  );
}

/** Returns the `repo:` and `rev:` filters that are needed to tell this repo from the others. */
export function scopeText({ id, name, sourceId, ref }: Repo, { namesRef = false } = {}): string {
  const others = (state.repos.get() ?? []).filter((other) => other.id !== id);
  const revision = ref && (namesRef || others.some((other) => other.sourceId === sourceId));
  return [
    ...(others.some((other) => other.sourceId !== sourceId) ? [filterText('repo', name)] : []),
    ...(revision ? [filterText('rev', isCommitId(ref) ? shortCommit(ref) : ref)] : []),
    '',
  ].join(' ');
}

export function startSearch(q: string): void {
  navigate({ ...NO_PAGE, ...NO_FILE, q });
  document.querySelector<HTMLInputElement>('#query')?.focus();
}

/** Searches a commit, which is first indexed as another ref if need be. That parses only the files that differ. */
export async function searchRevision(repo: Repo, commit: string, filters = ''): Promise<void> {
  const pinned =
    commit === repo.index?.commit && !repo.freshness.uncommittedFiles ? repo : await tidemark.addRef(repo.id, commit);
  startSearch(scopeText(pinned, { namesRef: pinned !== repo }) + filters);
}
