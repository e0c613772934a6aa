/** Finds the ref that a user means. Every listing has a prefix, since a busy repository has megabytes of refs. */
import type { ServerRef } from 'isomorphic-git';
import { TidemarkError } from '../../core/errors';
import type { RepoPath } from '../../core/paths';
import { isCommitId, shortRef } from '../../core/source/remote-address';
import type { GitConnection } from './connection';

const NAMESPACES = ['refs/heads/', 'refs/tags/'];

export interface FoundRef {
  ref: string;
  folder: RepoPath;
  defaultBranch: string | null;
}

export async function findRef(
  connection: GitConnection,
  chosen: string | undefined,
  refAndFolder: readonly string[],
): Promise<FoundRef> {
  const main = await defaultRef(connection);
  const defaultBranch = shortRef(main);
  const resolve = async (parts: readonly string[], mayHaveFolder: boolean): Promise<FoundRef | undefined> => {
    const path = parts.join('/');
    const prefixes = path.startsWith('refs/') ? [''] : NAMESPACES;
    if (parts[0] === 'HEAD' || isCommitId(parts[0])) {
      return { ref: parts[0] === 'HEAD' ? main : parts[0], folder: parts.slice(1).join('/'), defaultBranch };
    }
    for (const prefix of prefixes) {
      const listed = await connection.listRefs(prefix ? prefix + parts[0] : parts.slice(0, 3).join('/'));
      const full = prefix + path;
      const match = listed.find(({ ref }) => full === ref || (mayHaveFolder && full.startsWith(`${ref}/`)));
      if (match) return { ref: match.ref, folder: full.slice(match.ref.length + 1), defaultBranch };
    }
    return undefined;
  };

  const fromPage =
    refAndFolder.length > 0 ? await resolve(refAndFolder, true) : { ref: main, folder: '', defaultBranch };
  const found = chosen ? await resolve(chosen.split('/'), false) : fromPage;
  if (found) return { ...found, folder: fromPage?.folder ?? '' };
  throw refNotFound(chosen ?? refAndFolder[0], defaultBranch);
}

export function refNotFound(ref: string, defaultBranch: string): TidemarkError {
  return new TidemarkError(
    'ref-not-found',
    `There is no branch or tag “${ref}” in this repository. Its default branch is ${defaultBranch}.`,
  );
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
  throw new TidemarkError(
    'ref-not-found',
    `${shortRef(ref)} no longer exists on ${connection.host}. Add another ref, or remove this one.`,
  );
}
