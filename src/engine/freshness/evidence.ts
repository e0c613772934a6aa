/** Records what checks and builds learn about a source. Freshness is derived from this record; the newest wins. */
import type { ErrorCode, Failure } from '../../core/errors';
import type { Freshness } from '../api';
import type { Head } from '../ports';
import type { CheckRecord, RepoRecord } from '../storage/records';
import { needsUpdate } from './auto-update';

/** A check does not run into these errors, so a successful check does not show that they are gone. */
const BUILD_ONLY_ERRORS: ErrorCode[] = [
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

/** Makes the record for a source whose head is known, but has not been compared with the index yet. */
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

/** The first release did not store `isPartial`, so for its indexes the builds tell whether they came from a zip. */
export function isPartial({ index, builds }: RepoRecord): boolean {
  const latest = builds.findIndex(({ status }) => status === 'ok');
  return index?.isPartial ?? builds[latest + 1]?.error?.code === 'needs-archive';
}

/** Records a new check of the same index. If its state is unknown, the last known state is kept with it. */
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

/** Records the head as soon as a build learns it, so that a build that dies leaves no claim to be current. */
export function noteHead(repo: RepoRecord, head: Head, scope: string): void {
  const isSameFolder = repo.source.kind === 'folder' && repo.check?.headCommit === head.commit;
  if (repo.index && !isSameFolder && !stillHolds(repo, head, scope)) learn(repo, reached(head));
}

/** `knowsHead` means that the build got as far as `noteHead`. A cancelled build has no `failure`. */
export function noteUnfinishedBuild(repo: RepoRecord, failure: Failure | undefined, knowsHead: boolean): void {
  if (!repo.index) return;
  repo.updateError = failure;
  // A folder's files may have changed without a new commit. Its check is kept only if it already says so.
  const mayHaveMoved =
    repo.source.kind === 'folder'
      ? !needsUpdate(repo) || Boolean(repo.check?.error)
      : repo.check?.changedFiles === null && !repo.check.error;
  if (knowsHead ? mayHaveMoved : failure || repo.builds[0].patternsOnly) learn(repo, unreached(repo.check, failure));
}

/** Clears the update error after a later check, unless only a build could show that the error is gone. */
export function supersedeUpdateError(repo: RepoRecord): void {
  const needsBuild = needsUpdate(repo) || repo.redo !== undefined;
  const remains = !repo.check?.error && needsBuild && BUILD_ONLY_ERRORS.includes(repo.updateError?.code as ErrorCode);
  if (!remains) repo.updateError = undefined;
}
