import type { Failure } from '../../core/errors';
import type { RepoRecord } from '../storage/records';

const BUILDS_KEPT = 20;

export function startBuild(repo: RepoRecord): void {
  const startedAt = new Date().toISOString();
  repo.builds = [
    { status: 'running' as const, startedAt, durationMs: null, commit: null, parsedFiles: 0, embeddedChunks: 0 },
    ...repo.builds,
  ].slice(0, BUILDS_KEPT);
}

export function endBuild({ builds: [build] }: RepoRecord, error?: Failure): void {
  build.durationMs = Date.now() - Date.parse(build.startedAt);
  build.status = !error ? 'ok' : error.code === 'cancelled' ? 'cancelled' : 'failed';
  if (error && build.status === 'failed') build.error = error;
}

export function isBuilding(repo: RepoRecord): boolean {
  return repo.builds[0]?.status === 'running';
}
