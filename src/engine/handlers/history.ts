/** The calls about a repo's commits and refs. */
import { parseRemoteAddress, refOf } from '../../core/source/remote-address';
import type {
  Abortable,
  AddRemoteOptions,
  BlameRange,
  Followed,
  FollowOptions,
  Log,
  Ref,
  RevisionOptions,
} from '../api';
import { askHistory } from '../history/ask-history';
import { followPlace } from '../history/follow';
import { blameFile, type LogArguments, log, readTextAt } from '../history/log';
import { tipOf } from '../history/revisions';
import type { CallContext } from './context';

export function history(context: CallContext, repoId: string, options: LogArguments & Abortable): Promise<Log> {
  return askHistory(context, repoId, options.signal, (opened) => log(context, opened, options));
}

export function blame(
  context: CallContext,
  repoId: string,
  path: string,
  { at, signal }: RevisionOptions,
): Promise<BlameRange[]> {
  return askHistory(context, repoId, signal, (opened) => blameFile(context, opened, path, at));
}

export function textAt(
  context: CallContext,
  repoId: string,
  path: string,
  at: string,
  { signal }: Abortable,
): Promise<string> {
  return askHistory(context, repoId, signal, (opened) => readTextAt(opened, path, at));
}

export function follow(context: CallContext, repoId: string, path: string, options: FollowOptions): Promise<Followed> {
  return askHistory(context, repoId, options.signal, (opened) => followPlace(opened, path, options));
}

export async function refs(context: CallContext, repoId: string, { signal }: Abortable): Promise<Ref[]> {
  return sortedRefs(await askHistory(context, repoId, signal, ({ history }) => history.refNames()));
}

/** Lists the refs of an address that need not have been added. */
export async function refsAt({ sources }: CallContext, { url, token }: AddRemoteOptions): Promise<Ref[]> {
  const address = parseRemoteAddress(url);
  return sortedRefs(await sources.remoteRefs(address, { user: address.user, token: token || address.token }));
}

/** False if a call about history would have to download first. */
export async function holdsHistory({ sources, repos }: CallContext, repoId: string): Promise<boolean> {
  return sources.holdsHistory(await repos.get(repoId));
}

/** Downloads what was too large to download unasked. */
export async function deepenHistory(
  context: CallContext,
  repoId: string,
  { at, signal }: RevisionOptions,
): Promise<void> {
  context.largeDownloadsAllowed.add((await context.repos.get(repoId)).sourceId);
  await askHistory(context, repoId, signal, async (opened) =>
    opened.history.log(await tipOf(opened, at), Number.POSITIVE_INFINITY),
  );
}

export async function cancelHistory({ bus }: CallContext, repoId: string): Promise<void> {
  bus.send({ type: 'cancel-history', repoId });
}

/** Sorts branches by name, then tags with the highest version first. */
function sortedRefs(fullNames: readonly string[]): Ref[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  // The suffix sorts v1.0 above v1.0-rc1.
  const version = ({ name }: Ref): string => `${name}-zzz`;
  return fullNames
    .flatMap((name) => refOf(name) ?? [])
    .sort(
      (a, b) =>
        compare(a.kind, b.kind) || (a.kind === 'tag' ? compare(version(b), version(a)) : compare(a.name, b.name)),
    );
}
