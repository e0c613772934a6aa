/** The calls that need both the engine and the searcher, or the model that their client has brought. */
import { retryIfStorageDamaged } from '../core/errors';
import { isRemote, type ModelChoice } from '../core/models/choice';
import type { AddRemoteOptions, Changes, CompareOptions, Repo, RepoChanges, RepoSettings, Review } from '../engine/api';
import type { LocalInput } from '../engine/ports';
import type { LocalOptions } from '../engine/repos/add';
import type { ServiceContext } from './context';

export { contextFor } from './context-pack';
export { search } from './search';

export function changes(
  { engine, searcher }: ServiceContext,
  repoId: string,
  options: CompareOptions,
): Promise<Changes> {
  // The docs that were stored for the baseline can be collected before they are read.
  return retryIfStorageDamaged(async () =>
    searcher('changesAgainst', repoId, await engine('storeBaseline', repoId, options), { signal: options.signal }),
  );
}

/** Compares with the merge base of `branch`. Without one, a folder is compared with HEAD, and a URL with its previous index. */
export async function review(
  context: ServiceContext,
  repoId: string,
  { branch = 'HEAD', signal }: { branch?: string; signal?: AbortSignal },
): Promise<Review> {
  const repo = (await context.engine('repos')).find(({ id }) => id === repoId);
  const against = branch !== 'HEAD' ? `ref:${branch}` : repo?.source.kind === 'folder' ? 'HEAD' : 'previous';
  const comparison = await context.engine('compare', repoId, { against, signal });
  const found = await changes(context, repoId, { against, signal });
  const notices = new Set([...comparison.notices, ...found.notices]);
  if (branch === 'HEAD' && comparison.files.length === 0 && repo?.usualBase.startsWith('ref:'))
    notices.add(`For this branch’s commits, compare it against ${repo.defaultBranch}.`);
  return { ...found, comparison, notices: [...notices] };
}

export async function addRemote({ engine, model }: ServiceContext, options: AddRemoteOptions): Promise<Repo> {
  return model.describe(await engine('addRemote', options));
}

export async function addByAddress(
  { engine, model }: ServiceContext,
  options: AddRemoteOptions,
  address: string,
  settings?: Partial<RepoSettings>,
): Promise<Repo> {
  return model.describe(await engine('addByAddress', options, address, settings));
}

export async function addLocal(
  { engine, model }: ServiceContext,
  input: LocalInput,
  options: LocalOptions,
): Promise<Repo> {
  return model.describe(await engine('addLocal', input, options));
}

export async function repos({ engine, model }: ServiceContext): Promise<Repo[]> {
  return (await engine('repos')).map(model.describe);
}

export async function repoChanges(context: ServiceContext, cursor: string | undefined): Promise<RepoChanges> {
  return context.feed.changes(await repos(context), cursor);
}

export function settled(
  { model }: ServiceContext,
  repoId: string,
  options: { fully?: boolean; defersTextStage?: boolean },
): Promise<Repo> {
  return model.settled(repoId, options);
}

/**
 * As `catchUp`, but during a large build it resolves with the repo as soon as questions get answers about the source as
 * it is now. They then wait for what they need, until `patienceMs` from now. Null means that no build is running any more.
 */
export async function searchable(
  { engine, model, client }: ServiceContext,
  repoId: string,
  { isNew = false, patienceMs = Number.POSITIVE_INFINITY }: { isNew?: boolean; patienceMs?: number },
): Promise<Repo | null> {
  client.waitsUntil = Date.now() + patienceMs;
  const repo = await engine('untilSearchable', repoId, { isNew });
  return repo && model.describe(repo);
}

export async function configure(
  { engine, searcher, model }: ServiceContext,
  repoId: string,
  settings: Partial<RepoSettings>,
): Promise<Repo> {
  const provider = settings.model && isRemote(settings.model) ? settings.model : undefined;
  // The searcher must load the stored key before it is deleted.
  if (provider?.rememberKey === false) await searcher('holdKey', provider);
  const repo = await engine('configure', repoId, settings);
  if (provider?.key !== undefined) await searcher('holdKey', provider, provider.key);
  return model.describe(repo);
}

/** For this client alone, uses a model in place of each repo's own, and withholds what `exclude` matches. */
export async function bringModel(
  { client, model }: ServiceContext,
  choice: ModelChoice,
  exclude?: string[],
): Promise<void> {
  client.exclude = exclude;
  model.use(choice);
}
