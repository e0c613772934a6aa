/** Applies new patterns to the state that is indexed, without catching up with the source. */

import { remembered } from '../../core/collections';
import { hasCode } from '../../core/errors';
import { Rules } from '../../core/inclusion/rules';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { folderOf, isWithin, type RepoPath } from '../../core/paths';
import { buildTree, deltaSize, listFiles } from '../../core/snapshot/merkle';
import { type SkippedPath, type Snapshot, takeSnapshot } from '../../core/snapshot/snapshot';
import type { Needs } from '../context';
import { compareContent } from '../freshness/check';
import type { Head, Job, Source } from '../ports';
import { damaged } from '../storage/read';
import type { LiveIndex, RepoRecord } from '../storage/records';
import type { Scope } from './scan';
import type { Built } from './store-docs';

const NOT_READ: SkipReason = { kind: 'unavailable', cause: 'Left out by earlier patterns: the next update reads it' };

/** The head at which the source gives the indexed state, if it can. A folder can only for as long as it has not changed. */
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

export function isOutOfReach(error: unknown): boolean {
  return !hasCode(error, 'cancelled', 'too-large', 'storage-full', 'worker-crashed', 'asset-unavailable', 'internal');
}

/** With nothing but the stored index, files can be taken out. Those that it never had have to wait. */
export async function narrowIndex(
  { catalog, snapshots }: Needs<'catalog' | 'snapshots'>,
  index: LiveIndex,
  scope: Scope,
): Promise<Omit<Built, 'isPartial'>> {
  const earlier = await snapshots.get(index.snapshot);
  const leavesOut = reasonsUnder(scope);
  const kept = listFiles(earlier.tree).filter(({ path }) => !leavesOut(path));
  const dropped = listFiles(earlier.tree).flatMap(({ path }) => leavesOut(path) ?? []);
  const stillSkipped = earlier.skipped.map((entry): SkippedPath => {
    const wasByPatterns = entry.reason.kind === 'ignored' && entry.reason.isSetting;
    return leavesOut(entry.path) ?? (wasByPatterns ? { path: entry.path, reason: NOT_READ } : entry);
  });
  const skipped = [...new Map([...stillSkipped, ...dropped].map((entry) => [entry.path, entry])).values()];
  const snapshot = takeSnapshot(
    buildTree(kept, earlier.tree),
    skipped,
    uncommittedOf(earlier, (path) => !leavesOut(path)),
  );
  const files = (await catalog.filesOf(index)).filter(({ path }) => !leavesOut(path));
  if (files.length < kept.length) throw damaged();
  return { snapshot, files };
}

/** For a path, the entry that leaves it out: its own, or a folder's above it. */
function reasonsUnder(scope: Scope): (path: RepoPath) => SkippedPath | undefined {
  const entered = new Map<RepoPath, Rules | SkippedPath>([['', Rules.atTop(scope)]]);
  const enter = (folder: RepoPath): Rules | SkippedPath =>
    remembered(entered, folder, () => {
      const outer = enter(folderOf(folder));
      if (!(outer instanceof Rules)) return outer;
      const verdict = isWithin(scope.root, folder) ? outer.inside(folder) : outer.verdictOn(folder, 'folder', true);
      return verdict instanceof Rules ? verdict : { path: `${folder}/`, reason: verdict as SkipReason };
    });
  return (path) => {
    const rules = enter(folderOf(path));
    if (!(rules instanceof Rules)) return rules;
    const reason = path.endsWith('/') ? undefined : (rules.verdictOn(path, 'file', true) as SkipReason | undefined);
    return reason && { path, reason };
  };
}

function uncommittedOf(
  { uncommitted, committed = [] }: Snapshot,
  keeps: (path: RepoPath) => boolean,
): Parameters<typeof takeSnapshot>[2] {
  if (!uncommitted) return undefined;
  const [added, modified, removed] = [uncommitted.added, uncommitted.modified, uncommitted.removed].map((paths) =>
    paths.filter(keeps),
  );
  return { uncommitted: { added, modified, removed }, committed: committed.filter(({ path }) => keeps(path)) };
}
