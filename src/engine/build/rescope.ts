/** Applies new patterns to the state that is indexed, without catching up with the source. */

import { hasCode } from '../../core/errors';
import { indexingGate } from '../../core/inclusion/gate';
import type { Scope } from '../../core/inclusion/scope';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { deltaSize } from '../../core/snapshot/merkle';
import { narrowSnapshot } from '../../core/snapshot/narrow';
import type { SkippedPath } from '../../core/snapshot/snapshot';
import type { Needs } from '../context';
import { compareContent } from '../freshness/compare-content';
import type { Head, Job, Source } from '../ports';
import type { LiveIndex, RepoRecord } from '../storage/records';
import type { Built } from './job';

const NOT_READ: SkipReason = { kind: 'unavailable', cause: 'Left out by earlier patterns: the next update reads it' };

/** Returns the head at which the source still has the indexed state. A folder that has changed has none. */
export async function indexedHead(
  context: Needs<'snapshots' | 'limits' | 'walks'>,
  source: Source,
  repo: RepoRecord,
  job: Job,
): Promise<Head | undefined> {
  const index = repo.index as LiveIndex;
  const { kind } = repo.source;
  if (repo.awaitsConsent || kind === 'import') return undefined;
  if (kind === 'remote' || kind === 'sample' || kind === 'revision') return { commit: index.commit, ref: repo.ref };
  const head = await source.head(job.signal);
  if (kind !== 'folder') return head;
  if (head.commit !== index.commit) return undefined;
  const { files } = await compareContent(context, source, repo, index, { head, scope: JSON.parse(index.scope), job });
  return deltaSize(files) === 0 ? head : undefined;
}

export function isSourceFailure(error: unknown): boolean {
  return !hasCode(error, 'cancelled', 'too-large', 'storage-full', 'worker-crashed', 'asset-unavailable', 'internal');
}

/** Takes excluded files out of an index without reading the source. Newly included files wait for an update. */
export async function narrowIndex(
  { catalog, snapshots }: Needs<'catalog' | 'snapshots'>,
  index: LiveIndex,
  scope: Scope,
): Promise<Omit<Built, 'isPartial'>> {
  const earlier = await snapshots.get(index);
  const gate = indexingGate(scope, earlier.rules);
  // Files that a setting excluded are marked as unread. The gate overrides that for those that are still excluded.
  const skipped = earlier.skipped.map(
    (entry): SkippedPath =>
      entry.reason.kind === 'ignored' && entry.reason.isSetting ? { path: entry.path, reason: NOT_READ } : entry,
  );
  const files = (await catalog.allFilesOf(index)).filter(({ path }) => !gate(path));
  return { snapshot: narrowSnapshot({ ...earlier, skipped }, gate), files, recipe: index.recipe };
}
