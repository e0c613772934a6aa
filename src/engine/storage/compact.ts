import { inGroupsOf } from '../../core/collections';
import { planMerges } from '../../core/segment/merge';
import type { Segment } from '../../core/segment/reader';
import type { DocKey, SegmentId } from '../../core/segment/segment';
import { LOCK, type Needs } from '../context';
import { baselineDocs } from './baselines';

/** Merges a repo's small and sparse segments. Results stay the same, so nothing has to wait for it. */
export function compact(
  context: Needs<'store' | 'repos' | 'locks' | 'catalog' | 'snapshots' | 'reader' | 'analysers'>,
  repoId: string,
): Promise<void> {
  const { repos, catalog, locks } = context;
  return locks.hold(LOCK.records, 'shared', async () => {
    const repo = await repos.get(repoId);
    const { index } = repo;
    if (!index) return;
    // The baselines' docs are merged too, or they would keep the old segments from being collected.
    const live = new Set(await baselineDocs(context, repo));
    for (const { key } of await catalog.filesOf(index)) live.add(key);
    for await (const merge of storeMerges(context, await catalog.stored(index.segments), live)) {
      await repos.edit(repoId, ({ index: now }) => {
        // A newer snapshot may have revived a doc that this merge left out.
        if (now?.snapshot === index.snapshot && merge.from.every((id) => now.segments.includes(id)))
          now.segments = afterMerge(now.segments, merge);
      });
    }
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
  segments: readonly Segment[],
  live: ReadonlySet<DocKey>,
  purges = false,
): AsyncGenerator<Merge> {
  const merge = async (group: Segment[]): Promise<Merge | undefined> => {
    const from = group.map(({ id }) => id);
    const keys = group.flatMap(({ docs }) => docs.map(({ key }) => key).filter((key) => live.has(key)));
    const into = await analysers.merge(from, keys);
    return into ? { from, into } : undefined;
  };
  for (const groups of inGroupsOf(analysers.size, planMerges(segments, live, purges))) {
    const merges = groups.map(merge);
    // No worker may still be writing when the caller releases its lock.
    await Promise.allSettled(merges);
    for (const done of await Promise.all(merges)) if (done) yield done;
  }
}
