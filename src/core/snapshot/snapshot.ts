import { contentId } from '../hash';
import type { SkipReason } from '../inclusion/skip-reason';
import { compareText, type RepoPath } from '../paths';
import { type BlobId, buildTree, type MerkleTree, type TreeFile } from './merkle';

export interface SkippedPath {
  path: RepoPath;
  reason: SkipReason;
  /** Present when the content is the reason, so that the same content is not read again. */
  blob?: BlobId;
}

/** A source's files at one moment. The tree holds only what is indexed, so its hash changes only when a result can. */
export interface Snapshot {
  id: string;
  tree: MerkleTree;
  skipped: SkippedPath[];
}

export function takeSnapshot(files: readonly TreeFile[], skippedPaths: readonly SkippedPath[]): Snapshot {
  const tree = buildTree(files);
  const skipped = skippedPaths.toSorted((a, b) => compareText(a.path, b.path));
  return { id: contentId(tree.hash + JSON.stringify(skipped)), tree, skipped };
}
