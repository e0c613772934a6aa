/** What a search needs from the repos whose builds are running, and what it then says about them. */
import { conditionsIn, type Expression } from '../../core/query/expression';
import { mentionOfConditions, mentionOfName, mentionTest } from '../../core/query/mention';
import type { Query } from '../../core/query/query';
import { lastName, readWords } from '../../core/query/words';
import type { Note, SearchResult } from '../api';
import type { Bus, Client } from '../ports';
import { hasMet, isDrafted, type Lacks, withDraft } from '../stages/lacks';
import { type MentionWant, NAME_BYTES, type Want } from '../stages/want';
import type { RepoRecord } from '../storage/records';
import { isRanked } from './search';

/** The files that have a phrase are read in steps of these sizes, until they give more lines than a search counts. */
const STEPS_IN_BYTES = [16e6, 64e6, 256e6];
const RANKING: Want = { kind: 'ranking' };

/** The one name that a ranked query consists of. */
function nameOf(query: Query): string | undefined {
  return isRanked(query) && !query.like && !query.paste ? readWords(query.text).identifier : undefined;
}

function nameWant(name: string, within?: Expression): MentionWant {
  return { kind: 'mention', stage: 'syntax', mention: mentionOfName(name), within };
}

/** A page goes on ranking an old index, which says that it is stale, until the build can rank the new files. */
export function versionToSearch(repo: RepoRecord, query: Query, client: Client): RepoRecord {
  const drafted = withDraft(repo);
  // History compares with the index.
  if (conditionsIn(query.expression).some(({ name }) => name === 'changed')) return repo;
  const mustRank = isRanked(query) && client.waitsUntil === undefined && !hasMet(drafted, RANKING);
  return mustRank ? repo : drafted;
}

/** A page does not wait for the text stage, but a build that has deferred it must hear of the search. */
export function announceSearch(bus: Bus, { draft }: RepoRecord): void {
  if (draft?.running?.done === 'listing')
    bus.send({ type: 'wanted', id: crypto.randomUUID(), listing: draft.running.listing, wants: [RANKING] });
}

/** Notes what the search must not start without. A page does not wait for a ranking, since it searches again. */
export function wantBeforeSearch(lacks: Lacks, repo: RepoRecord, query: Query, client: Client): void {
  if (!isDrafted(repo)) return;
  const { expression: within } = query;
  // Whether any file defines the exact name decides what `symbol:` matches, so no path is ruled out.
  for (const condition of conditionsIn(within))
    if (condition.name === 'symbol') lacks.want(repo, nameWant(lastName(condition.value)));
  const name = nameOf(query);
  if (!isRanked(query)) wantNextStep(lacks, repo, query, STEPS_IN_BYTES.slice(0, 1));
  else if (name) lacks.want(repo, { ...nameWant(name, within), mostBytes: NAME_BYTES });
  else if (client.waitsUntil !== undefined) lacks.want(repo, RANKING);
}

/** Notes what the result shows to be lacking. */
export function wantAfterSearch(
  lacks: Lacks,
  repo: RepoRecord,
  query: Query,
  client: Client,
  result: SearchResult,
): void {
  if (!isDrafted(repo)) return;
  if (isRanked(query)) {
    if (client.waitsUntil !== undefined && !canRank(repo, query, result)) lacks.want(repo, RANKING);
  } else if (!(result.total?.isCapped && result.hasMore))
    wantNextStep(lacks, repo, query, [...STEPS_IN_BYTES, undefined]);
}

function wantNextStep(lacks: Lacks, repo: RepoRecord, { expression }: Query, steps: (number | undefined)[]): void {
  const all: MentionWant = {
    kind: 'mention',
    stage: 'text',
    mention: mentionOfConditions(expression),
    within: expression,
  };
  if (hasMet(repo, all)) return;
  const next = steps.map((mostBytes) => (mostBytes ? { ...all, mostBytes } : all)).find((want) => !hasMet(repo, want));
  if (next) lacks.want(repo, next);
}

/** A name can be ranked before the text stage ends, if all the files that have it are parsed. */
function canRank(repo: RepoRecord, query: Query, { hits }: SearchResult): boolean {
  const name = nameOf(query);
  if (hasMet(repo, RANKING)) return true;
  if (!name || !hasMet(repo, nameWant(name, query.expression))) return false;
  const hasName = mentionTest(mentionOfName(name));
  return hits.some(({ text }) => hasName(text));
}

/** An exact answer that lacks nothing needs no note. */
export function notesOnBuild(lacks: Lacks, repo: RepoRecord, query: Query, result: SearchResult): Note[] {
  const isPartial =
    lacks.has(repo) || (isRanked(query) && repo.draft?.running?.done !== 'syntax' && !canRank(repo, query, result));
  if (isPartial)
    return [
      {
        kind: lacks.has(repo) ? 'too-slow' : 'index',
        message: `${repo.name} is still being indexed, so results are partial.`,
      },
    ];
  const message = `${repo.name} is still being indexed, so the order may still improve.`;
  return isRanked(query) ? [{ kind: 'index', message }] : [];
}
