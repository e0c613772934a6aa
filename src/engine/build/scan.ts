import { joinGates, readingGate } from '../../core/inclusion/gate';
import type { FolderRules, Scope, SourceRules } from '../../core/inclusion/scope';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { compareText, folderOf } from '../../core/paths';
import { buildTree, type TreeFile } from '../../core/snapshot/merkle';
import { narrowUncommitted } from '../../core/snapshot/narrow';
import { type SkippedPath, type Snapshot, takeSnapshot, type Uncommitted } from '../../core/snapshot/snapshot';
import type { Needs } from '../context';
import type { Job, SourceTree } from '../ports';
import { ignoreFilesIn } from './ignore-files';
import { type WalkedFolder, walk } from './walk';

export interface Scan {
  /** The files that the rules admit. Some may yet be skipped for their content. */
  candidates: TreeFile[];
  skipped: SkippedPath[];
  againstHead: Uncommitted | undefined;
  rules: SourceRules;
  earlier: Snapshot | undefined;
}

/** Lists a source for a build or a check. Blobs that `earlier` skipped for their content are not read again. */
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
  const rules = rulesIn(folders);
  const changes = await tree.uncommitted?.(candidates);
  const againstHead = changes && (await withoutWithheld(tree, changes, scope, rules));
  return { candidates, skipped, againstHead, rules, earlier };
}

function rulesIn(folders: readonly WalkedFolder[]): SourceRules {
  return {
    folders: folders
      .flatMap(({ rules }) => (rules.git || Object.keys(rules.ignoreFiles).length > 0 ? rules : []))
      .sort((a, b) => compareText(a.path, b.path)),
    untracked: folders.flatMap(({ untracked }) => untracked).sort(),
  };
}

/** Drops withheld files from the deletions, which the walk never saw. Their ignore file may be deleted too. */
async function withoutWithheld(
  tree: SourceTree,
  changes: Uncommitted,
  scope: Scope,
  rules: SourceRules,
): Promise<Uncommitted> {
  const removed = new Set(changes.uncommitted.removed);
  const { committed } = tree;
  if (removed.size === 0 || !committed) return changes;
  const above = new Set([...removed].map(folderOf));
  for (const folder of above) above.add(folderOf(folder));
  const folders: FolderRules[] = [];
  for (const path of above)
    folders.push({ path, ignoreFiles: await ignoreFilesIn(committed, path, await committed.list(path)) });
  const gate = joinGates([readingGate(scope, rules), readingGate(scope, { folders, untracked: [] })]);
  return narrowUncommitted(changes, (path) => !removed.has(path) || !gate(path));
}

/** Makes a scan's snapshot. `reasonAgainst` says why a candidate is skipped for its content, if it is. */
export function snapshotOf(
  { candidates, skipped, againstHead, rules, earlier }: Scan,
  reasonAgainst: (file: TreeFile) => SkipReason | undefined,
): Snapshot {
  const files: TreeFile[] = [];
  const all = [...skipped];
  for (const file of candidates) {
    const reason = reasonAgainst(file);
    if (reason) all.push({ path: file.path, reason, ...(reason.kind !== 'unavailable' && { blob: file.blob }) });
    else files.push(file);
  }
  const unindexed = new Set(all.map(({ path }) => path));
  const indexed = againstHead && narrowUncommitted(againstHead, (path) => !unindexed.has(path));
  return takeSnapshot(buildTree(files, earlier?.tree), all, { ...indexed, rules });
}
