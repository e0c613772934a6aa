import { LRUCache } from 'lru-cache';
import { tidemark } from '../../client/page-api';
import { sleep } from '../../core/async';
import type { Failure } from '../../core/errors';
import type { Overview, Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { versionOf } from '../files/indexed-file';

/** The overview waits this long, so that the worker is free for a user who starts typing at once. */
const LOAD_DELAY_MS = 150;

const known = new LRUCache<string, Overview>({ max: 20 });

export function useOverview(repo: Repo): { value?: Overview; failure?: Failure } {
  const key = versionOf(repo);
  const { value, failure } = useLoaded(
    async (signal) => {
      if (!repo.index || known.has(key)) return known.get(key);
      await sleep(LOAD_DELAY_MS);
      const overview = await tidemark.overview(repo.id, { signal });
      known.set(key, overview);
      return overview;
    },
    [key, repo.index?.builtAt],
  );
  return { value: known.get(key) ?? value, failure };
}
