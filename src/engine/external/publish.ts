/** Keeps an external index in step with the repos' pointers. */
import { groupBy, sum } from '../../core/collections';
import type { Segment, StoredDoc } from '../../core/segment/reader';
import { rowOf } from '../../core/vector/vectors';
import { LOCK, type Needs, quietJob } from '../context';
import type { Job } from '../ports';
import type { StoredFile } from '../storage/catalog';
import { damaged } from '../storage/read';
import { readVectors, vectorsKey } from '../storage/segment-files';
import type { DocRows, ExternalIndex, HeldFile } from './port';

const ROWS_PER_GROUP = 256;

export const asHeld = (files: readonly StoredFile[]): HeldFile[] =>
  files.flatMap(({ path, key, doc: { chunkCount } }) => (chunkCount > 0 ? { path, key, chunkCount } : []));

/** Resolves when every chunk of these files is searchable. Docs that already have rows are not written again. */
export async function publish(
  context: Needs<'store' | 'fingerprints'>,
  external: ExternalIndex,
  job: Job & { repoId: string },
  files: readonly StoredFile[],
): Promise<void> {
  const docs = new Map(files.map(({ key, doc }) => [key, doc]));
  // It asks again after writing, since the index can have been lost meanwhile.
  for (;;) {
    const lacking = (await external.hold(job.repoId, asHeld(files))).flatMap((key) => docs.get(key) ?? []);
    if (lacking.length === 0) return;
    const total = sum(lacking.map(({ chunkCount }) => chunkCount));
    let done = 0;
    for (const [segment, inSegment] of groupBy(lacking, (doc) => doc.segment)) {
      for await (const rows of rowsOf(context, segment, inSegment)) {
        job.signal.throwIfAborted();
        job.report({ phase: 'saving', done, total });
        await external.write(rows);
        done += sum(rows.map(({ vectors }) => vectors.length));
      }
    }
  }
}

/** Writes the rows of an index that is already live, if they were lost or never written. */
export function refill(
  context: Needs<'store' | 'repos' | 'locks' | 'catalog' | 'fingerprints' | 'external'>,
  repoId: string,
): Promise<void> {
  const { repos, catalog, locks, external } = context;
  const fill = async (): Promise<void> => {
    const { index } = await repos.get(repoId);
    if (!index || !external) return;
    const files = await catalog.filesOf(index);
    if (files.length < index.files) throw damaged();
    await publish(context, external, { ...quietJob(), repoId }, files);
    await external.releaseOthers(repoId, index.snapshot, asHeld(files));
  };
  return locks.hold(LOCK.build(repoId), 'exclusive', () => locks.hold(LOCK.records, 'shared', fill));
}

/** Yields the rows of some docs of one segment, in groups of whole docs. Nothing is embedded again. */
async function* rowsOf(
  { store, fingerprints }: Needs<'store' | 'fingerprints'>,
  segment: Segment,
  docs: readonly StoredDoc[],
): AsyncGenerator<DocRows[]> {
  const matrix = await readVectors(store, vectorsKey(fingerprints.chunks, segment.id));
  if (!matrix) throw damaged();
  let [group, rows] = [[] as DocRows[], 0];
  for (const { key, firstChunk, chunkCount } of docs) {
    group.push({ key, vectors: Array.from({ length: chunkCount }, (_, i) => rowOf(matrix, firstChunk + i)) });
    rows += chunkCount;
    if (rows < ROWS_PER_GROUP) continue;
    yield group;
    [group, rows] = [[], 0];
  }
  if (group.length > 0) yield group;
}
