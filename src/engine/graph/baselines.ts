/** Finds the two lists of files that a comparison is between. */

import { TidemarkError } from '../../core/errors';
import type { RepoPath } from '../../core/paths';
import { docKeyOf } from '../../core/segment/segment';
import { buildTree, type Delta, diffTrees, EMPTY_TREE, listFiles, type TreeFile } from '../../core/snapshot/merkle';
import { diffSnapshots, noticesOnPossiblyUnchanged, type Snapshot } from '../../core/snapshot/snapshot';
import { counted } from '../../core/wording';
import type { Baseline, WithNotices } from '../api';
import type { Needs } from '../context';
import { locatorOf } from '../storage/catalog';
import type { RepoRecord } from '../storage/records';
import type { Version } from './graphs';

/** A comparison from history. Each side is the index with that side's versions of the changed files, whose docs are stored. */
export interface Overlay extends WithNotices {
  files: Delta<RepoPath>;
  before: TreeFile[];
  after: TreeFile[];
  /** False if there are too many files, and so none has been stored. */
  isRead: boolean;
}

interface Versions extends WithNotices {
  before: IndexedVersion;
  after: IndexedVersion;
  files: Delta<RepoPath>;
  /** The changed files whose symbols can be compared. */
  read: Delta<RepoPath>;
}

type IndexedVersion = Version & Pick<Snapshot, 'skipped'>;

type Stores = Needs<'snapshots' | 'catalog'>;

export const isRepoId = (against: Baseline | Overlay): against is string =>
  typeof against === 'string' && against !== 'previous' && against !== 'HEAD';

export async function versionOf(
  stores: Stores,
  { index }: RepoRecord,
  of: RepoRecord['previous'] | null = index,
): Promise<IndexedVersion> {
  const { tree, skipped } = of ? await stores.snapshots.get(of) : { tree: EMPTY_TREE, skipped: [] };
  return { tree, skipped, recipe: of?.recipe ?? 0, segments: index?.segments ?? [] };
}

/** `other` is the repo that `against` names, if it names one. */
export async function versionsToCompare(
  stores: Stores,
  repo: RepoRecord,
  against: Baseline | Overlay,
  other: RepoRecord | undefined,
): Promise<Versions> {
  const indexed = await versionOf(stores, repo);
  if (typeof against === 'object') {
    const { files, notices, isRead } = against;
    const paths = isRead ? Object.values(files).flat() : [];
    const [before, after] = await Promise.all(
      [against.before, against.after].map((own) => withFilesReplaced(stores, indexed, paths, own)),
    );
    return { before, after, files, read: diffTrees(before.tree, after.tree), notices };
  }
  const isFirst = against === 'previous' && !repo.previous;
  const before = isFirst ? indexed : await baselineOf(stores, repo, indexed, against, other);
  const notices = isFirst
    ? ['No update has changed a file since the first build, so there is no earlier index to compare with.']
    : [];
  if (against === 'HEAD' && repo.index)
    notices.push(...noticesOnPossiblyUnchanged(await stores.snapshots.get(repo.index)));
  const { files, oneSided } = diffSnapshots(before, indexed);
  if (oneSided > 0)
    notices.push(
      `${counted(oneSided, 'file is', 'files are')} left out of one side’s index, as by its patterns, and so not compared.`,
    );
  return { before, after: indexed, files, read: files, notices };
}

async function baselineOf(
  stores: Stores,
  repo: RepoRecord,
  indexed: IndexedVersion,
  against: Baseline,
  other: RepoRecord | undefined,
): Promise<IndexedVersion> {
  if (against === 'previous') return versionOf(stores, repo, repo.previous);
  if (other) return versionOf(stores, other);
  const snapshot = repo.index && (await stores.snapshots.get(repo.index));
  if (!snapshot?.uncommitted)
    throw new TidemarkError(
      'bad-argument',
      'Only a folder with at least one commit has uncommitted work to compare with HEAD.',
    );
  const paths = Object.values(snapshot.uncommitted).flat();
  return withFilesReplaced(stores, indexed, paths, snapshot.committed ?? []);
}

async function withFilesReplaced(
  { catalog }: Stores,
  version: IndexedVersion,
  paths: readonly RepoPath[],
  files: readonly TreeFile[],
): Promise<IndexedVersion> {
  const keys = files.map((file) => docKeyOf(file, version.recipe));
  const locate = locatorOf(await catalog.holding(keys), { searchable: false });
  const replaced = new Set(paths);
  // A version that is binary has no text. One that is not stored at all is reported as lost when it is opened.
  const withText = files.filter((_, i) => !locate(keys[i])?.skip);
  return {
    ...version,
    tree: buildTree([...listFiles(version.tree).filter(({ path }) => !replaced.has(path)), ...withText]),
  };
}
