/** Provides a local checkout's objects to `GitHistory`. Nothing is ever downloaded. */

import { remembered } from '../../core/collections';
import { hasCode, TidemarkError } from '../../core/errors';
import type { RepoPath } from '../../core/paths';
import { isCommitId, mayBeCommitId } from '../../core/source/remote-address';
import type { Resolved } from '../../engine/history/port';
import type { ObjectSource } from './git-history';
import type { LocalGit } from './local-git';
import { historyUnavailable, type LocalObjects } from './local-objects';
import { ObjectReader } from './object-reader';

/** A short name replaces `%` in each of these in turn. As with a remote, a branch wins over a tag of the same name. */
const REF_PATTERNS = ['refs/%', 'refs/heads/%', 'refs/tags/%', 'refs/remotes/%', 'refs/remotes/%/HEAD'];
const MAX_SYMREF_DEPTH = 5;

const readers = new WeakMap<LocalObjects, ObjectReader>();

export async function checkoutObjects(git: LocalGit, prefix: RepoPath): Promise<ObjectSource> {
  const gitDir = await git.gitDir();
  if (!gitDir) throw historyUnavailable('it has no .git that can be read');
  const objects = await git.objects();

  const reader = remembered(
    readers,
    objects,
    () => new ObjectReader((id) => objects.blob(id).catch((error: unknown) => explainAbsence(git, error))),
  );
  const target = async (ref: string, links = 0): Promise<string | undefined> => {
    const value = await gitDir.ref(ref);
    const link = /^ref: (.+)/.exec(value ?? '')?.[1];
    if (link) return links < MAX_SYMREF_DEPTH ? target(link, links + 1) : undefined;
    return value && isCommitId(value) ? value : undefined;
  };
  const resolve = async (name: string): Promise<Resolved> => {
    const isName = !/\.\.|[\0-\x20\\]/.test(name);
    const candidates =
      name === 'HEAD' || name.startsWith('refs/') ? [name] : REF_PATTERNS.map((place) => place.split('%').join(name));
    for (const ref of isName ? candidates : []) {
      const commit = await target(ref).then((id) => id && reader.onlyCommit(name, [id]));
      if (commit) return { ref, commit };
    }
    const ids = mayBeCommitId(name) ? await objects.idsStarting(name.toLowerCase()) : [];
    const commit = await reader.onlyCommit(name, ids);
    if (commit) return { ref: commit, commit };
    throw new TidemarkError('ref-not-found', `There is no branch, tag or commit “${name}” in this folder.`);
  };
  return {
    prefix,
    reader,
    shallow: new Set((await gitDir.text('shallow'))?.split('\n')),
    shallowCause: { reason: 'the checkout is shallow; git fetch --unshallow gets the rest', canDeepen: false },
    deepening: () => [undefined],
    fetchBlobs: async () => {},
    refNames: () => gitDir.refNames(),
    resolve,
  };
}

/** Partial and shallow clones lack objects by design, so the error says how to fetch them. */
async function explainAbsence(git: LocalGit, error: unknown): Promise<never> {
  const gitDir = hasCode(error, 'history-unavailable') ? await git.gitDir() : undefined;
  if ([...(gitDir?.config.keys() ?? [])].some((key) => /\.promisor$|^extensions\.partialclone$/.test(key)))
    throw historyUnavailable(
      'it is a partial clone, and lacks files that this needs. git fetch --refetch --no-filter gets them',
    );
  if (await gitDir?.text('shallow'))
    throw historyUnavailable('it is shallow, and lacks commits that this needs. git fetch --unshallow gets them');
  throw error;
}
