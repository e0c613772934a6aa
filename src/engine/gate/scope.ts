/** Works out a repo's scope from its settings, the preferences and its clients' patterns. */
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

/** The index leaves out only what every client excludes. A client's other patterns are applied to its answers. */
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
  // An index that was exported with uncommitted work has no scope, so any exclude pattern counts as new.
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
    // An earlier release kept the last client's patterns in this setting.
    Reflect.deleteProperty(latest.settings, 'excludeByEnvironment');
  });
}

/** Returns the repo's clients with this one added or refreshed, or undefined if the stored list is good as it is. */
function clientsWith(repo: RepoRecord, patterns: ClientPatterns, now: number): RepoRecord['clients'] {
  const { clients = [], settings } = repo;
  const own = clients.find((client) => JSON.stringify(client.patterns) === JSON.stringify(patterns));
  // If the repo is too large, the other clients are dropped, since this client's patterns alone may make it fit.
  const isTooLarge = [repo.check?.error, repo.updateError, repo.builds[0]?.error].some(
    (error) => error?.code === 'too-large',
  );
  // A remote model must be sent nothing that any client has excluded, so clients do not expire while one is chosen.
  const stays = (seenAt: number): boolean => !isTooLarge && (isRemote(settings.model) || now - seenAt < CLIENT_KEPT_MS);
  const others = clients.filter((client) => client !== own && stays(client.seenAt));
  if (own && now - own.seenAt < DAY_MS && others.length === clients.length - 1) return undefined;
  // The list is sorted, so that the scope does not depend on who asked last.
  return [...others, { patterns, seenAt: now }].sort((a, b) =>
    compareText(JSON.stringify(a.patterns), JSON.stringify(b.patterns)),
  );
}
