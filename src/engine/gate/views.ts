/**
 * Whatever reads stored files takes its repo from here. A view is the repo's record with gates on its versions, which
 * `Snapshots` applies. So new patterns hold at once, in the previous index too, and a client's own hold for it alone.
 */
import type { ClientPatterns } from '../../core/inclusion/scope';
import type { Preferences } from '../api';
import type { Needs } from '../context';
import type { Client, ClientPorts } from '../ports';
import { readPreferences } from '../storage/read';
import type { GateSpec, IndexVersion, RepoRecord } from '../storage/records';
import { scopeUnder } from './scope';

export interface RepoView extends RepoRecord {
  /** These gates apply to every version of the repo's files, stored or not. */
  gates: GateSpec[];
}

export interface ViewInputs {
  preferences: Preferences;
  /** The patterns of all these clients apply. If there are none, those that the repo's clients share apply. */
  clients: readonly ClientPatterns[];
  /** For a ref of a folder, the folder's own repo. */
  folder: RepoRecord | undefined;
}

export function viewOf(repo: RepoRecord, { preferences, clients, folder }: ViewInputs): RepoView {
  const { index, draft, previous } = repo;
  const gatesOf = (own: IndexVersion | null): GateSpec[] =>
    [repo, ...(folder ? [folder] : [])].flatMap((one) =>
      (clients.length > 0 ? clients : [undefined]).map((client) => ({
        scope: scopeUnder(preferences, one, client),
        rulesOf: (one === repo ? own : (one.index ?? one.draft))?.snapshot,
      })),
    );
  const gates = gatesOf(index ?? draft);
  const isApplied = ({ scope }: { scope?: string }): boolean =>
    !folder && gates.every((gate) => JSON.stringify(gate.scope) === scope);
  return {
    ...repo,
    gates,
    index: index && !isApplied(index) ? { ...index, gates } : index,
    draft: draft && !isApplied(draft) ? { ...draft, gates: gatesOf(draft) } : draft,
    previous: previous && { ...previous, gates },
  };
}

/** For a ref of a folder, returns the id of the folder's own repo. */
export const folderIdOf = ({ source, sourceId }: RepoRecord): string | undefined =>
  source.kind === 'revision' ? sourceId : undefined;

/** Returns the patterns of a client's environment and its own. `path` is where the repo's folder is on disk. */
export async function patternsOf(
  { patternsIn }: ClientPorts,
  { environment, exclude = [] }: Client,
  path: string | undefined,
): Promise<ClientPatterns[]> {
  const own = environment && (await patternsIn?.(environment, path));
  return [own ?? [], exclude.length > 0 ? { excludeByEnvironment: exclude } : []].flat();
}

type Context = Needs<'store' | 'repos'>;

export function readView(context: Context & Needs<'patternsIn' | 'client'>, repoId: string): Promise<RepoView> {
  return viewWith(context, repoId, (_, path) => patternsOf(context, context.client, path));
}

/** Reads the view for the repo's chosen model, which serves all clients and must get nothing that any excludes. */
export function readSharedView(context: Context, repoId: string): Promise<RepoView> {
  return viewWith(context, repoId, async ({ clients = [] }) => clients.map(({ patterns }) => patterns));
}

async function viewWith(
  { store, repos }: Context,
  repoId: string,
  clientsOf: (repo: RepoRecord, path: string | undefined) => Promise<ClientPatterns[]>,
): Promise<RepoView> {
  const repo = await repos.get(repoId);
  const folderId = folderIdOf(repo);
  const folder = folderId === undefined ? undefined : await store.get('repos', folderId);
  const clients = await clientsOf(repo, (folder ?? repo).path);
  return viewOf(repo, { preferences: await readPreferences(store), clients, folder });
}

/** Returns a key that changes whenever the view's gates may withhold different paths. */
export async function policyOf({ snapshots }: Needs<'snapshots'>, { gates }: RepoView): Promise<string> {
  const parts = gates.map(async ({ scope, rulesOf }) => [scope, (await snapshots.rulesOf(rulesOf))?.folders]);
  return JSON.stringify(await Promise.all(parts));
}
