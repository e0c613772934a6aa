/** Works out which ref and folder a user means, the same way over git and over GitHub's API. */
import { TidemarkError } from '../../core/errors';
import type { RepoPath } from '../../core/paths';
import { isCommitId, mayBeCommitId, type RemoteAddress, shortRef } from '../../core/source/remote-address';

/** All ref names here are full names, such as `refs/heads/main`. */
export interface RefLookup {
  defaultRef(): Promise<string>;
  /** Finds the ref that equals `path` or its leading segments: `refs/heads/a/b` for `refs/heads/a/b/src`. */
  refAtStartOf(path: string): Promise<string | undefined>;
  commitsStarting(start: string): Promise<string[]>;
}

export interface FoundRef {
  ref: string;
  folder: RepoPath;
  defaultBranch: string;
}

/** `chosen` overrides the ref in the address. A branch wins over a tag, and both win over an abbreviated commit id. */
export async function findRef(
  lookup: RefLookup,
  { refAndFolder, refKind }: Pick<RemoteAddress, 'refAndFolder' | 'refKind'>,
  chosen: string | undefined,
): Promise<FoundRef> {
  const main = await lookup.defaultRef();
  const defaultBranch = shortRef(main);
  const resolve = async (path: string, kinds: string[]): Promise<FoundRef | undefined> => {
    const [first, ...rest] = path.split('/');
    const atFirst = (ref: string): FoundRef => ({ ref, folder: rest.join('/'), defaultBranch });
    if (first === 'HEAD') return atFirst(main);
    if (isCommitId(first.toLowerCase())) return atFirst(first.toLowerCase());
    for (const full of first === 'refs' ? [path] : kinds.map((kind) => `refs/${kind}/${path}`)) {
      const ref = `${full}/`.startsWith(`${main}/`) ? main : await lookup.refAtStartOf(full);
      if (ref) return { ref, folder: full.slice(ref.length + 1), defaultBranch };
    }
    const commits = mayBeCommitId(first) ? await lookup.commitsStarting(first.toLowerCase()) : [];
    if (commits.length > 1) throw ambiguousCommit(first);
    return commits.map(atFirst)[0];
  };

  const either = ['heads', 'tags'];
  const fromPage = await resolve(refAndFolder.join('/') || 'HEAD', refKind ? [refKind] : either);
  const found = chosen ? await resolve(chosen, either) : fromPage;
  if (found && !(chosen && found.folder)) return { ...found, folder: fromPage?.folder ?? '' };
  const typed = chosen ?? refAndFolder[0];
  const asCommit = mayBeCommitId(typed)
    ? ' No commit id with that prefix was found either, but the full id may work.'
    : '';
  throw new TidemarkError(
    'ref-not-found',
    `There is no branch or tag “${typed}” in this repository. Its default branch is ${defaultBranch}.${asCommit}`,
  );
}

export function ambiguousCommit(start: string): TidemarkError {
  return new TidemarkError('ref-not-found', `More than one commit starts with ${start}. Give more of its id.`);
}
