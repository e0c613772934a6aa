/** The part of a search that needs history: `type:commit`, `type:diff`, and the files that `changed:` stands for. */
import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import type { RepoPath } from '../../core/paths';
import { conditionsIn } from '../../core/query/expression';
import { parseQuery, type Query, soughtPatterns } from '../../core/query/query';
import { diffSnapshots } from '../../core/snapshot/snapshot';
import type { Note, SearchParams, SearchResult } from '../api';
import type { Context as EngineContext } from '../context';
import { type ChangedPaths, emptyStats, type PathsByRepo } from '../search/context';
import { type Chosen, reposToSearch } from '../search/scope';
import { askEachHistory } from './ask-history';
import { type FoundCommits, MessageCache, searchMessages } from './commit-search';
import { pathsChangedIn } from './compare';
import { searchDiffs } from './diff-search';

/**
 * Takes the best of the repos' next commits each time. Sorting them all would make the order depend on the page, since
 * dates need not follow a repo's history.
 */
function merged(byRepo: FoundCommits['hits'][]): FoundCommits['hits'] {
  const all: FoundCommits['hits'] = [];
  for (let left = byRepo; ; ) {
    left = left.filter(({ length }) => length > 0).sort(([a], [b]) => b.score - a.score || b.time - a.time);
    if (left.length === 0) return all;
    all.push(...left[0].splice(0, 1));
  }
}

/** These caches outlive a search, and hold no file's text. */
export const newSearchCaches = () => ({
  messages: new MessageCache(),
  /** Without this cache, every keystroke in a query with `changed:` would ask the host for its refs. */
  changed: new LRUCache<string, Promise<RepoPath[]>>({ max: 8, ttl: 5000 }),
});

export type SearchCaches = ReturnType<typeof newSearchCaches>;

type Context = EngineContext & { historyCaches: SearchCaches };

/** Answers a query with `type:commit` or `type:diff`. */
export async function searchCommits(
  context: Context,
  typed: string,
  { offset, ...given }: SearchParams,
): Promise<SearchResult> {
  const params = { ...given, limit: offset + given.limit };
  const query = parseQuery(typed, 'query');
  const find = query.type === 'diff' ? searchDiffs : searchMessages;
  const { answers, notes: skipped } = await askEachHistory(context, query, params, async (opened, repos) =>
    find(context, opened, await context.historyCaches.messages.of(opened), { ...params, query, repos }),
  );
  const found = [...answers.values()];
  const hits = merged(found.map(({ hits }) => hits));
  const all = [
    ...query.notices.map((message): Note => ({ kind: 'query', message })),
    ...skipped,
    ...found.flatMap(({ notes }) => notes),
  ];
  const notes = [...new Map(all.map((note) => [note.message, note])).values()];
  return {
    readAs: 'query',
    hits: [],
    commits: hits.slice(offset, params.limit),
    notes,
    leftOut: { count: 0, files: [], notUtf8: 0, damagedRepos: [], unsearched: 0 },
    terms: [...new Set(found.flatMap(({ terms }) => terms))],
    patterns: soughtPatterns(query),
    hasMore: hits.length > params.limit,
    hasWeak: found.some(({ hasWeak }) => hasWeak),
    facets: { repos: [], languages: [], folders: [] },
    stats: emptyStats(),
  };
}

/** Finds the files that each `changed:` filter of a query stands for. */
export async function changedPaths(context: Context, typed: string, chosen: SearchParams): Promise<ChangedPaths> {
  const query = parseQuery(typed, chosen.readAs);
  const found: ChangedPaths = new Map();
  for (const condition of conditionsIn(query.expression))
    if (condition.name === 'changed')
      found.set(condition.value, await changedBy(context, condition.value, query, chosen));
  return found;
}

async function changedBy(context: Context, value: string, query: Query, chosen: Chosen): Promise<PathsByRepo> {
  const { repos, snapshots } = context;
  const all = await repos.all();
  const other = all.find(({ id }) => id === value);
  if (value !== 'previous' && !other) {
    const [base, dots, head] = value.split(/(\.\.\.?)/);
    const sides = { against: `ref:${base}`, head: head || undefined, direct: dots === '..' };
    return askEachHistory(context, query, chosen, (opened) =>
      shared(
        context.historyCaches.changed,
        JSON.stringify([opened.repo.id, opened.repo.index?.builtAt, opened.repo.gates, value]),
        () => pathsChangedIn(context, opened, sides),
      ),
    );
  }
  const answers = new Map<string, RepoPath[]>();
  for (const { id, index, previous } of reposToSearch(all, query, chosen)) {
    const earlier = other ? other.index : previous;
    answers.set(id, []);
    if (!index || !earlier) continue;
    const [before, after] = await Promise.all([earlier, index].map((version) => snapshots.get(version)));
    answers.set(id, Object.values(diffSnapshots(before, after).files).flat());
  }
  return { answers, notes: [] };
}
