import pMap, { pMapSkip } from 'p-map';
import { ancestry, type Commit, type Distance, measureDistance } from '../../core/freshness/distance';
import { grouped } from '../../core/wording';
import { historyUnavailable } from './local-objects';
import type { GitObjects } from './objects';

const MOST_COMMITS = 200_000;
const READS_IN_FLIGHT = 16;

/** Reads both commits' ancestors, a generation at a time, until the count is exact. `shallow` ones may lack parents. */
export async function localDistance(
  objects: GitObjects,
  shallow: ReadonlySet<string>,
  indexed: string | null,
  head: string,
): Promise<Distance> {
  const graph = new Map<string, Commit>();
  const [beyondCut, tried] = [new Set<string>(), new Set<string>()];
  const read = (id: string): Promise<Commit | typeof pMapSkip> =>
    objects.commit(id).catch((error: unknown) => (beyondCut.has(id) ? pMapSkip : Promise.reject(error)));
  let unread = indexed ? [indexed, head] : [head];
  for (let generation = 1, measureAt = 1; graph.size < MOST_COMMITS; generation++) {
    for (const commit of await pMap(unread, read, { concurrency: READS_IN_FLIGHT })) {
      graph.set(commit.id, commit);
      if (shallow.has(commit.id)) for (const parent of commit.parents) beyondCut.add(parent);
    }
    for (const id of unread) tried.add(id);
    unread = [...new Set(unread.flatMap((id) => graph.get(id)?.parents ?? []))].filter((id) => !tried.has(id));
    if (generation < measureAt && unread.length > 0) continue;
    measureAt *= 2;
    const everything = (): Distance => ({
      ahead: 0,
      behind: graph.size,
      missing: [...ancestry(graph, head)].flatMap((id) => graph.get(id) ?? []),
    });
    const distance = indexed ? measureDistance(graph, indexed, head) : unread.length === 0 && everything();
    if (distance) return distance;
    if (unread.length === 0)
      throw historyUnavailable(
        'it is shallow, and lacks commits that the count needs. git fetch --unshallow gets them',
      );
  }
  throw historyUnavailable(`the count needs more than ${grouped(MOST_COMMITS)} commits`);
}
