import type { Gate } from '../inclusion/gate';
import { compareText, type RepoPath } from '../paths';
import { buildTree, listFiles, type TreeFile } from './merkle';
import { type SkippedPath, type Snapshot, takeSnapshot, type Uncommitted } from './snapshot';

/** The snapshot with the files that the gate stops moved to its skipped paths. */
export function narrowSnapshot({ tree, skipped, uncommitted, committed = [], rules }: Snapshot, gate: Gate): Snapshot {
  const kept: TreeFile[] = [];
  const left = new Map<RepoPath, SkippedPath>();
  const leave = (entry: SkippedPath): unknown => left.set(entry.path, entry);
  for (const entry of skipped) leave(gate(entry.path) ?? entry);
  for (const file of listFiles(tree)) {
    const stopped = gate(file.path);
    if (stopped) leave(stopped);
    else kept.push(file);
  }
  const againstHead = uncommitted && narrowUncommitted({ uncommitted, committed }, (path) => !gate(path));
  return takeSnapshot(buildTree(kept, tree), [...left.values()], { ...againstHead, rules });
}

export function narrowUncommitted(
  { uncommitted, committed }: Uncommitted,
  keeps: (path: RepoPath) => boolean,
): Uncommitted {
  const [added, modified, removed] = [uncommitted.added, uncommitted.modified, uncommitted.removed].map((paths) =>
    paths.filter(keeps).sort(),
  );
  return {
    uncommitted: { added, modified, removed },
    committed: committed.filter(({ path }) => keeps(path)).sort((a, b) => compareText(a.path, b.path)),
  };
}
