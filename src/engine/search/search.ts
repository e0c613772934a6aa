/** One search, from the parsed query to its hits: retrieve, then rank. */

import { groupBy } from '../../core/collections';
import { conditionsIn } from '../../core/query/expression';
import { matchingNothing, type Query, soughtPatterns, valuesOf } from '../../core/query/query';
import { readWords, type Words } from '../../core/query/words';
import { type KeywordEvidence, keywordEvidence } from '../../core/rank/keyword-evidence';
import { PassageReader } from '../../core/rank/passage-evidence';
import type { RankInput } from '../../core/rank/rank';
import { counted, grouped } from '../../core/wording';
import type { Note, SearchMode, SearchParams, SearchResult } from '../api';
import { pageOfText, type TextPage } from '../paste/page';
import { isDrafted, lacksVectors } from '../stages/lacks';
import { type Needs, type SearchContext, timed } from './context';
import { facetsOf } from './facets';
import { applyConditions, type Filtered } from './filter';
import { toHits } from './hits';
import {
  findLeftOut,
  hasNotebookInScope,
  notesOnChanged,
  notesOnLeftOut,
  notesOnLineEnds,
  notesOnSkipped,
} from './left-out';
import { type Example, findExample } from './like';
import type { Match } from './matches';
import { NO_HITS, pageOfLines, pageOfRanked } from './rounds';
import type { Closeness } from './vector-search';

/** The word table gives unrelated texts a cosine of up to about this. */
const WEAK_COSINE = 0.3;

/** A phrase, a regex or a symbol says exactly what is wanted; words then only order the hits. */
const isExact = (query: Query): boolean => soughtPatterns(query).length > 0 || valuesOf(query, 'symbol').length > 0;

/** Whether the query's candidates come from the keyword and vector retrievers. */
export const isRanked = (query: Query): boolean =>
  !isExact(query) && (query.like !== undefined || readWords(query.text).terms.length > 0);

export async function search(context: SearchContext, query: Query, given: SearchParams): Promise<SearchResult> {
  const { repos, stats } = context;
  const patterns = soughtPatterns(query);
  const { offset, lineLimit = given.limit } = given;
  const params = { ...given, limit: patterns.length > 0 ? lineLimit : given.limit };
  const notes = [...notesOnLineEnds(repos, query), ...(await notesOnChanged(context, query))];
  const note = (kind: Note['kind'], message: string): unknown => notes.push({ kind, message });
  const example = query.like ? await findExample(context, query.like) : undefined;
  const lacksExample = query.like && !example;
  if (lacksExample)
    note(
      'query',
      `like:${query.like} names no indexed lines, so nothing matches: that file is skipped, absent, shorter or in a repo that is not searched, or it is not written as like:path/to/file.ts:10-20.`,
    );
  if (example?.takenFrom)
    note(
      'query',
      `like:${query.like} fits files in several repos. It was read from the one whose id is ${example.takenFrom}.`,
    );
  const words = wordsToRankBy(query, example);
  const asksForSomething = words.terms.length > 0 || conditionsIn(query.expression).length > 0;

  const [input, filtered, leftOut] = await timed(context, 'retrieve', () =>
    Promise.all([
      gatherEvidence(context, words, isRanked(query) ? params.mode : 'exact', notes),
      applyConditions(
        context,
        lacksExample ? matchingNothing(query) : query,
        params.countByFile ? Number.POSITIVE_INFINITY : offset + params.limit,
      ),
      findLeftOut(context, query),
    ]),
  );
  const filter = example?.without(filtered.filter) ?? filtered.filter;
  const passageReader =
    !isExact(query) && !example && input.keyword?.terms.length ? new PassageReader(words, input.keyword) : undefined;
  const ranked = { input, filter, passageReader };
  const page: TextPage = !asksForSomething
    ? NO_HITS
    : patterns.length > 0
      ? await pageOfLines(context, ranked, filtered.lines, params)
      : isRanked(query)
        ? await pageOfText(context, query, ranked, params)
        : await pageOfRanked(context, ranked, params);
  const { passed, excerpts, rest, hasWeak, closest, frames } = page;
  notes.push(...(page.notes ?? []));

  const shown = [...passed, ...excerpts].map(({ match }) => match);
  const matches = shown.concat(rest);
  const { stopped } = filtered;
  notes.push(...notesOnStop(stopped));
  if (patterns.length > 0) notes.push(...notesOnCount(matches, shown.length, stopped !== undefined));
  else if (shown.length > 0 && isWeak(input, closest))
    note('meaning', 'Only weak matches by meaning were found. Try other words.');
  // A file that is not text cannot change where a trace or a message leads.
  const isPinpointed = shown.some((match) => 'origin' in match);
  if ((asksForSomething || query.like) && !isPinpointed) notes.push(...notesOnLeftOut(leftOut));
  if (matches.length === 0) notes.push(...(await notesOnSkipped(context, query)));
  const hits = await toHits(context, excerpts, rest, params.explain);
  const counts = groupBy(patterns.length > 0 ? matches : shown.slice(passed.length), ({ file }) => file);
  if (hits.some(({ cell }) => cell) || (asksForSomething && hits.length === 0 && hasNotebookInScope(context, query)))
    note('notebook', 'In a notebook, lines count in the text of its cells. Outputs are not searched.');
  return {
    readAs: query.readAs,
    hits,
    ...(frames && { frames }),
    notes,
    leftOut: { ...leftOut, unsearched: stopped?.files ?? 0 },
    terms: example || (patterns.length > 0 && !query.text) ? [] : (page.terms ?? input.keyword?.terms ?? []),
    patterns,
    hasWeak,
    hasMore: rest.length > 0 || stopped?.why === 'enough',
    ...(patterns.length > 0 && {
      total: { lines: matches.length, isCapped: stopped !== undefined },
      totalFiles: counts.size,
    }),
    ...(params.countByFile && {
      files: [...counts].map(([{ repoId, path }, { length }]) => ({ repoId, path, count: length })),
    }),
    facets: facetsOf(
      (patterns.length > 0 ? matches : shown).map(({ file }) => file),
      repos,
    ),
    stats,
  };
}

function wordsToRankBy(query: Query, example: Example | undefined): Words {
  if (example)
    return { ...readWords(`${query.text} ${example.text}`), identifier: undefined, mentioned: [], roles: [] };
  const phrases = soughtPatterns(query).flatMap(({ phrase }) => phrase?.replaceAll('\\', '') ?? []);
  return readWords(query.text || [...valuesOf(query, 'symbol'), ...phrases].join(' '));
}

async function gatherEvidence(
  context: Needs<'corpus' | 'repos' | 'allRepos' | 'terms' | 'scratch' | 'vectorSearch'>,
  words: Words,
  mode: SearchMode | 'exact',
  notes: Note[],
): Promise<RankInput> {
  const { corpus, repos, terms, scratch, vectorSearch } = context;
  const usesVectors = (mode === 'hybrid' || mode === 'meaning') && words.terms.length > 0 && corpus.size.files > 0;
  const byKeywords = (): Promise<KeywordEvidence> => keywordEvidence(terms, words, scratch);
  // The few files that have vectors would otherwise win by that alone.
  const byMeaning = async (): Promise<Closeness> =>
    repos.every((repo) => isDrafted(repo) && lacksVectors(repo))
      ? { notices: [], isDegraded: true }
      : vectorSearch.evidence(context, words, mode === 'meaning');
  // Both run concurrently, so that the model works while the keywords are looked up.
  const [closeness, keyword] = await Promise.all([
    usesVectors ? byMeaning() : undefined,
    mode === 'meaning' ? undefined : byKeywords(),
  ]);
  const { notices = [], isDegraded, ...vectors } = closeness ?? {};
  notes.push(...notices.map((message): Note => ({ kind: 'meaning', message })));
  return {
    words,
    keyword: keyword ?? (isDegraded ? await byKeywords() : undefined),
    ...vectors,
  };
}

function isWeak({ keyword }: RankInput, closest: number | undefined): boolean {
  return closest !== undefined && (keyword ? keyword.terms.length === 0 : closest < WEAK_COSINE);
}

function notesOnStop(stopped: Filtered['stopped']): Note[] {
  if (!stopped || stopped.why === 'enough') return [];
  const left = `so results are incomplete: up to ${counted(stopped.files, 'file was', 'files were')} not searched in full.`;
  const message =
    stopped.why === 'runaway'
      ? `The regex took too long and was stopped, ${left} A regex without lookarounds and backreferences runs much faster.`
      : `The search took too long and was stopped, ${left} A filter, or three letters in a row, would narrow it.`;
  return [{ kind: 'too-slow', message }];
}

function notesOnCount(matches: readonly Match[], shown: number, isCapped: boolean): Note[] {
  if (matches.length === shown) return [];
  const { file } = matches[shown];
  const rest = matches.slice(shown).filter((match) => match.file === file).length;
  const cut = matches[shown - 1]?.file === file ? ` ${file.path} has ${counted(rest, 'more line')}.` : '';
  const of = `${isCapped ? 'more than ' : ''}${counted(matches.length, 'matching line')}`;
  return [{ kind: 'capped', message: `Results are capped at ${grouped(shown)} of ${of}.${cut}` }];
}
