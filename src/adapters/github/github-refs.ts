import { encodePath } from '../../core/paths';
import type { RefLookup } from '../git/find-ref';
import type { GitHubApi } from './api';

const MOST_SLASHES_IN_A_REF = 3;

export function gitHubRefs(api: GitHubApi): RefLookup {
  return {
    async defaultRef() {
      const branch = (await api.get<{ default_branch: string }>(''))?.default_branch;
      if (!branch) throw api.notFound();
      return `refs/heads/${branch}`;
    },
    async refAtStartOf(path) {
      const [, kind, ...parts] = path.split('/');
      for (let length = 1; length <= Math.min(parts.length, MOST_SLASHES_IN_A_REF + 1); length++) {
        const ref = [kind, ...parts.slice(0, length)].join('/');
        if (await api.get(`/git/ref/${encodePath(ref)}`)) return `refs/${ref}`;
      }
      return undefined;
    },
    async commitsStarting(start) {
      const commit = await api.get<{ sha: string }>(`/commits/${start}?per_page=1`);
      return commit ? [commit.sha] : [];
    },
  };
}

/** Returns the full names of all branches and tags. */
export async function gitHubRefNames(api: GitHubApi, signal?: AbortSignal): Promise<string[]> {
  const listed = await Promise.all(
    ['heads', 'tags'].map((kind) => api.get<{ ref: string }[]>(`/git/matching-refs/${kind}/`, signal)),
  );
  return listed.flatMap((refs) => refs?.map(({ ref }) => ref) ?? []);
}
