/** Reuses the chunk vectors of earlier versions, and fills in those that analysis could not make. */
import pMap from 'p-map';
import { groupBy, sum } from '../../core/collections';
import { hasCode, toFailure } from '../../core/errors';
import type { Segment, StoredDoc } from '../../core/segment/reader';
import { docKeyOf, type Recipe, type SegmentId } from '../../core/segment/segment';
import { blobAt, type TreeFile } from '../../core/snapshot/merkle';
import type { Snapshot } from '../../core/snapshot/snapshot';
import { rowOf, type Vector } from '../../core/vector/vectors';
import { LOCK, type Needs, quietJob } from '../context';
import type { Job } from '../ports';
import type { DocLocator, StoredFile } from '../storage/catalog';
import { readVectors, vectorsKey } from '../storage/segment-files';
import { isBuilding } from './record';

/** Returns a function that gives the vectors of changed files' previous versions, by chunk hash. */
export function earlierVectors(
  { store, reader, fingerprints }: Needs<'store' | 'reader' | 'fingerprints'>,
  earlier: Snapshot | undefined,
  recipe: Recipe,
  locate: DocLocator,
): (files: TreeFile[]) => Promise<Map<number, Vector>> {
  const earlierAt = ({ path }: TreeFile): StoredDoc[] => {
    const blob = earlier && blobAt(earlier.tree, path);
    const doc = blob ? locate(docKeyOf({ path, blob }, recipe)) : undefined;
    return doc ? [doc] : [];
  };
  return async (files) => {
    const vectors = new Map<number, Vector>();
    for (const [segment, docs] of groupBy(files.flatMap(earlierAt), (doc) => doc.segment)) {
      const first = Math.min(...docs.map(({ firstChunk }) => firstChunk));
      const end = Math.max(...docs.map(({ firstChunk, chunkCount }) => firstChunk + chunkCount));
      const [hashes, matrix] = await Promise.all([
        reader.hashes(segment, first, end - first),
        readVectors(store, vectorsKey(fingerprints.chunks, segment.id), { first, end }),
      ]);
      for (const { firstChunk, chunkCount } of docs) {
        for (let row = firstChunk - first; matrix && row < firstChunk - first + chunkCount; row++) {
          const { values, scale } = rowOf(matrix, row);
          vectors.set(hashes[row], { values: values.slice(), scale });
        }
      }
    }
    return vectors;
  };
}

/** Embeds the segments that were made before the model had loaded. Returns those that are still without vectors. */
export async function fillVectors(
  { store, repos, analysers, fingerprints, bus }: Needs<'store' | 'repos' | 'bus' | 'analysers' | 'fingerprints'>,
  job: Job & { repoId: string },
  segments: readonly Segment[],
): Promise<Set<SegmentId>> {
  const embedded = new Set(await store.keys('vectorFiles'));
  const wanted = segments.filter(({ id }) => !embedded.has(vectorsKey(fingerprints.chunks, id)));
  const lacking = new Set(wanted.map(({ id }) => id));
  const total = sum(wanted.map(({ chunkCount }) => chunkCount));
  let done = 0;

  const fill = async ({ id, chunkCount }: Segment): Promise<void> => {
    job.report({ phase: 'embedding', done, total });
    await analysers.embed(id);
    job.signal.throwIfAborted();
    await repos.edit(job.repoId, (repo) => {
      if (isBuilding(repo)) repo.builds[0].embeddedChunks += chunkCount;
    });
    lacking.delete(id);
    done += chunkCount;
  };
  try {
    await pMap(wanted, fill, { concurrency: analysers.size, signal: job.signal });
  } catch (error) {
    if (!hasCode(error, 'asset-unavailable')) throw error;
    bus.send({ type: 'model', problem: toFailure(error) });
  }
  return lacking;
}

/** Embeds an index that was built while the model was unavailable. It does not read the source. */
export function fillLiveVectors(
  context: Needs<'store' | 'repos' | 'locks' | 'bus' | 'catalog' | 'analysers' | 'fingerprints'>,
  repoId: string,
): Promise<void> {
  const { repos, catalog, locks } = context;
  const fill = async (): Promise<void> => {
    const { index } = await repos.get(repoId);
    if (!index || index.embedded === index.chunks) return;
    const lacking = await fillVectors(context, { ...quietJob(), repoId }, await catalog.stored(index.segments));
    const embedded = countEmbedded(await catalog.filesOf(index), lacking);
    await repos.edit(repoId, (repo) => Object.assign(repo.index ?? {}, { embedded }));
  };
  return locks.hold(LOCK.build(repoId), 'exclusive', () => locks.hold(LOCK.records, 'shared', fill));
}

export function countEmbedded(files: readonly StoredFile[], lacking: ReadonlySet<SegmentId>): number {
  return sum(files.map(({ doc }) => (lacking.has(doc.segment.id) ? 0 : doc.chunkCount)));
}
