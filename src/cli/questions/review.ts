/** What uncommitted work or a branch has changed, and what that puts at risk. */
import { roleOf } from '../../core/inclusion/role';
import { LANGUAGES, languageOfPath } from '../../core/languages';
import type { Changes, Comparison } from '../../engine/api';
import type { Asked } from '../session';

export interface Review extends Changes {
  comparison: Comparison;
  /** The test files that have changed, and then those that are affected, nearest first. */
  tests: string[];
}

function isTestCode(path: string): boolean {
  const language = languageOfPath(path);
  return roleOf(path, language) === 'test' && LANGUAGES[language].kind === 'code';
}

/** `branch` is compared from its merge base. */
export async function review({ service, repo, target, signal }: Asked, branch: string | undefined): Promise<Review> {
  const isUncommitted = branch === undefined || branch === 'HEAD';
  const against = !isUncommitted ? `ref:${branch}` : target.kind === 'folder' ? 'HEAD' : 'previous';
  const comparison = await service.compare(repo.id, { against, signal });
  const changes = await service.changes(repo.id, { against, signal });
  const { defaultBranch, ref } = repo;
  const hasOwnCommits = isUncommitted && defaultBranch && ref !== defaultBranch && comparison.files.length === 0;
  const tests = [
    ...[...changes.files.added, ...changes.files.modified].filter(isTestCode),
    ...changes.affectedFiles.filter(({ hasTests }) => hasTests).map(({ path }) => path),
  ];
  const notices = [
    ...(comparison.files.length > 0 ? comparison.notices : []),
    ...changes.notices,
    ...(hasOwnCommits ? [`For this branch’s commits, compare it against ${defaultBranch}.`] : []),
  ];
  return { ...changes, comparison, tests: [...new Set(tests)], notices: [...new Set(notices)] };
}
