/** Wraps the service for a team's clients, which can read the listed repos but change nothing. */
import { hasCode, TidemarkError } from '../core/errors';
import { counted, listed } from '../core/wording';
import type { Note, SearchResult } from '../engine/api';
import { assertCallName, type Call, type Calls } from '../service/api';
import { parsed, SEARCH_OPTIONS } from '../service/arguments';
import { CALLS } from '../service/calls';
import { RepoFeed } from '../service/repo-feed';
import { unindexed } from './status';
import type { Team } from './team';

const REPOS_NAMED = 3;
/** The most that one reply has. The lines around a matching line count too. */
const MOST = { hits: 2000, lines: 10_000 };

export function readOnly(team: Team): Call {
  const feed = new RepoFeed();
  const overrides: Partial<Calls> = {
    repoChanges: async (cursor) => feed.changes(await team.repos(), String(cursor)),
    repos: () => team.repos(),
    search: (query, options) => search(team, query ?? '', options),
    secrets: async () => [],
    // Pages make these calls automatically. They do nothing here, since the server schedules its own checks.
    start: async () => {},
    checkSoon: async () => {},
  };
  return async (name, args) => {
    assertCallName(name);
    const replacement = overrides[name];
    if (!replacement && !CALLS[name].onlyReads)
      throw new TidemarkError(
        'read-only',
        'A team’s server only reads, and only the repos and refs that its settings list.',
      );
    try {
      return await (replacement ? Reflect.apply(replacement, undefined, args) : team.service.call(name, args));
    } catch (error) {
      if (hasCode(error, 'storage-damaged')) team.noteDamage();
      throw error;
    }
  };
}

async function searchCapped(team: Team, query: string, given: Parameters<Calls['search']>[1]): Promise<SearchResult> {
  const options = parsed(SEARCH_OPTIONS, given);
  const { limit, lineLimit = limit, offset, context } = options;
  const capped = {
    limit: Math.min(limit, MOST.hits),
    lineLimit: Math.min(Math.floor(lineLimit), Math.floor(MOST.lines / (1 + 2 * context))),
  };
  const result = await team.service.search(query, { ...options, ...capped });
  const [asked, allowed] = result.total ? [Math.floor(lineLimit), capped.lineLimit] : [limit, capped.limit];
  if (!result.hasMore || asked === allowed) return result;
  const message = `A team’s server gives at most ${counted(allowed, 'hit')}${context > 0 && result.total ? ' with this much context' : ''} in one reply. The offset ${offset + allowed} gives the next.`;
  return { ...result, notes: [...result.notes, { kind: 'capped', message }] };
}

/** Adds notes about listed repos whose first build has not begun, since the engine does not know of them. */
async function search(team: Team, query: string, options: Parameters<Calls['search']>[1]): Promise<SearchResult> {
  const result = await searchCapped(team, query, options);
  if (result.leftOut.damagedRepos.length > 0) team.noteDamage();
  const isScoped = options?.repoId ?? options?.repoIds ?? (/(^|[\s(])repo:/.test(query) && result.hits.length > 0);
  if (isScoped) return result;
  const waiting = unindexed(team).map(({ name }) => name);
  const which = waiting.length > REPOS_NAMED ? counted(waiting.length, 'listed repo') : listed(waiting);
  const messages = [
    ...(waiting.length > 0
      ? [
          `${which} ${waiting.length > 1 ? 'are' : 'is'} not indexed, and so not searched. The server’s status page says why.`,
        ]
      : []),
    ...[...team.roster.problems.keys()].map(
      (org) => `The repos of ${org} could not be listed, so some can be missing.`,
    ),
  ];
  const notes = messages.map((message): Note => ({ kind: 'index', message }));
  return { ...result, notes: [...result.notes, ...notes] };
}
