/** Applies a repo's rules to files of other commits. */
import { remembered } from '../../core/collections';
import { Rules } from '../../core/inclusion/rules';
import { describeSkip, type SkipReason } from '../../core/inclusion/skip-reason';
import { folderOf, type RepoPath } from '../../core/paths';
import { scopeOf } from '../build/scan';
import type { Needs } from '../context';
import type { RepoRecord } from '../storage/records';

export interface Exclusions {
  /** Why a build would leave it out, whatever it holds. */
  reasonAgainst(path: RepoPath): SkipReason | undefined;
  /** A secret, or what the user has excluded, is not shown in a diff either. */
  whyWithheld(path: RepoPath): string | undefined;
}

/** The ignore files that count are those of the index, and only for the paths that it has met. */
export async function exclusionsOf(
  { store, snapshots }: Needs<'store' | 'snapshots'>,
  repo: RepoRecord,
): Promise<Exclusions> {
  const scope = await scopeOf(store, repo);
  const skipped = repo.index ? (await snapshots.get(repo.index.snapshot)).skipped : [];
  const ignored = new Map(
    skipped.flatMap(({ path, reason }) =>
      reason.kind === 'ignored' && !reason.from.includes('gitignore') ? [[path, reason]] : [],
    ),
  );
  const folders = new Map<RepoPath, Rules | SkipReason>([['', Rules.atTop(scope)]]);
  const verdictOn = (path: RepoPath, kind: 'file' | 'folder'): Rules | SkipReason | undefined => {
    const folder = folderOf(path);
    const around = remembered(folders, folder, () => verdictOn(folder, 'folder') as Rules | SkipReason);
    if (!(around instanceof Rules)) return around;
    if (kind === 'folder' && `${scope.root}/`.startsWith(`${path}/`)) return around.inside(path);
    return ignored.get(kind === 'folder' ? `${path}/` : path) ?? around.verdictOn(path, kind, true);
  };
  const reasonAgainst = (path: RepoPath): SkipReason | undefined => verdictOn(path, 'file') as SkipReason | undefined;
  return {
    reasonAgainst,
    whyWithheld(path) {
      const reason = reasonAgainst(path);
      const isWithheld = reason?.kind === 'secret' || (reason?.kind === 'ignored' && reason.from !== 'the defaults');
      return isWithheld ? describeSkip(reason) : undefined;
    },
  };
}
