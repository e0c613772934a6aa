/** Looks up a remote's refs. Every listing asks for a prefix, since a busy repository has megabytes of refs. */
import type { ServerRef } from 'isomorphic-git';
import { TidemarkError } from '../../core/errors';
import { isCommitId, shortRef } from '../../core/source/remote-address';
import type { Clone } from './clone';
import type { GitConnection } from './connection';
import type { RefLookup } from './find-ref';
import { RemoteHistory } from './remote-history';

/** A fetch that wanted many more branch tips would be too large a request for some hosts. */
const MOST_TIPS = 500;

export function gitRefs(connection: GitConnection, openClone: () => Promise<Clone>): RefLookup {
  return {
    defaultRef: () => defaultRef(connection),
    async refAtStartOf(path) {
      const listed = await connection.listRefs(path.split('/').slice(0, 3).join('/'));
      return listed.find(({ ref }) => `${path}/`.startsWith(`${ref}/`))?.ref;
    },
    async commitsStarting(start) {
      const listed = await Promise.all(
        ['HEAD', 'refs/heads/', 'refs/tags/'].map((prefix) => connection.listRefs(prefix)),
      );
      const tips = [...new Set(listed.flat().map(({ oid, peeled = oid }) => peeled))];
      const named = tips.filter((id) => id.startsWith(start));
      if (named.length > 0) return named;
      const history = await RemoteHistory.open(connection, await openClone(), new AbortController().signal);
      const branches = [...new Set([...listed[0], ...listed[1]].map(({ oid }) => oid))];
      return history.commitsStarting(start, branches.slice(0, MOST_TIPS));
    },
  };
}

async function defaultRef(connection: GitConnection): Promise<string> {
  const head = (await connection.listRefs('HEAD')).find(({ ref }) => ref === 'HEAD');
  if (head?.target) return head.target;
  // An old server does not say where HEAD points, and HEAD can name a branch that was never pushed.
  const branches = await connection.listRefs('refs/heads/');
  const likely = branches.filter(({ oid }) => !head || oid === head.oid);
  const branch = likely.find(({ ref }) => /^refs\/heads\/(main|master)$/.test(ref)) ?? likely[0] ?? branches[0];
  if (!branch)
    throw new TidemarkError('empty-repo', 'This repository is empty: it has no commits. Push something to it first.');
  return branch.ref;
}

export async function resolveRef(connection: GitConnection, ref: string, signal: AbortSignal): Promise<ServerRef> {
  if (isCommitId(ref)) return { ref, oid: ref };
  const found = (await connection.listRefs(ref, signal)).find((listed) => listed.ref === ref);
  if (found) return found;
  throw refGone(ref, connection.host);
}

export function refGone(ref: string, host: string): TidemarkError {
  return new TidemarkError(
    'ref-not-found',
    `${shortRef(ref)} no longer exists on ${host}. Add another ref, or remove this one.`,
  );
}

/** Returns the full names of all branches and tags. */
export async function refNames(connection: GitConnection, signal?: AbortSignal): Promise<string[]> {
  const listed = await Promise.all(['refs/heads/', 'refs/tags/'].map((prefix) => connection.listRefs(prefix, signal)));
  return listed.flat().map(({ ref }) => ref);
}
