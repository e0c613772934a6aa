import pMap from 'p-map';
import { ancestry, type Commit, type Distance, measureDistance } from '../../core/freshness/distance';
import { historyUnavailable } from './local-objects';
import type { GitObjects } from './objects';

const MOST_COMMITS = 200_000;
const READS_IN_FLIGHT = 16;

/** Reads ever more generations behind both commits until the count is exact. `shallow` commits have no parents here. */
export async function localDistance(
  objects: GitObjects,
  shallow: ReadonlySet<string>,
  indexed: string | null,
  head: string,
): Promise<Distance> {
  const graph = new Map<string, Commit>();
  let unread = indexed ? [indexed, head] : [head];
  for (let generation = 1, measureAt = 1; graph.size < MOST_COMMITS; generation++) {
    for (const commit of await pMap(unread, (id) => objects.commit(id), { concurrency: READS_IN_FLIGHT })) {
      graph.set(commit.id, shallow.has(commit.id) ? { ...commit, parents: [] } : commit);
    }
    unread = [...new Set(unread.flatMap((id) => graph.get(id)?.parents ?? []))].filter((id) => !graph.has(id));
    if (generation < measureAt && unread.length > 0) continue;
    measureAt *= 2;
    const everything = (): Distance => ({
      ahead: 0,
      behind: graph.size,
      missing: [...ancestry(graph, head)].flatMap((id) => graph.get(id) ?? []),
    });
    const distance = indexed ? measureDistance(graph, indexed, head) : unread.length === 0 && everything();
    if (distance) return distance;
  }
  throw historyUnavailable(`the count needs more than ${MOST_COMMITS.toLocaleString('en')} commits`);
}
