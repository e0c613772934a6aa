import type { Failure } from '../../core/errors';
import type { RepoRecord } from '../storage/records';

const BUILDS_KEPT = 20;

export function startBuild(repo: RepoRecord, patternsOnly: boolean): void {
  repo.updateError = undefined;
  const startedAt = new Date().toISOString();
  repo.builds = [
    {
      status: 'running' as const,
      startedAt,
      durationMs: null,
      commit: null,
      parsedFiles: 0,
      embeddedChunks: 0,
      ...(patternsOnly && { patternsOnly }),
    },
    ...repo.builds,
  ].slice(0, BUILDS_KEPT);
}

export function endBuild(repo: RepoRecord, error?: Failure): void {
  const [build] = repo.builds;
  delete repo.draft?.running;
  // The next small update must not resume the rebuild that the user has just cancelled.
  if (error?.code === 'cancelled' && repo.redo === 'all') repo.redo = undefined;
  build.durationMs = Date.now() - Date.parse(build.startedAt);
  build.status = !error ? 'ok' : error.code === 'cancelled' ? 'cancelled' : 'failed';
  if (error && build.status === 'failed') build.error = error;
}

export function isBuilding(repo: RepoRecord): boolean {
  return repo.builds[0]?.status === 'running';
}
