import { inGroupsOf } from '../../core/collections';
import { firstRound, planMerges } from '../../core/segment/merge';
import type { Segment } from '../../core/segment/reader';
import type { DocKey, SegmentId } from '../../core/segment/segment';
import { LOCK, type Needs } from '../context';
import { baselineDocs } from './baselines';

/**
 * Does one round of merging a repo's small and sparse segments, and says whether another is worthwhile. Results stay the
 * same, so nothing has to wait for it.
 */
export function compact(
  context: Needs<'store' | 'repos' | 'locks' | 'catalog' | 'snapshots' | 'reader' | 'analysers'>,
  repoId: string,
): Promise<boolean> {
  const { repos, catalog, locks } = context;
  return locks.hold(LOCK.records, 'shared', async () => {
    const repo = await repos.get(repoId);
    const { index } = repo;
    if (!index) return false;
    // The baselines' docs are merged too, or they would keep the old segments from being collected.
    const live = new Set(await baselineDocs(context, repo));
    for (const { key } of await catalog.filesOf(index)) live.add(key);
    const segments = await catalog.stored(index.segments);
    const groups = planMerges(segments, live);
    const round = firstRound(groups, segments);
    const merges: Merge[] = [];
    for await (const merge of storeMerges(context, round, live)) merges.push(merge);
    if (merges.length === 0) return false;
    let hasMerged = false;
    // The pointer moves once for the round, since each move makes the searcher open the index again.
    await repos.edit(repoId, ({ index: now }) => {
      // A newer snapshot may have revived a doc that these merges left out.
      if (now?.snapshot !== index.snapshot) return;
      const current = merges.filter(({ from }) => from.every((id) => now.segments.includes(id)));
      now.segments = current.reduce(afterMerge, now.segments);
      hasMerged = current.length > 0;
    });
    return hasMerged && round.length < groups.length;
  });
}

interface Merge {
  from: SegmentId[];
  into: SegmentId;
}

export function afterMerge(segments: readonly SegmentId[], { from, into }: Merge): SegmentId[] {
  return [...new Set([...segments.filter((id) => !from.includes(id)), into])];
}

/** The caller holds the lock on records, since nothing points at a merged segment yet. */
export async function* storeMerges(
  { analysers }: Needs<'analysers'>,
  planned: readonly Segment[][],
  live: ReadonlySet<DocKey>,
): AsyncGenerator<Merge> {
  const merge = async (group: Segment[]): Promise<Merge | undefined> => {
    const from = group.map(({ id }) => id);
    const keys = group.flatMap(({ docs }) => docs.map(({ key }) => key).filter((key) => live.has(key)));
    const into = await analysers.merge(from, keys);
    return into ? { from, into } : undefined;
  };
  for (const groups of inGroupsOf(analysers.size, planned)) {
    const merges = groups.map(merge);
    // No worker may still be writing when the caller releases its lock.
    await Promise.allSettled(merges);
    for (const done of await Promise.all(merges)) if (done) yield done;
  }
}
