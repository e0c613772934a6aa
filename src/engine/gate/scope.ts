/** The scope that a repo is indexed under, and the clients whose patterns have a part in it. */
import { type ClientPatterns, commonPatterns, DEFAULTS_VERSION, type Scope } from '../../core/inclusion/scope';
import { isRemote } from '../../core/models/choice';
import { compareText } from '../../core/paths';
import type { Preferences } from '../api';
import type { Needs } from '../context';
import type { Store } from '../ports';
import { readPreferences } from '../storage/read';
import type { RepoRecord } from '../storage/records';

const DAY_MS = 24 * 3_600_000;
const CLIENT_KEPT_MS = 7 * DAY_MS;

/** The index leaves out only what every client does. Each client's answers then leave out the rest of its own. */
export function scopeUnder(
  preferences: Preferences,
  { root, settings, clients = [] }: RepoRecord,
  client = commonPatterns(clients.map(({ patterns }) => patterns)),
): Scope {
  const { include, exclude, excludeAbove, excludeByAgent } = settings;
  return {
    root,
    include,
    exclude,
    excludeEverywhere: preferences.exclude,
    ...(excludeAbove?.length && { excludeAbove }),
    ...(excludeByAgent?.length && { excludeByAgent }),
    ...client,
    defaults: DEFAULTS_VERSION,
  };
}

export async function scopeOf(store: Store, repo: RepoRecord): Promise<Scope> {
  return scopeUnder(await readPreferences(store), repo);
}

/** Whether the index was built under other patterns than the present ones. */
export async function awaitsPatterns(store: Store, repo: RepoRecord): Promise<boolean> {
  const { index } = repo;
  if (!index) return false;
  const scope = await scopeOf(store, repo);
  // An index file with uncommitted work names no scope, and a check tells what differs.
  if (index.scope === '') return scope.exclude.length + scope.excludeEverywhere.length > 0;
  return index.scope !== JSON.stringify(scope);
}

/** Records the calling client's patterns, so that the repo's next build or check covers the files that it may see. */
export async function noteClient(
  { repos, patternsIn, client: { environment } }: Needs<'repos' | 'patternsIn' | 'client'>,
  repoId: string,
): Promise<void> {
  if (!environment || !patternsIn) return;
  const repo = await repos.get(repoId);
  const [patterns, now] = [await patternsIn(environment, repo.path), Date.now()];
  if (!clientsWith(repo, patterns, now)) return;
  await repos.edit(repoId, (latest) => {
    latest.clients = clientsWith(latest, patterns, now) ?? latest.clients;
    // An earlier release kept the last client's patterns there.
    Reflect.deleteProperty(latest.settings, 'excludeByEnvironment');
  });
}

/** The repo's clients once one with these patterns has asked. Undefined if the stored list can stay as it is. */
function clientsWith(repo: RepoRecord, patterns: ClientPatterns, now: number): RepoRecord['clients'] {
  const { clients = [], settings } = repo;
  const own = clients.find((client) => JSON.stringify(client.patterns) === JSON.stringify(patterns));
  // What the others want does not fit, and these patterns may be the way out.
  const isTooLarge = [repo.check?.error, repo.updateError, repo.builds[0]?.error].some(
    (error) => error?.code === 'too-large',
  );
  // The repo's provider is sent nothing that any client has excluded, so none is forgotten while it has one.
  const stays = (seenAt: number): boolean => !isTooLarge && (isRemote(settings.model) || now - seenAt < CLIENT_KEPT_MS);
  const others = clients.filter((client) => client !== own && stays(client.seenAt));
  if (own && now - own.seenAt < DAY_MS && others.length === clients.length - 1) return undefined;
  // In a fixed order, so that the scope does not depend on who asked last.
  return [...others, { patterns, seenAt: now }].sort((a, b) =>
    compareText(JSON.stringify(a.patterns), JSON.stringify(b.patterns)),
  );
}
