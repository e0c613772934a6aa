import { groupBy } from '../../core/collections';
import { revisionName } from '../../core/wording';
import type { Repo } from '../../engine/api';

/** With its ref, where the name alone would also be another's. */
export function repoLabel(repo: Repo, all: readonly Repo[]): string {
  const hasNamesake = all.some((other) => other.id !== repo.id && other.name === repo.name);
  return hasNamesake && repo.ref ? `${repo.name}@${revisionName(repo.ref)}` : repo.name;
}

/** The refs of one source stand together. */
export function bySource(repos: readonly Repo[]): Repo[] {
  return [...groupBy(repos, ({ sourceId }) => sourceId).values()].flat();
}
