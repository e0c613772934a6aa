/** When a check leads to a build without being asked. */
import type { RepoRecord } from '../storage/records';

/** A new commit counts even if no file differs, so that the commit shown is the source's. */
export function needsUpdate({ index, check }: RepoRecord): boolean {
  if (!index || typeof check?.changedFiles !== 'number') return false;
  return check.changedFiles > 0 || check.headCommit !== index.commit;
}

export function shouldUpdateItself(repo: RepoRecord): boolean {
  return needsUpdate(repo) && repo.settings.autoUpdate !== 'off' && !repo.check?.operation;
}
