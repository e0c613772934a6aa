import { mergeSegments, planMerges } from '../../core/segment/merge';
import type { SegmentId } from '../../core/segment/segment';
import { matrixOf, rowOf } from '../../core/vector/vectors';
import { type Context, LOCK } from '../context';
import type { Placed } from './catalog';
import { readSegment, segmentWrites } from './read';
import { vectorsKey } from './records';

/** Merges a repo's small and sparse segments. Results stay the same, so nothing has to wait for it. */
export function compact(context: Context, repoId: string): Promise<void> {
  const { repos, catalog, locks } = context;
  return locks.hold(LOCK.records, 'shared', async () => {
    const { index } = await repos.get(repoId);
    if (!index) return;
    for await (const merge of storeMerges(context, index.segments, await catalog.filesOf(index))) {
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
  { store, catalog, fingerprints }: Context,
  segments: readonly SegmentId[],
  files: readonly Placed[],
): AsyncGenerator<Merge> {
  const live = new Set(files.map(({ doc }) => doc.key));
  const stored = await catalog.segments();
  const keyOf = (id: SegmentId): string => vectorsKey(fingerprints.chunks, id);
  for (const from of planMerges(new Map(segments.map((id) => [id, stored.get(id) ?? []])), live)) {
    const { segment, origins } = mergeSegments(await Promise.all(from.map((id) => readSegment(store, id))), live);
    const writes = segmentWrites(segment);
    const matrices = await store.getMany('vectors', from.map(keyOf));
    if (matrices.every((matrix) => matrix !== undefined)) {
      const rows = origins.map(([part, chunk]) => rowOf(matrices[part], chunk));
      writes.push({ table: 'vectors', key: keyOf(segment.id), value: matrixOf(matrices[0].width, rows) });
    } else if (matrices.some(Boolean)) continue;
    await store.write(writes);
    yield { from, into: segment.id };
  }
}
