import { sum } from '../../core/collections';
import type { UserPatterns } from '../../core/inclusion/rules';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { compareText, type RepoPath } from '../../core/paths';
import { buildTree, type TreeFile } from '../../core/snapshot/merkle';
import { type SkippedPath, type Snapshot, takeSnapshot, type Uncommitted } from '../../core/snapshot/snapshot';
import type { Needs } from '../context';
import type { Job, SourceTree, Store } from '../ports';
import { readPreferences } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import { enforce } from './limits';
import { walk } from './walk';

/** Everything besides the source that decides which files are indexed. */
export interface Scope extends UserPatterns {
  root: RepoPath;
}

export async function scopeOf(store: Store, { root, settings }: RepoRecord): Promise<Scope> {
  const { include, exclude, excludeAbove, excludeByEnvironment } = settings;
  const excludeEverywhere = (await readPreferences(store)).exclude;
  return {
    root,
    include,
    exclude,
    excludeEverywhere,
    ...(excludeAbove?.length && { excludeAbove }),
    ...(excludeByEnvironment?.length && { excludeByEnvironment }),
  };
}

export interface Scan {
  /** Their content may still rule some of them out. */
  candidates: TreeFile[];
  skipped: SkippedPath[];
  againstHead: Uncommitted | undefined;
  earlier: Snapshot | undefined;
}

/** Lists a source for a build or a check. `earlier` spares reading again what its content has already ruled out. */
export async function scan(
  { walks, limits }: Needs<'limits' | 'walks'>,
  tree: SourceTree,
  { repoId, scope, earlier, job }: { repoId: string; scope: Scope; earlier: Snapshot | undefined; job: Job },
): Promise<Scan> {
  const key = JSON.stringify([repoId, scope]);
  const folders = await walk(tree, scope, { earlier: walks.get(key), limits, job });
  if (tree.folderId) walks.set(key, folders[0]);
  const ruledOut = new Map(earlier?.skipped.map(({ blob, reason }) => [blob, reason]));
  const candidates: TreeFile[] = [];
  const skipped = folders.flatMap((folder) => folder.skipped);
  for (const { files } of folders) {
    for (const file of files) {
      const reason = ruledOut.get(file.blob);
      if (reason) skipped.push({ path: file.path, reason, blob: file.blob });
      else candidates.push(file);
    }
  }
  enforce(limits, 'files', sum(folders.map(({ files }) => files.length)));
  return { candidates, skipped, againstHead: await tree.uncommitted?.(candidates), earlier };
}

/** The snapshot of a scan, once `reasonAgainst` knows every candidate's content. */
export function snapshotOf(
  { candidates, skipped, againstHead, earlier }: Scan,
  reasonAgainst: (file: TreeFile) => SkipReason | undefined,
): Snapshot {
  const files: TreeFile[] = [];
  const all = [...skipped];
  for (const file of candidates) {
    const reason = reasonAgainst(file);
    if (reason) all.push({ path: file.path, reason, ...(reason.kind !== 'unavailable' && { blob: file.blob }) });
    else files.push(file);
  }
  const tree = buildTree(files, earlier?.tree);
  if (!againstHead) return takeSnapshot(tree, all);
  const unindexed = new Set(all.map(({ path }) => path));
  const indexed = (paths: RepoPath[]): RepoPath[] => paths.filter((path) => !unindexed.has(path)).sort();
  const { added, modified, removed } = againstHead.uncommitted;
  return takeSnapshot(tree, all, {
    uncommitted: { added: indexed(added), modified: indexed(modified), removed: indexed(removed) },
    committed: againstHead.committed
      .filter(({ path }) => !unindexed.has(path))
      .sort((a, b) => compareText(a.path, b.path)),
  });
}

/** Whether the index was built under other patterns than the present ones. */
export async function awaitsPatterns(store: Store, repo: RepoRecord): Promise<boolean> {
  const { index } = repo;
  if (!index) return false;
  const scope = await scopeOf(store, repo);
  // An index file with uncommitted work names no scope, and a check tells what differs.
  if (index.scope === '') return scope.exclude.length + scope.excludeEverywhere.length > 0;
  return index.scope !== JSON.stringify(scope);
}
