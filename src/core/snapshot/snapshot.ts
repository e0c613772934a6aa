import { contentId } from '../hash';
import type { SourceRules } from '../inclusion/scope';
import { describeSkip, type SkipReason } from '../inclusion/skip-reason';
import { compareText, isWithin, type RepoPath } from '../paths';
import { counted } from '../wording';
import { type BlobId, type Delta, deltaSize, diffTrees, type MerkleTree, type TreeFile } from './merkle';

export interface SkippedPath {
  path: RepoPath;
  reason: SkipReason;
  /** Present when the content is the reason, so that the same content is not read again. */
  blob?: BlobId;
}

export interface CommittedFile extends TreeFile {
  /** Git stores it through a filter, and has not looked at it since it was written to. */
  mayBeUnchanged?: true;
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
  committed?: CommittedFile[];
  /** What the scan found of the source's own rules. An index file has none, nor has a snapshot of an earlier release. */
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

/** The entry that leaves a path out: its own, or that of a folder above it. */
export function skippedAt({ skipped }: Pick<Snapshot, 'skipped'>, path: RepoPath): SkippedPath | undefined {
  return skipped.find((one) => isWithin(path, one.path.replace(/\/$/, '')));
}

/** A file that one side has skipped is there all the same, so it is neither added nor removed. `oneSided` counts those. */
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

export function uncommittedCount({ uncommitted }: Snapshot): number | undefined {
  return uncommitted && deltaSize(uncommitted);
}

export const undecidedIn = ({ committed = [] }: Snapshot): RepoPath[] =>
  committed.flatMap(({ path, mayBeUnchanged }) => (mayBeUnchanged ? path : []));

/** For an answer about uncommitted work. */
export function noticesOnUndecided(snapshot: Snapshot): string[] {
  const paths = undecidedIn(snapshot);
  if (paths.length === 0) return [];
  const which = paths.length === 1 ? paths[0] : `${counted(paths.length, 'file')}, such as ${paths[0]},`;
  return [
    `Whether ${which} changed is not known, since Tidemark runs none of git’s filters. Run git status to settle it.`,
  ];
}
