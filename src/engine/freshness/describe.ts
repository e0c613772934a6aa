/** Freshness is derived from the stored check each time, so it cannot disagree with it. */

import { counted } from '../../core/wording';
import type { Freshness, Missing, Upstream } from '../api';
import type { CheckRecord, RepoRecord } from '../storage/records';
import { blockerOf } from './auto-update';

const OLD_AFTER_MS = 24 * 3_600_000;

export function canBeChecked({ source }: RepoRecord): boolean {
  return !['upload', 'archive', 'import'].includes(source.kind);
}

export function freshnessOf(repo: RepoRecord): Freshness {
  const { index } = repo;
  const check = canBeChecked(repo) ? repo.check : null;
  const freshness: Freshness = {
    state: canBeChecked(repo) ? stateOf(check) : 'no-history',
    commitsAhead: check?.distance?.ahead ?? null,
    commitsBehind: check?.distance?.behind ?? null,
    changedFiles: check?.changedFiles ?? null,
    isStale: typeof check?.changedFiles === 'number' ? check.changedFiles > 0 : null,
    indexedCommit: index?.commit ?? null,
    headCommit: check?.headCommit ?? null,
    checkedAt: check?.checkedAt ?? null,
    ...(check?.uncommittedFiles !== undefined && { uncommittedFiles: check.uncommittedFiles }),
  };
  const hint = hintFor(repo, freshness);
  return { ...freshness, ...(hint && { hint }), ...(check?.error && { error: check.error }) };
}

function stateOf(check: CheckRecord | null): Freshness['state'] {
  if (!check || check.error) return 'unknown';
  if (!check.distance) return 'no-history';
  const { ahead, behind } = check.distance;
  if (ahead > 0) return behind > 0 ? 'diverged' : 'ahead';
  return behind > 0 ? 'behind' : 'current';
}

function hintFor(
  repo: RepoRecord,
  { state, commitsAhead, commitsBehind, changedFiles }: Freshness,
): string | undefined {
  const { index, check, ref, source } = repo;
  if (!index) return 'There is no finished index yet.';
  if (!canBeChecked(repo)) {
    const age = Date.now() - Date.parse(index.builtAt);
    const wayOut =
      source.kind === 'archive'
        ? 'drop a newer archive'
        : source.kind === 'import'
          ? 'import a newer index file'
          : 'pick the folder again';
    return age > OLD_AFTER_MS
      ? `This ${source.kind} was indexed ${counted(Math.floor(age / OLD_AFTER_MS), 'day')} ago and may be out of date; ${wayOut} to update it.`
      : `An ${source.kind} cannot be checked for changes; ${wayOut} to update it.`;
  }
  if (repo.awaitsConsent && source.kind === 'remote')
    return `This index came from a file; check it to ask ${source.url} how fresh it is.`;
  if (state === 'unknown')
    return `Freshness is unknown. ${check?.error?.message ?? 'The source has not been checked yet.'}`;
  const blocker = blockerOf(repo);
  const wayOut = blocker ? `press Update, as ${blocker.message}` : 'update to catch up';
  if (!commitsAhead && !commitsBehind) {
    return changedFiles ? `${counted(changedFiles, 'file')} changed since the index was built; ${wayOut}.` : undefined;
  }
  const gaps = [
    commitsBehind && `${counted(commitsBehind, 'commit')} behind`,
    commitsAhead && `${counted(commitsAhead, 'commit')} ahead of`,
  ];
  const position = `The index is ${gaps.filter(Boolean).join(' and ')} ${ref ?? 'HEAD'}`;
  if (changedFiles === null) return `${position}; its files have not been compared yet.`;
  return changedFiles
    ? `${position}, with ${counted(changedFiles, 'file')} changed; ${wayOut}.`
    : `${position}, but no indexed file differs, so results are the same.`;
}

/** For one repo, tells how each indexed file stands in the source. */
export function upstreamLookup(repo: RepoRecord, missing: Missing | undefined): (path: string) => Upstream {
  if (freshnessOf(repo).changedFiles === null) return () => 'unknown';
  const [modified, removed] = [new Set(missing?.files.modified), new Set(missing?.files.removed)];
  return (path) => (modified.has(path) ? 'modified' : removed.has(path) ? 'removed' : 'same');
}
