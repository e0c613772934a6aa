/** Freshness is derived from the stored check each time, so it cannot disagree with it. */
import { counted } from '../../core/wording';
import type { Freshness, Missing, Upstream } from '../api';
import type { CheckRecord, RepoRecord } from '../storage/records';

export function freshnessOf(repo: RepoRecord): Freshness {
  const { index, check } = repo;
  const freshness: Freshness = {
    state: stateOf(check),
    commitsAhead: check?.distance?.ahead ?? null,
    commitsBehind: check?.distance?.behind ?? null,
    changedFiles: check?.changedFiles ?? null,
    isStale: typeof check?.changedFiles === 'number' ? check.changedFiles > 0 : null,
    indexedCommit: index?.commit ?? null,
    headCommit: check?.headCommit ?? null,
    checkedAt: check?.checkedAt ?? null,
  };
  const hint = hintFor(repo, freshness);
  return { ...freshness, ...(hint && { hint }), ...(check?.error && { error: check.error }) };
}

function stateOf(check: CheckRecord | null): Freshness['state'] {
  if (!check?.distance || check.error) return 'unknown';
  const { ahead, behind } = check.distance;
  if (ahead > 0) return behind > 0 ? 'diverged' : 'ahead';
  return behind > 0 ? 'behind' : 'current';
}

function hintFor(
  { index, check, ref }: RepoRecord,
  { state, commitsAhead, commitsBehind, changedFiles }: Freshness,
): string | undefined {
  if (!index) return 'There is no finished index yet.';
  if (state === 'unknown')
    return `Freshness is unknown. ${check?.error?.message ?? 'The source has not been checked yet.'}`;
  if (state === 'current') return undefined;
  const gaps = [
    commitsBehind ? `${counted(commitsBehind, 'commit')} behind` : '',
    commitsAhead ? `${counted(commitsAhead, 'commit')} ahead of` : '',
  ];
  const position = `The index is ${gaps.filter(Boolean).join(' and ')} ${ref}`;
  return changedFiles
    ? `${position}, with ${counted(changedFiles, 'file')} changed; update to catch up.`
    : `${position}, but no indexed file differs, so results are the same.`;
}

/** For one repo, tells how each indexed file stands in the source. */
export function upstreamLookup({ check }: RepoRecord, missing: Missing | undefined): (path: string) => Upstream {
  if (typeof check?.changedFiles !== 'number') return () => 'unknown';
  const [modified, removed] = [new Set(missing?.files.modified), new Set(missing?.files.removed)];
  return (path) => (modified.has(path) ? 'modified' : removed.has(path) ? 'removed' : 'same');
}
