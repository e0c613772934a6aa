/** A search from start to end: what it needs from history, and what to offer if it finds nothing. */
import { hasCode, TidemarkError } from '../core/errors';
import { conditionsIn } from '../core/query/expression';
import { parseQuery } from '../core/query/query';
import { LONGEST, readingOf } from '../core/query/reading';
import { widerQueries } from '../core/query/wider';
import { counted, grouped } from '../core/wording';
import type { SearchParams, SearchResult, WiderSearch } from '../engine/api';
import type { ServiceContext } from './context';

const WIDER_LIMIT = 20;

async function searchOnce(
  { engine, searcher, model }: ServiceContext,
  typed: string,
  params: SearchParams,
): Promise<SearchResult> {
  // Most queries need no history, and so are parsed only by the searcher.
  const query = /(type|changed):/i.test(typed) ? parseQuery(typed, params.readAs) : undefined;
  if (query?.type) return engine('searchCommits', typed, params);
  const isLimited = query && conditionsIn(query.expression).some(({ name }) => name === 'changed');
  const given = { changed: isLimited ? await engine('changedPaths', typed, params) : undefined, ownModel: model.own };
  const result = await searcher('searchCode', typed, params, given);
  if (!result.frames || !(params.withHistory ?? !parseQuery(typed, params.readAs).paste?.isReport)) return result;
  const isOfOtherVersion = result.frames.some(({ certainty }) => certainty === 'unsure' || certainty === 'moved');
  const pastLines = isOfOtherVersion ? await engine('pastLinesOf', typed, params, result.frames) : [];
  const final = pastLines.some(Boolean) ? await searcher('searchCode', typed, params, { ...given, pastLines }) : result;
  return { ...final, frames: await engine('withLastChanges', final.frames ?? [], params) };
}

async function widerSearches(context: ServiceContext, typed: string, params: SearchParams): Promise<WiderSearch[]> {
  const reading = readingOf(typed, params.readAs);
  const tries = [
    // Words alone always have hits by meaning, which would say nothing about the condition.
    ...widerQueries(reading).map((one) => ({ ...one, mode: 'keyword' as const })),
    ...(params.mode === 'keyword'
      ? [{ query: typed, condition: 'the mode keyword', how: 'by meaning too', mode: 'hybrid' as const }]
      : []),
  ];
  const wider: WiderSearch[] = [];
  // An offer is not worth holding the answer up for.
  const atOnce = { ...context, searcher: context.searcherAtOnce };
  for (const { query, condition, how, mode } of tries) {
    const limits = { limit: WIDER_LIMIT, lineLimit: 1, countByFile: false, withHistory: false, explain: false };
    const found = await searchOnce(atOnce, query, { ...params, ...limits, mode, readAs: reading.readAs }).catch(
      (error: unknown) => {
        if (!(error instanceof TidemarkError) || hasCode(error, 'cancelled')) throw error;
      },
    );
    const count = found ? (found.total?.lines ?? (found.commits ?? found.hits).length) : 0;
    if (!found || count === 0) continue;
    const isCut = found.notes.some(({ kind }) => kind === 'too-slow');
    const isAll = !isCut && (found.total ? !found.total.isCapped : !found.hasMore);
    const label = `${isAll ? '' : 'Over '}${counted(count, 'match', 'matches')} ${how}`;
    wider.push({ query, condition, label, readAs: reading.readAs, ...(mode === 'hybrid' && { mode }) });
  }
  return wider;
}

async function passOnWantedCards({ engine, searcher }: ServiceContext): Promise<void> {
  const cards = await searcher('takeWantedCards');
  if (cards.length > 0) await engine('makeCards', cards);
}

export async function search(context: ServiceContext, typed: string, params: SearchParams): Promise<SearchResult> {
  const { readAs } = readingOf(typed, params.readAs);
  if (typed.length > LONGEST[readAs]) {
    const advice = readAs === 'query' ? 'Shorten it, or read it as text.' : 'Paste the part around the error.';
    const limit = `A ${readAs} can have ${grouped(LONGEST[readAs])} characters, and this one has ${grouped(typed.length)}.`;
    throw new TidemarkError('too-large', `${limit} ${advice}`);
  }
  const result = await searchOnce(context, typed, params);
  // The answer does not wait for this. If it fails, the next search wants the same cards.
  if (params.mode !== 'keyword') passOnWantedCards(context).catch(() => {});
  const isEmpty = (result.commits ?? result.hits).length === 0 && !result.total?.lines && !result.files?.length;
  // A search of diffs is too slow to repeat, and one that was stopped may not be empty.
  const isFinal =
    params.offset === 0 && !result.hasMore && result.leftOut.unsearched === 0 && !/type:diff/i.test(typed);
  if (!isEmpty || !isFinal) return result;
  const wider = await widerSearches(context, typed, params);
  return wider.length > 0 ? { ...result, wider } : result;
}
