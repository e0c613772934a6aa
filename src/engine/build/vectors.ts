/** Chunk vectors beyond those made during analysis: reusing earlier ones, and filling gaps. */

import pMap from 'p-map';
import { remembered, sum } from '../../core/collections';
import { hasCode, toFailure } from '../../core/errors';
import { type DocKey, docKeyOf, docsWithChunks, type Recipe, type SegmentId } from '../../core/segment/segment';
import type { TreeFile } from '../../core/snapshot/merkle';
import { blobAt } from '../../core/snapshot/merkle';
import type { Snapshot } from '../../core/snapshot/snapshot';
import { rowOf, type Vector } from '../../core/vector/vectors';
import { type Context, LOCK, quietJob } from '../context';
import type { Job } from '../ports';
import type { Placed } from '../storage/catalog';
import { readRecords, readSegment } from '../storage/read';
import { vectorsKey } from '../storage/records';
import { isBuilding } from './record';

/** Offers a changed file the vectors of the version that was indexed at its path. */
export function earlierVectors(
  { store, fingerprints }: Context,
  earlier: Snapshot | undefined,
  recipe: Recipe,
  placed: ReadonlyMap<DocKey, Placed>,
): (files: TreeFile[]) => Promise<Map<number, Vector>> {
  const earlierAt = ({ path }: TreeFile): Placed | undefined => {
    const blob = earlier && blobAt(earlier.tree, path);
    return blob ? placed.get(docKeyOf({ path, blob }, recipe)) : undefined;
  };
  const load = (id: SegmentId) =>
    Promise.all([readSegment(store, id), store.get('vectors', vectorsKey(fingerprints.chunks, id))]);
  const loaded = new Map<SegmentId, ReturnType<typeof load>>();

  return async (files) => {
    const vectors = new Map<number, Vector>();
    for (const old of files.flatMap((file) => earlierAt(file) ?? [])) {
      const [segment, matrix] = await remembered(loaded, old.segment, () => load(old.segment));
      const range = [...docsWithChunks(segment.docs)].find(({ doc }) => doc.key === old.doc.key);
      if (!matrix || !range) continue;
      for (let chunk = range.first; chunk < range.end; chunk++) {
        const { values, scale } = rowOf(matrix, chunk);
        vectors.set(segment.hashes[chunk], { values: values.slice(), scale });
      }
    }
    return vectors;
  };
}

/** Embeds the segments that were made before the model had loaded. Returns those that are still without vectors. */
export async function fillVectors(
  context: Context,
  job: Job & { repoId: string },
  segments: readonly SegmentId[],
): Promise<Set<SegmentId>> {
  const { store, repos, catalog, analysers, fingerprints, bus } = context;
  const embedded = new Set(await store.keys('vectors'));
  const lacking = new Set(segments.filter((id) => !embedded.has(vectorsKey(fingerprints.chunks, id))));
  const stored = await catalog.segments();
  const total = sum([...lacking].flatMap((id) => stored.get(id) ?? []).map((doc) => doc.chunkCount));
  let done = 0;

  const fill = async (id: SegmentId): Promise<void> => {
    job.report({ phase: 'embedding', done, total });
    const value = await analysers.embed(await chunkTexts(context, id));
    job.signal.throwIfAborted();
    await repos.edit(job.repoId, (repo, along) => {
      along.push({ table: 'vectors', key: vectorsKey(fingerprints.chunks, id), value });
      if (isBuilding(repo)) repo.builds[0].embeddedChunks += value.scales.length;
    });
    lacking.delete(id);
    done += value.scales.length;
  };
  try {
    await pMap([...lacking], fill, { concurrency: analysers.size, signal: job.signal });
  } catch (error) {
    if (!hasCode(error, 'asset-unavailable')) throw error;
    bus.send({ type: 'model', problem: toFailure(error) });
  }
  return lacking;
}

/** For an index that was built while the model could not be had. It needs no source. */
export function fillLiveVectors(context: Context, repoId: string): Promise<void> {
  const { repos, catalog, locks } = context;
  const fill = async (): Promise<void> => {
    const { index } = await repos.get(repoId);
    if (!index || index.embedded === index.chunks) return;
    const lacking = await fillVectors(context, { ...quietJob(), repoId }, index.segments);
    const embedded = countEmbedded(await catalog.filesOf(index), lacking);
    await repos.edit(repoId, (repo) => Object.assign(repo.index ?? {}, { embedded }));
  };
  return locks.hold(LOCK.build(repoId), 'exclusive', () => locks.hold(LOCK.records, 'shared', fill));
}

export function countEmbedded(files: readonly Placed[], lacking: ReadonlySet<SegmentId>): number {
  return sum(files.map(({ doc, segment }) => (lacking.has(segment) ? 0 : doc.chunkCount)));
}

async function chunkTexts({ store }: Context, id: SegmentId): Promise<string[]> {
  const { docs, columns } = await readSegment(store, id);
  const ranges = [...docsWithChunks(docs)].filter(({ doc }) => doc.chunkCount > 0);
  const texts = await readRecords(
    store,
    'texts',
    ranges.map(({ doc }) => doc.key),
  );
  return ranges.flatMap(({ first, end }, i) =>
    Array.from({ length: end - first }, (_, n) =>
      texts[i].text.slice(columns.start[first + n], columns.end[first + n]),
    ),
  );
}
