/** Decides whether a check leads to an automatic update, and names what blocks one. */
import type { UpdateBlocker } from '../api';
import type { RepoRecord } from '../storage/records';

/** Whether the last check found work. A new commit counts even if no file differs, so that the commit shown is the source's. */
export function needsUpdate({ index, check }: RepoRecord): boolean {
  if (!index || typeof check?.changedFiles !== 'number') return false;
  return check.changedFiles > 0 || check.headCommit !== index.commit || Boolean(check.leftOutDiffers);
}

/** Whether the last check compared the files, and found no work. */
export function isCurrent(repo: RepoRecord): boolean {
  return repo.index !== null && typeof repo.check?.changedFiles === 'number' && !needsUpdate(repo);
}

export function shouldUpdateItself(repo: RepoRecord): boolean {
  return needsUpdate(repo) && !blockerOf(repo);
}

/** `buildsElsewhere` means that another tab is building the repo. */
export function blockerOf(repo: RepoRecord, buildsElsewhere = false): UpdateBlocker | undefined {
  const { settings, check } = repo;
  const ref = check?.headRef === undefined ? repo.ref : check.headRef;
  const because = (code: UpdateBlocker['code'], message: string): UpdateBlocker => ({ code, message });
  if (buildsElsewhere) return because('other-tab', 'another tab is building it');
  if (settings.autoUpdate === 'off')
    return needsUpdate(repo) ? because('switched-off', 'automatic updates are off') : undefined;
  if (check?.error?.code === 'no-permission')
    return because('no-permission', 'there is no permission to read the folder');
  if (check?.error?.code === 'offline') return because('offline', 'the browser is offline');
  if (!needsUpdate(repo)) return undefined;
  if (check?.operation) return because(check.operation, `a ${check.operation} is in progress`);
  const defaultBranch = settings.defaultBranch || check?.defaultBranch;
  if (settings.autoUpdate !== 'default-branch' || !defaultBranch || ref === defaultBranch) return undefined;
  return because('other-branch', `it updates itself only on the default branch, ${defaultBranch}`);
}
