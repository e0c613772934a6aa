/** Finds what a build would change, without building. */

import { readContent } from '../../core/inclusion/content';
import { OWN_IGNORE_FILES, type Scope } from '../../core/inclusion/scope';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { languageOfPath } from '../../core/languages';
import { type BlobId, diffTrees, forEachChange, type TreeFile } from '../../core/snapshot/merkle';
import { possiblyUnchangedPaths, type Snapshot, uncommittedCount } from '../../core/snapshot/snapshot';
import { unreadIn } from '../../core/snapshot/unread';
import { scan, snapshotOf } from '../build/scan';
import { filesExposingKeys } from '../build/stored-secrets';
import type { ContentComparison, Needs } from '../context';
import type { Head, Job, Source } from '../ports';
import type { LiveIndex, RepoRecord } from '../storage/records';

/** An update would hide the keys in these files, so they count as changed. */
export async function withExposedKeys(
  context: Needs<'catalog' | 'reader'>,
  index: LiveIndex,
  { files, ...rest }: ContentComparison,
): Promise<ContentComparison> {
  const exposing = (await filesExposingKeys(context, index)).filter((path) => !files.removed.includes(path));
  return { ...rest, files: { ...files, modified: [...new Set([...files.modified, ...exposing])].sort() } };
}

/** Reuses the last comparison if the source's stamp is unchanged, which is far cheaper to learn than a scan. */
export async function compareUnlessUnchanged(
  context: Needs<'snapshots' | 'limits' | 'walks' | 'comparisons'>,
  source: Source,
  repo: RepoRecord,
  index: LiveIndex,
  options: { head: Head; scope: Scope; job: Job },
): Promise<ContentComparison> {
  const ofSource = await source.stamp?.();
  const stamp = JSON.stringify([ofSource, index.snapshot, options.head.commit, options.scope]);
  const last = context.comparisons.get(repo.id);
  if (last?.stamp === stamp) return last.found;
  const found = await compareContent(context, source, repo, index, options);
  if (ofSource) context.comparisons.set(repo.id, { stamp, found });
  return found;
}

/** What a build would change, found by the same scan that a build makes. The caller holds the source's lock. */
export async function compareContent(
  context: Needs<'snapshots' | 'limits' | 'walks'>,
  source: Source,
  repo: RepoRecord,
  index: LiveIndex,
  { head, scope, job }: { head: Head; scope: Scope; job: Job },
): Promise<ContentComparison> {
  const live = await context.snapshots.get(index);
  return source.withTree(head, job, async (tree) => {
    const scanned = await scan(context, tree, { repoId: repo.id, scope, earlier: live, job });
    const reasons = new Map<BlobId, SkipReason | undefined>();
    const planned = snapshotOf(scanned, () => undefined);
    const [changed, replaced] = [[] as TreeFile[], new Set<BlobId | undefined>()];
    forEachChange(live.tree, planned.tree, (path, oldBlob, blob) => {
      replaced.add(oldBlob);
      if (blob) changed.push({ path, blob });
    });
    // A moved file is not read again. Where a read is a download, a file in a known language is taken to be text.
    const unseen = changed.filter(
      ({ blob, path }) => !replaced.has(blob) && (!tree.expect || languageOfPath(path) === 'other'),
    );
    const deferred = new Set(tree.expect?.(unseen));
    for (const file of unseen)
      if (!deferred.has(file))
        reasons.set(file.blob, readContent(await tree.read(file), languageOfPath(file.path)).skip);
    const now = [...reasons.values()].some(Boolean) ? snapshotOf(scanned, ({ blob }) => reasons.get(blob)) : planned;
    return {
      files: diffTrees(live.tree, now.tree),
      uncommittedFiles: uncommittedCount(now),
      leftOutDiffers: leftOutOf(live, repo) !== leftOutOf(now, repo),
    };
  });
}

/** Serialises what answers depend on besides indexed files: unsearchable or uncomparable files, and gates' rules. */
function leftOutOf(snapshot: Snapshot, { source, clients = [] }: RepoRecord): string {
  const unread = unreadIn(snapshot).map(({ path }) => path);
  // Only a folder's rules can change without a commit.
  const { folders = [], untracked = [] } = (source.kind === 'folder' && snapshot.rules) || {};
  const ignoreFiles = folders
    .flatMap((folder) => [...(folder.git?.outside?.folders ?? []), ...(folder.git?.above?.folders ?? []), folder])
    .flatMap(({ path, ignoreFiles }) =>
      OWN_IGNORE_FILES.flatMap((name) => (ignoreFiles[name] ? [[path, ignoreFiles[name]]] : [])),
    );
  // Whether git tracks an indexed file matters only to a client with a global ignore file that the others lack.
  const hasOwnIgnores = new Set(clients.map(({ patterns }) => String(patterns.globalIgnore))).size > 1;
  const skipped = new Set(snapshot.skipped.map(({ path }) => path.replace(/\/$/, '')));
  return JSON.stringify([
    unread,
    possiblyUnchangedPaths(snapshot),
    ignoreFiles,
    hasOwnIgnores && untracked.filter((path) => !skipped.has(path)),
  ]);
}
