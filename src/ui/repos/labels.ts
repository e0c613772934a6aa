import { isOnTeam } from '../../client/host';
import { groupBy } from '../../core/collections';
import { revisionName } from '../../core/wording';
import type { Repo } from '../../engine/api';

/** Returns the repo's name, with its parent folder or its ref if another repo has the same name. */
export function repoLabel(repo: Repo, all: readonly Repo[]): string {
  const namesakes = all.filter((other) => other.id !== repo.id && other.name === repo.name);
  if (repo.path && namesakes.some(({ path = repo.path }) => path !== repo.path))
    return repo.path.split(/[\\/]/).slice(-2).join('/');
  return namesakes.length > 0 && repo.ref ? `${repo.name}@${revisionName(repo.ref)}` : repo.name;
}

/** Orders the repos so that the refs of one source are adjacent. */
export function bySource(repos: readonly Repo[]): Repo[] {
  return [...groupBy(repos, ({ sourceId }) => sourceId).values()].flat();
}

const REPOS_LISTED = 50;

/** A team can have thousands of repos, so its lists show only the first ones and the one in view. */
export function reposToShow(repos: readonly Repo[], current: string | undefined): Repo[] {
  return repos.filter(({ id }, i) => !isOnTeam || i < REPOS_LISTED || id === current);
}
