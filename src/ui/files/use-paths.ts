import { tidemark } from '../../client/page-api';
import type { Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';

export interface IndexedPath {
  repo: Repo;
  path: string;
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
