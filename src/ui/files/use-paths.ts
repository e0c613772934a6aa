import { repoInView } from '../../client/address';
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { view } from '../../client/view';
import { sum } from '../../core/collections';
import type { Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';

export interface IndexedPath {
  repo: Repo;
  path: string;
}

const MOST_FILES_LISTED = 8000;

/** The repos whose files and symbols are suggested: all, or only the one in view on a large team's server. */
export function reposToList(repos: readonly Repo[]): readonly Repo[] {
  if (!isOnTeam || sum(repos.map(({ index }) => index?.files ?? 0)) <= MOST_FILES_LISTED) return repos;
  return [repoInView(view.get()) ?? repos[0]];
}

/** The indexed files of these repos. They are fetched only once they are `wanted`, and undefined until then. */
export function useIndexedPaths(repos: readonly Repo[], wanted = true): IndexedPath[] | undefined {
  const load = async (repo: Repo): Promise<IndexedPath[]> =>
    (await tidemark.files(repo.id)).filter(({ status }) => status === 'indexed').map(({ path }) => ({ repo, path }));
  const stamp = repos.map(({ id, index }) => id + index?.merkleRoot).join();
  const { value, failure } = useLoaded(
    async () => (wanted ? (await Promise.all(repos.map(load))).flat() : undefined),
    [stamp, wanted],
  );
  return failure ? [] : value;
}
