import { contentId } from '../hash';
import type { SourceRules } from '../inclusion/scope';
import { describeSkip, type SkipReason } from '../inclusion/skip-reason';
import { compareText, isWithin, type RepoPath } from '../paths';
import { counted } from '../wording';
import { type BlobId, type Delta, deltaSize, diffTrees, type MerkleTree, type TreeFile } from './merkle';

export interface SkippedPath {
  path: RepoPath;
  reason: SkipReason;
  /** This is set if the file was skipped for its content, so that the same content is not read again. */
  blob?: BlobId;
}

export interface CommittedFile extends TreeFile {
  /** Git stores the file through a filter, and has not checked it since it was last written. */
  mayBeUnchanged?: true;
}

/** A source's files at one moment. The tree holds only indexed files, so its hash changes only when results can. */
export interface Snapshot {
  id: string;
  tree: MerkleTree;
  /** A folder that was not entered has a path that ends in a slash. */
  skipped: SkippedPath[];
  /** For a folder with git: how these files differ from HEAD's. */
  uncommitted?: Delta<RepoPath>;
  /** HEAD's version of the files that are modified or removed. */
  committed?: CommittedFile[];
  /** The source's ignore rules, as the scan found them. Index files and snapshots of older releases have none. */
  rules?: SourceRules;
}

export type Uncommitted = Required<Pick<Snapshot, 'uncommitted' | 'committed'>>;

export function takeSnapshot(
  tree: MerkleTree,
  skippedPaths: readonly SkippedPath[],
  facts?: Pick<Snapshot, 'uncommitted' | 'committed' | 'rules'>,
): Snapshot {
  const skipped = skippedPaths.toSorted((a, b) => compareText(a.path, b.path));
  return { id: contentId(tree.hash + JSON.stringify([skipped, facts])), tree, skipped, ...facts };
}

/** One sentence on why a snapshot has nothing to search. */
export function whyEmpty({ skipped }: Snapshot): string {
  if (skipped.length === 0) return 'Nothing to index: it holds no files.';
  const [{ path, reason }] = skipped;
  return `Nothing to index: everything in it was left out, such as ${path} (${describeSkip(reason)}). The list of skipped files gives each reason.`;
}

/** Finds the skip entry for the path itself or for one of its ancestors. */
export function skippedAt({ skipped }: Pick<Snapshot, 'skipped'>, path: RepoPath): SkippedPath | undefined {
  return skipped.find((one) => isWithin(path, one.path.replace(/\/$/, '')));
}

/** A file that one side skipped still exists there, so it is neither added nor removed. `oneSided` counts those. */
export function diffSnapshots(
  before: Pick<Snapshot, 'tree' | 'skipped'>,
  after: Pick<Snapshot, 'tree' | 'skipped'>,
): { files: Delta<RepoPath>; oneSided: number } {
  const absentFrom = ({ skipped }: Pick<Snapshot, 'skipped'>, paths: RepoPath[]): RepoPath[] => {
    const left = new Set(skipped.map(({ path }) => path));
    const foldersOf = (path: RepoPath): RepoPath[] =>
      Array.from(path.matchAll(/\//g), ({ index }) => path.slice(0, index + 1));
    return paths.filter((path) => ![path, ...foldersOf(path)].some((one) => left.has(one)));
  };
  const all = diffTrees(before.tree, after.tree);
  const files = { ...all, added: absentFrom(before, all.added), removed: absentFrom(after, all.removed) };
  return { files, oneSided: deltaSize(all) - deltaSize(files) };
}

/** Undefined if there is no HEAD to compare with, or if it is not known of some file whether it has changed. */
export function uncommittedCount(snapshot: Snapshot): number | undefined {
  return possiblyUnchangedPaths(snapshot).length > 0
    ? undefined
    : snapshot.uncommitted && deltaSize(snapshot.uncommitted);
}

export const possiblyUnchangedPaths = ({ committed = [] }: Snapshot): RepoPath[] =>
  committed.flatMap(({ path, mayBeUnchanged }) => (mayBeUnchanged ? path : []));

/** Warns that git's filters leave it unknown whether some files have uncommitted changes. */
export function noticesOnPossiblyUnchanged(snapshot: Snapshot): string[] {
  const paths = possiblyUnchangedPaths(snapshot);
  if (paths.length === 0) return [];
  const which = paths.length === 1 ? paths[0] : `${counted(paths.length, 'file')}, such as ${paths[0]},`;
  return [
    `Whether ${which} changed is not known, since Tidemark runs none of git’s filters. Run git status to settle it.`,
  ];
}
