import { mergeSegments, planMerges } from '../../core/segment/merge';
import { matrixOf, rowOf } from '../../core/vector/vectors';
import { type Context, LOCK } from '../context';
import { readSegment, segmentWrites } from './read';
import { vectorsKey } from './records';

/** Merges a repo's small and sparse segments. Results stay the same, so nothing has to wait for it. */
export function compact(context: Context, repoId: string): Promise<void> {
  const { store, repos, catalog, locks, fingerprints } = context;
  return locks.hold(LOCK.records, 'shared', async () => {
    const { index } = await repos.get(repoId);
    if (!index) return;
    const live = new Set((await catalog.filesOf(index)).map(({ doc }) => doc.key));
    const stored = await catalog.segments();

    for (const ids of planMerges(new Map(index.segments.map((id) => [id, stored.get(id) ?? []])), live)) {
      const { segment, origins } = mergeSegments(await Promise.all(ids.map((id) => readSegment(store, id))), live);
      const writes = segmentWrites(segment);
      const matrices = await store.getMany(
        'vectors',
        ids.map((id) => vectorsKey(fingerprints.chunks, id)),
      );
      if (matrices.every((matrix) => matrix !== undefined)) {
        const rows = origins.map(([part, chunk]) => rowOf(matrices[part], chunk));
        writes.push({
          table: 'vectors',
          key: vectorsKey(fingerprints.chunks, segment.id),
          value: matrixOf(matrices[0].width, rows),
        });
      } else if (matrices.some(Boolean)) continue;

      await store.write(writes);
      await repos.edit(repoId, ({ index: now }) => {
        // A newer snapshot may have revived a doc that this merge left out.
        if (now?.snapshot !== index.snapshot || !ids.every((id) => now.segments.includes(id))) return;
        now.segments = [...new Set([...now.segments.filter((id) => !ids.includes(id)), segment.id])];
      });
    }
  });
}
