/** Keeps an external index in step with the repos' pointers. */
import { groupBy, sum } from '../../core/collections';
import type { DocKey, SegmentId } from '../../core/segment/segment';
import { LOCK, type Needs, quietJob } from '../context';
import type { Job } from '../ports';
import type { StoredFile } from '../storage/catalog';
import { damaged } from '../storage/read';
import { versionsOf } from '../storage/records';
import type { ExternalIndex, HeldFile } from './port';
import { rowsOf } from './rows';

export const asHeld = (files: readonly StoredFile[]): HeldFile[] =>
  files.flatMap(({ path, key, doc: { chunkCount } }) => (chunkCount > 0 ? { path, key, chunkCount } : []));

/** Resolves when every chunk of these files is searchable. Docs that already have rows are not written again. */
export async function publish(
  context: Needs<'store' | 'reader' | 'fingerprints'>,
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
        done += sum(rows.map(({ chunks }) => chunks.length));
      }
    }
  }
}

/** Writes the rows of an index that is already live, if they were lost or never written. */
export function refill(
  context: Needs<'store' | 'repos' | 'locks' | 'catalog' | 'reader' | 'fingerprints' | 'external'>,
  repoId: string,
): Promise<void> {
  const { repos, catalog, locks, external } = context;
  const fill = async (): Promise<void> => {
    const { index } = await repos.get(repoId);
    if (!index || !external) return;
    const files = await catalog.filesOf(index);
    if (files.length < index.files) throw damaged();
    await publish(context, external, { ...quietJob(), repoId }, files);
    await external.keepOnly(repoId, index.snapshot, asHeld(files));
  };
  return locks.hold(LOCK.build(repoId), 'exclusive', () => locks.hold(LOCK.records, 'shared', fill));
}

/** Returns the segments of some repos that have these docs, which avoids opening all segments. */
export async function segmentsOfHolders(
  { store }: Needs<'store'>,
  external: ExternalIndex,
  keys: DocKey[],
): Promise<SegmentId[]> {
  const repos = await store.getMany('repos', await external.reposCovering(keys));
  return repos.flatMap((repo) => (repo ? versionsOf(repo).flatMap(({ segments }) => segments) : []));
}
