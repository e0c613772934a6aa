/** The calls that wait for a running build to get far enough. */
import { sleep } from '../../core/async';
import type { Repo } from '../api';
import { isBuilding } from '../build/record';
import { freshnessOfListing } from '../freshness/describe';
import { noteClient } from '../gate/scope';
import { askBuild, watchRepo } from '../stages/wait';
import type { Want } from '../stages/want';
import type { RepoRecord } from '../storage/records';
import { type CallContext, repoOf } from './context';

/** Resolves when the build has met the wants or has ended, or when the time is over. It takes over a dead tab's build. */
export function meetWants(
  context: CallContext,
  repoId: string,
  wants: Want[],
  options: { signal?: AbortSignal; waitMs: number },
): Promise<void> {
  return firstOf(options.signal, (signal) => [
    askBuild(context, repoId, wants, { signal, isOver: ({ draft }) => !draft?.running }),
    context.upkeep.builds.idle(repoId),
    ...(Number.isFinite(options.waitMs) ? [sleep(options.waitMs, signal)] : []),
  ]);
}

/** `isNew` says that the repo's first build began after the request, so that its listing needs no second look. */
export async function untilSearchable(
  context: CallContext,
  repoId: string,
  { isNew }: { isNew: boolean },
): Promise<Repo | null> {
  const { upkeep, repos } = context;
  await noteClient(context, repoId);
  const before = await repos.get(repoId);
  const listed = async (signal: AbortSignal): Promise<RepoRecord> => {
    let repo = before;
    await watchRepo(context, repoId, signal, (now) => {
      repo = now;
      return Boolean(now.draft?.running?.isLarge);
    });
    // A build that was under way may have listed the source before the last edit.
    if (isNew || !isBuilding(before) || before.builds[0].startedAt !== repo.builds[0].startedAt) return repo;
    await askBuild(context, repoId, [{ kind: 'listing', id: crypto.randomUUID() }], { signal });
    return repos.get(repoId);
  };
  const caughtUp = (signal: AbortSignal): Promise<void> =>
    isNew ? upkeep.idle(repoId) : upkeep.catchUp(repoId, signal);
  const repo = await firstOf(undefined, (signal) => [listed(signal), caughtUp(signal).then(() => null)]);
  if (!repo) return null;
  // If its host is out of reach, a build takes the last commit that was fetched, which may not be the newest.
  const isUnconfirmed = repo.source.kind === 'remote' && repo.check?.error;
  return { ...(await repoOf(context, repo)), ...(!isUnconfirmed && { freshness: freshnessOfListing(repo) }) };
}

/** The signal tells the others to stop. */
async function firstOf<T>(outer: AbortSignal | undefined, start: (signal: AbortSignal) => Promise<T>[]): Promise<T> {
  const over = new AbortController();
  return Promise.race(start(AbortSignal.any([over.signal, ...(outer ? [outer] : [])]))).finally(() => over.abort());
}
