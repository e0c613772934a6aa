import { contentId } from '../../core/hash';
import { joinPath, tidyPath } from '../../core/paths';
import { parseRemoteAddress, shortRef } from '../../core/source/remote-address';
import { loginsFor, withFirstAccepted } from '../../core/source/token';
import type { AddRemoteOptions, ReplaceOptions, RepoSettings } from '../api';
import type { Needs } from '../context';
import type { LocalInput } from '../ports';
import type { RepoRecord } from '../storage/records';

export interface LocalOptions extends ReplaceOptions {
  /** The id of the repo that is to get the files. */
  into?: string;
  /** What a new repo starts with. */
  settings?: Partial<RepoSettings>;
}

export const shortId = (identity: string): string => contentId(identity).slice(0, 12);
export const remoteRepoId = (identity: string, fullRef: string, root: string): string =>
  shortId(JSON.stringify([identity, fullRef, root]));

/** Ids come from what is indexed, so adding the same thing twice, even from two tabs, gives one repo. */
export async function storeRemote(
  context: Needs<'repos' | 'sources' | 'secrets'>,
  options: AddRemoteOptions,
  settings: Partial<RepoSettings> = {},
): Promise<RepoRecord> {
  const repo = await findRemote(context, options);
  // What is excluded from one branch, such as a folder of secrets, is not wanted from another.
  const sibling = (await context.repos.all()).find(
    ({ sourceId, root }) => sourceId === repo.sourceId && root === repo.root,
  );
  return context.repos.add({
    ...repo,
    settings: { ...repo.settings, ...inheritedFrom((sibling ?? repo).settings), ...settings },
  });
}

/** What another ref of the same source starts with. */
function inheritedFrom({ include, exclude, excludeByAgent }: RepoSettings): Partial<RepoSettings> {
  return { include, exclude, ...(excludeByAgent && { excludeByAgent }) };
}

/** Resolves a URL to a new repo record, without storing it. A token is kept only if it works. */
export async function findRemote(
  { sources, repos, secrets }: Needs<'repos' | 'sources' | 'secrets'>,
  { url, ref, root: typedRoot, name, token, rememberToken }: AddRemoteOptions,
): Promise<RepoRecord> {
  const address = parseRemoteAddress(url);
  const sourceId = shortId(address.identity);
  const [given, held] = [token?.trim() || address.token, await secrets.get(sourceId)];
  // A user name matters only with a token, so the costly look through all repos is skipped without one.
  const knownUser = ((given ?? held) ? await repos.all() : [])
    .map(({ source, ...repo }) => repo.sourceId === sourceId && source.kind === 'remote' && source.user)
    .find(Boolean);
  const { spec, folder, login } = await withFirstAccepted(
    loginsFor(address.user ?? (knownUser || undefined), given ?? held),
    async (login) => ({
      ...(await sources.findRemoteRef(address, ref?.trim() || undefined, login, sourceId)),
      login,
    }),
  );
  if (login.token && (given || rememberToken || login.token !== held))
    await secrets.set(sourceId, login.token, rememberToken);
  // A root of `/` selects the whole tree, even if the URL is that of a folder's page.
  const root = typedRoot?.trim() ? tidyPath(typedRoot) : folder;
  return newRepo({
    id: remoteRepoId(address.identity, spec.ref, root),
    name: name?.trim() || (root ? joinPath(address.name, root) : address.name),
    sourceId,
    source: spec,
    ref: shortRef(spec.ref),
    root,
  });
}

/** Gives the repo that is already there for a source that is known, or that `into` names. */
export function storeLocal(
  { sources, repos, locks }: Needs<'repos' | 'locks' | 'sources'>,
  input: LocalInput,
  { into, settings, ...options }: LocalOptions,
): Promise<RepoRecord> {
  return locks.hold('tidemark/add-local', 'exclusive', async () => {
    const adopted = await sources.adopt(input, await repos.all(), {
      ...options,
      into: into ? await repos.get(into) : undefined,
    });
    const fresh = newRepo({ ...adopted, ref: null, root: '' });
    const repo = await repos.add({ ...fresh, settings: { ...fresh.settings, ...settings } });
    const { name } = adopted;
    return repo.name === name ? repo : repos.edit(repo.id, (repo) => Object.assign(repo, { name }));
  });
}

/** `ref` is a full name or a commit id. */
export function storeRevision(
  { repos }: Needs<'repos'>,
  { sourceId, name, settings }: RepoRecord,
  ref: string,
): Promise<RepoRecord> {
  const repo = newRepo({
    id: remoteRepoId(sourceId, ref, ''),
    name,
    sourceId,
    source: { kind: 'revision', ref },
    ref: shortRef(ref),
    root: '',
  });
  return repos.add({ ...repo, settings: { ...repo.settings, ...inheritedFrom(settings) } });
}

export function storeSample({ repos }: Needs<'repos'>): Promise<RepoRecord> {
  return repos.add(
    newRepo({
      id: 'sample',
      sourceId: 'sample',
      name: 'tidemark (sample)',
      source: { kind: 'sample' },
      ref: null,
      root: '',
    }),
  );
}

export function newRepo(
  facts: Pick<RepoRecord, 'id' | 'name' | 'sourceId' | 'source' | 'ref' | 'root' | 'path'>,
): RepoRecord {
  const settings: RepoSettings = {
    autoUpdate: facts.source.kind === 'folder' ? 'always' : 'off',
    checkEveryMinutes: 5,
    include: [],
    exclude: [],
    model: { provider: 'built-in' },
  };
  return { ...facts, addedAt: Date.now(), settings, index: null, draft: null, builds: [], check: null };
}
