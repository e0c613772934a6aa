/** The calls that add, list and remove repos. */
import type { AddRemoteOptions, FileEntry, ReplaceOptions, Repo, RepoSettings } from '../api';
import { isBuilding } from '../build/record';
import { noteClient } from '../gate/scope';
import { readView } from '../gate/views';
import { askHistory } from '../history/ask-history';
import { resolveRevision } from '../history/revisions';
import type { LocalInput } from '../ports';
import { findRemote, type LocalOptions, storeLocal, storeRemote, storeRevision, storeSample } from '../repos/add';
import { describeFiles } from '../repos/describe';
import { removeRepo } from '../repos/remove';
import { storeIndexFile } from '../sharing/import';
import { collectGarbage } from '../storage/collect';
import type { FolderLocation, RepoRecord } from '../storage/records';
import { type CallContext, repoOf } from './context';

export async function addRemote(
  context: CallContext,
  options: AddRemoteOptions,
  settings?: Partial<RepoSettings>,
): Promise<Repo> {
  const repo = await startIndexing(context, await storeRemote(context, options, settings));
  // Remove the empty repo that an earlier try with a mistyped folder has left.
  for (const { id, sourceId, ref, index, builds } of await context.repos.all()) {
    const isDead = !index && builds[0]?.error?.code === 'root-not-found';
    if (isDead && id !== repo.id && sourceId === repo.sourceId && ref === repo.ref) await remove(context, id);
  }
  return repo;
}

/**
 * This is how the command and a team's server follow a default branch. The repo that had the address keeps it until the
 * new one has an index, so that it answers meanwhile. It is for the caller to drop that repo.
 */
export async function addByAddress(
  context: CallContext,
  options: AddRemoteOptions,
  address: string,
  settings?: Partial<RepoSettings>,
): Promise<Repo> {
  const { repos, upkeep } = context;
  const added = await addRemote(context, options, settings);
  const setAddresses = (id: string, change: (addresses: string[]) => string[]): Promise<unknown> =>
    repos.edit(id, ({ settings }) => Object.assign(settings, { addresses: change(settings.addresses ?? []) }));
  if (!added.settings.addresses?.includes(address))
    await setAddresses(added.id, (addresses) => [...new Set([...addresses, address])]);
  for (const { id, settings } of await repos.all()) {
    if (id === added.id || !settings.addresses?.includes(address)) continue;
    await upkeep.idle(added.id);
    if ((await repos.get(added.id)).index)
      await setAddresses(id, (addresses) => addresses.filter((other) => other !== address));
  }
  return repoOf(context, await repos.get(added.id));
}

/** Resolves a URL to its ref without adding a repo. A URL without a ref means the default branch. */
export async function refMeantBy(context: CallContext, options: AddRemoteOptions): Promise<string | null> {
  return (await findRemote(context, options)).ref;
}

/** Indexes another branch, tag or commit of a repo's source, beside it. */
export async function addRef(context: CallContext, repoId: string, typed: string): Promise<Repo> {
  const repo = await context.repos.get(repoId);
  const { source, root, name } = repo;
  const inFull = (): Promise<string> =>
    askHistory(context, repoId, undefined, async ({ history }) => {
      const { ref, commit } = await resolveRevision(history, typed);
      return ref === 'HEAD' ? commit : ref;
    });
  if (source.kind !== 'remote') return startIndexing(context, await storeRevision(context, repo, await inFull()));
  return addRemote(context, { url: source.url, root, name, ref: /[~^]/.test(typed) ? await inFull() : typed });
}

export async function addSample(context: CallContext): Promise<Repo> {
  return startIndexing(context, await storeSample(context));
}

/** Starts the first build of a new repo. One that was there already is checked again if it was in trouble. */
async function startIndexing(context: CallContext, repo: RepoRecord): Promise<Repo> {
  const { upkeep, repos } = context;
  await noteClient(context, repo.id);
  if (!repo.index && !isBuilding(repo)) await upkeep.builds.request(repo.id).started;
  else if (repo.check?.error || repo.updateError || repo.awaitsConsent) await upkeep.check(repo.id);
  return repoOf(context, await repos.get(repo.id));
}

/** Adds a folder, an upload or an archive. Giving a later state of one, or giving `into`, updates the repo that is there. */
export async function addLocal(context: CallContext, input: LocalInput, options: LocalOptions): Promise<Repo> {
  const { upkeep, repos } = context;
  const repo = await storeLocal(context, input, options);
  await noteClient(context, repo.id);
  upkeep.watchers.restart(repo);
  // A folder that is only reconnected keeps to its setting for updates.
  if (repo.index && input.kind === 'folder') await upkeep.check(repo.id);
  else await upkeep.builds.request(repo.id).started;
  return repoOf(context, await repos.get(repo.id));
}

export async function importIndex(
  context: CallContext,
  file: Blob,
  options: ReplaceOptions & { into?: string },
): Promise<Repo> {
  const repo = await storeIndexFile(context, file, options);
  context.upkeep.afterImport(repo);
  return repoOf(context, repo);
}

export async function repos(context: CallContext): Promise<Repo[]> {
  return (await context.repos.all()).map((repo) => repoOf(context, repo));
}

export function files(context: CallContext, repoId: string): Promise<FileEntry[]> {
  return context.repos.retryIfIndexMoves(repoId, async () => describeFiles(context, await readView(context, repoId)));
}

/** The page needs this to ask the user to grant access again. */
export async function folderLocation(
  { repos, store }: CallContext,
  repoId: string,
): Promise<FolderLocation | undefined> {
  const { sourceId, source } = await repos.get(repoId);
  return source.kind === 'folder' || source.kind === 'revision'
    ? ((await store.get('locations', sourceId)) as FolderLocation)
    : undefined;
}

export async function remove(context: CallContext, repoId: string): Promise<void> {
  const { background, watchers } = context.upkeep;
  background.stopChosenModel(repoId);
  // A merge holds the lock that collection needs.
  await background.compactionIdle();
  await removeRepo(context, repoId);
  watchers.stop(repoId);
  await collectGarbage(context);
}
