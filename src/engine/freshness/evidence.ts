/** What checks and builds learn of a source, as the one record that a repo's freshness is derived from. The newest wins. */
import type { ErrorCode, Failure } from '../../core/errors';
import type { Freshness } from '../api';
import type { Head } from '../ports';
import type { CheckRecord, RepoRecord } from '../storage/records';
import { needsUpdate } from './auto-update';

/** A check cannot meet these, so its success does not disprove them. */
const MET_ONLY_BY_BUILDS: ErrorCode[] = [
  'too-large',
  'needs-archive',
  'asset-unavailable',
  'storage-full',
  'worker-crashed',
  'internal',
];

export function stateOf(check: CheckRecord | null): Freshness['state'] {
  if (!check || check.error || (!check.distance && check.changedFiles === null)) return 'unknown';
  if (!check.distance) return 'no-history';
  const { ahead, behind } = check.distance;
  if (ahead > 0) return behind > 0 ? 'diverged' : 'ahead';
  return behind > 0 ? 'behind' : 'current';
}

/** The source has told its head, which has not been compared with the index. */
export function reached({ commit, ref, historyProblem, isExport: _, ...facts }: Head): CheckRecord {
  const head = { headCommit: commit, headRef: ref, error: historyProblem };
  return { checkedAt: new Date().toISOString(), ...head, ...facts, distance: null, changedFiles: null };
}

export function unreached(last: CheckRecord | null, error: Failure | undefined): CheckRecord {
  const unknown = { distance: null, changedFiles: null, uncommittedFiles: undefined, leftOutDiffers: undefined };
  return { checkedAt: null, headCommit: null, ...last, ...unknown, error };
}

/** Whether comparing again would tell nothing new. A commit's files never change; a folder's can, whatever its commit. */
export function stillHolds(repo: RepoRecord, head: Head, scope: string): boolean {
  const { check, source } = repo;
  if (!check || source.kind === 'folder' || check.changedFiles === null) return false;
  if (check.changedFiles === 0 && isPartial(repo)) return false;
  const isFinal = !check.error || check.error.code === 'history-unavailable';
  return isFinal && check.headCommit === head.commit && check.scope === scope;
}

/** An index of the first release does not say so, but its builds tell whether it came from a zip. */
export function isPartial({ index, builds }: RepoRecord): boolean {
  const latest = builds.findIndex(({ status }) => status === 'ok');
  return index?.isPartial ?? builds[latest + 1]?.error?.code === 'needs-archive';
}

/** For new evidence about the same index. */
export function learn(repo: RepoRecord, check: CheckRecord, before = repo.check): void {
  repo.check = { ...check, lastKnown: stateOf(check) === 'unknown' ? lastKnownOf(before) : undefined };
}

function lastKnownOf(check: CheckRecord | null): Freshness['lastKnown'] {
  const state = stateOf(check);
  if (!check || state === 'unknown') return check?.lastKnown;
  const { distance, changedFiles, checkedAt } = check;
  return {
    state,
    commitsAhead: distance?.ahead ?? null,
    commitsBehind: distance?.behind ?? null,
    changedFiles,
    checkedAt,
  };
}

/** A build has heard the source's head. From here on it may fail, be cancelled or be killed. */
export function noteHead(repo: RepoRecord, head: Head, scope: string): void {
  const isSameFolder = repo.source.kind === 'folder' && repo.check?.headCommit === head.commit;
  if (repo.index && !isSameFolder && !stillHolds(repo, head, scope)) learn(repo, reached(head));
}

/** `heardHead`: the build got as far as `noteHead`. There is no failure for one that was cancelled. */
export function noteUnfinishedBuild(repo: RepoRecord, failure: Failure | undefined, heardHead: boolean): void {
  if (!repo.index) return;
  repo.updateError = failure;
  // A folder's files may be what the build was for, unless a check has already said that they differ.
  const mayHaveMoved =
    repo.source.kind === 'folder'
      ? !needsUpdate(repo) || Boolean(repo.check?.error)
      : repo.check?.changedFiles === null && !repo.check.error;
  if (heardHead ? mayHaveMoved : failure || repo.builds[0].patternsOnly) learn(repo, unreached(repo.check, failure));
}

/** After a check that began once the last build had ended. */
export function supersedeUpdateError(repo: RepoRecord): void {
  const isStillInTheWay = needsUpdate(repo) || repo.redo !== undefined;
  const remains =
    !repo.check?.error && isStillInTheWay && MET_ONLY_BY_BUILDS.includes(repo.updateError?.code as ErrorCode);
  if (!remains) repo.updateError = undefined;
}
