/** What uncommitted work or a branch has changed, and what that puts at risk. */
import { branchBase } from '../../core/history/branch-base';
import type { Changes, Comparison } from '../../engine/api';
import type { QueryContext } from '../session';
import { scopeNotices } from '../target';

export interface Review extends Changes {
  comparison: Comparison;
}

/** Compares with the merge base of `branch`. By default, a folder uses HEAD and a URL its previous index. */
export async function review(
  { service, repo, target, signal }: QueryContext,
  branch: string | undefined,
): Promise<Review> {
  const isUncommitted = branch === undefined || branch === 'HEAD';
  const against = !isUncommitted ? `ref:${branch}` : target.kind === 'folder' ? 'HEAD' : 'previous';
  const comparison = await service.compare(repo.id, { against, signal });
  const changes = await service.changes(repo.id, { against, signal });
  const { defaultBranch } = repo;
  const hasOwnCommits = isUncommitted && branchBase(repo) && comparison.files.length === 0;
  const notices = [
    ...scopeNotices(target),
    ...comparison.notices,
    ...changes.notices,
    ...(hasOwnCommits ? [`For this branch’s commits, compare it against ${defaultBranch}.`] : []),
  ];
  return { ...changes, comparison, notices: [...new Set(notices)] };
}
