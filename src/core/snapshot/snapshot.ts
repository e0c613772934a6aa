import { contentId } from '../hash';
import { describeSkip, type SkipReason } from '../inclusion/skip-reason';
import { compareText, type RepoPath } from '../paths';
import { type BlobId, type Delta, deltaSize, type MerkleTree, type TreeFile } from './merkle';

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
  /** A folder that was not entered has a path that ends in a slash. */
  skipped: SkippedPath[];
  /** For a folder with git: how these files differ from HEAD's. */
  uncommitted?: Delta<RepoPath>;
  /** HEAD's version of those that are modified or removed. */
  committed?: TreeFile[];
}

export type Uncommitted = Required<Pick<Snapshot, 'uncommitted' | 'committed'>>;

export function takeSnapshot(
  tree: MerkleTree,
  skippedPaths: readonly SkippedPath[],
  againstHead?: Uncommitted,
): Snapshot {
  const skipped = skippedPaths.toSorted((a, b) => compareText(a.path, b.path));
  return { id: contentId(tree.hash + JSON.stringify([skipped, againstHead])), tree, skipped, ...againstHead };
}

/** One sentence on why a snapshot has nothing to search. */
export function whyEmpty({ skipped }: Snapshot): string {
  if (skipped.length === 0) return 'Nothing to index: it holds no files.';
  const [{ path, reason }] = skipped;
  return `Nothing to index: everything in it was left out, such as ${path} (${describeSkip(reason)}). The list of skipped files gives each reason.`;
}

export function uncommittedCount({ uncommitted }: Snapshot): number | undefined {
  return uncommitted && deltaSize(uncommitted);
}
