/** One search, from the parsed query to its hits: retrieve, then rank. */

import { groupBy } from '../../core/collections';
import { conditionsIn } from '../../core/query/expression';
import { type Query, soughtPatterns, valuesOf } from '../../core/query/query';
import { readWords, type Words } from '../../core/query/words';
import { type KeywordEvidence, keywordEvidence } from '../../core/rank/keyword-evidence';
import { PassageReader } from '../../core/rank/passage-evidence';
import { type RankInput, Ranking, type RankOptions } from '../../core/rank/rank';
import { counted, grouped } from '../../core/wording';
import type { Note, SearchMode, SearchResult } from '../api';
import { type Needs, type SearchContext, timed } from './context';
import { ExcerptReader } from './excerpts';
import { facetsOf } from './facets';
import { applyConditions, type Filtered } from './filter';
import { toHits } from './hits';
import { findLeftOut, hasNotebookInScope, notesOnLeftOut } from './left-out';
import { type Example, findExample } from './like';
import { chunkMatches, lineMatches, type Match } from './matches';
import { CHUNKS_READ, countInDefinitions, passageMatches } from './passages';

/** The word table gives unrelated texts a cosine of up to about this. */
const WEAK_COSINE = 0.3;

export interface SearchParams extends RankOptions {
  mode: SearchMode;
  explain: boolean;
  weak: boolean;
  limitBy: 'hit' | 'definition';
  lineLimit?: number;
  offset: number;
  context: number;
  countByFile: boolean;
}

/** A phrase, a regex or a symbol says exactly what is wanted; words then only order the hits. */
const isExact = (query: Query): boolean => soughtPatterns(query).length > 0 || valuesOf(query, 'symbol').length > 0;

/** Its candidates come from the retrievers. */
export const isRanked = (query: Query): boolean =>
  !isExact(query) && (query.like !== undefined || readWords(query.text).terms.length > 0);

export async function search(
  context: SearchContext,
  query: Query,
  given: SearchParams,
): Promise<Omit<SearchResult, 'notices'>> {
  const { corpus, repos, stats } = context;
  const patterns = soughtPatterns(query);
  const { offset, lineLimit = given.limit } = given;
  const limit = offset + (patterns.length > 0 ? lineLimit : given.limit);
  const params = { ...given, limit };
  const notes = [...context.notes];
  const note = (kind: Note['kind'], message: string): unknown => notes.push({ kind, message });
  const example = query.like ? await findExample(context, query.like) : undefined;
  if (query.like && !example)
    note(
      'query',
      `like:${query.like} names no indexed lines: that file is skipped, absent or shorter, or it is not written as like:path/to/file.ts:10-20.`,
    );
  if (example?.takenFrom)
    note(
      'query',
      `like:${query.like} fits files in several repos. It was read from the one whose id is ${example.takenFrom}.`,
    );
  const words = wordsToRankBy(query, example);
  const asksForSomething = words.terms.length > 0 || conditionsIn(query.expression).length > 0;

  const [input, filtered, leftOut] = await timed(stats, 'retrieve', () =>
    Promise.all([
      gatherEvidence(context, words, isRanked(query) ? params.mode : 'exact', notes),
      applyConditions(context, query, params.countByFile ? Number.POSITIVE_INFINITY : limit),
      findLeftOut(context, query),
    ]),
  );
  const filter = example?.without(filtered.filter) ?? filtered.filter;
  // Every matching line is a hit, so their order must not depend on the page that is asked for.
  const rankOptions = patterns.length > 0 ? { ...params, limit: 0 } : params;
  const ranking = await timed(stats, 'retrieve', () => Ranking.of(corpus, input, filter, rankOptions));
  const passageReader =
    !isExact(query) && !example && input.keyword?.terms.length ? new PassageReader(words, input.keyword) : undefined;
  const isCut = passageReader && !params.weak && !filter.isSufficient;
  let hasUnread = false;
  const all = await timed(stats, 'rank', async (): Promise<Match[]> => {
    if (patterns.length > 0) return lineMatches(corpus, filtered.lines, ranking);
    const ranked = asksForSomething ? await ranking.best() : [];
    stats.candidates = ranked.length;
    if (!passageReader) return chunkMatches(corpus, ranked, limit + CHUNKS_READ);
    const worthReading = isCut ? ranking.mayBeStrong(ranked) : ranked;
    hasUnread = worthReading.length < ranked.length;
    const chunks = chunkMatches(corpus, worthReading, Math.max(limit, CHUNKS_READ));
    return passageMatches(context, ranking, passageReader, chunks);
  });

  const strong = isCut ? ranking.strong(all) : all;
  const countOf = (left: readonly Match[], count: number): number =>
    params.limitBy === 'definition' ? countInDefinitions(left, count) : count;
  const { excerpts, matches } = await timed(stats, 'excerpts', () =>
    new ExcerptReader(context, ranking, params.context).best(strong, (left) => countOf(left, limit)),
  );
  const shown = matches.slice(0, excerpts.length);
  const stopped = joinStops(filtered.stopped, context.stopped);
  notes.push(...aboutStop(stopped));
  if (patterns.length > 0) {
    stats.candidates = matches.length;
    notes.push(...aboutCount(matches, shown.length, stopped !== undefined));
  } else if (shown.length > 0 && isWeak(input, ranking))
    note('meaning', 'Only weak matches by meaning were found. Try other words.');
  if (asksForSomething || query.like) notes.push(...notesOnLeftOut(leftOut));
  const page = excerpts.slice(offset && countOf(matches, offset));
  const hits = await toHits(context, page, matches.slice(shown.length), params.explain ? ranking : undefined);
  const counts = groupBy(patterns.length > 0 ? matches : page.map(({ match }) => match), ({ file }) => file);
  if (hits.some(({ cell }) => cell) || (asksForSomething && hits.length === 0 && hasNotebookInScope(context, query)))
    note('notebook', 'In a notebook, lines count in the text of its cells. Outputs are not searched.');
  return {
    hits,
    notes,
    leftOut: { ...leftOut, unsearched: stopped?.files ?? 0 },
    terms: example || (patterns.length > 0 && !query.text) ? [] : (input.keyword?.terms ?? []),
    patterns,
    hasWeak: hasUnread || all.length > strong.length,
    hasMore: matches.length > shown.length || stopped?.why === 'enough',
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

export function wordsToRankBy(query: Query, example: Example | undefined): Words {
  if (example)
    return { ...readWords(`${query.text} ${example.text}`), identifier: undefined, mentioned: [], roles: [] };
  const phrases = soughtPatterns(query).flatMap(({ phrase }) => phrase?.replaceAll('\\', '') ?? []);
  return readWords(query.text || [...valuesOf(query, 'symbol'), ...phrases].join(' '));
}

async function gatherEvidence(
  { corpus, terms, retrievers, scratch }: Needs<'corpus' | 'terms' | 'retrievers' | 'scratch'>,
  words: Words,
  mode: SearchMode | 'exact',
  notes: Note[],
): Promise<RankInput> {
  const usesVectors = (mode === 'hybrid' || mode === 'meaning') && words.terms.length > 0 && corpus.files.length > 0;
  const byKeywords = async (): Promise<KeywordEvidence> => {
    const evidence = await keywordEvidence(terms, words, scratch);
    return mode === 'exact' ? evidence : { ...evidence, retriever: retrievers.byKeywords(evidence) };
  };
  // Side by side, so that the model works while the keywords are looked up.
  const [closeness, keyword] = await Promise.all([
    usesVectors ? retrievers.byMeaning(words, scratch) : undefined,
    mode === 'meaning' ? undefined : byKeywords(),
  ]);
  const { notices = [], isDegraded, ...byMeaning } = closeness ?? {};
  notes.push(...notices.map((message): Note => ({ kind: 'meaning', message })));
  return {
    scratch,
    words,
    keyword: keyword ?? (isDegraded ? await byKeywords() : undefined),
    ...byMeaning,
  };
}

function isWeak({ keyword }: RankInput, { closest }: Ranking): boolean {
  return closest !== undefined && (keyword ? keyword.terms.length === 0 : closest < WEAK_COSINE);
}

function joinStops(a: Filtered['stopped'], b: Filtered['stopped']): Filtered['stopped'] {
  return a && b ? { why: a.why === 'enough' ? b.why : a.why, files: a.files + b.files } : (a ?? b);
}

function aboutStop(stopped: Filtered['stopped']): Note[] {
  if (!stopped || stopped.why === 'enough') return [];
  const left = `so results are incomplete: up to ${counted(stopped.files, 'file was', 'files were')} not searched in full.`;
  const message =
    stopped.why === 'runaway'
      ? `The regex took too long and was stopped, ${left} Without lookarounds and backreferences, it would not be.`
      : `The search took too long and was stopped, ${left} A filter, or three letters in a row, would narrow it.`;
  return [{ kind: 'too-slow', message }];
}

function aboutCount(matches: readonly Match[], shown: number, isCapped: boolean): Note[] {
  if (matches.length === shown) return [];
  const { file } = matches[shown];
  const rest = matches.slice(shown).filter((match) => match.file === file).length;
  const cut = matches[shown - 1]?.file === file ? ` ${file.path} has ${counted(rest, 'more line')}.` : '';
  const of = `${isCapped ? 'more than ' : ''}${counted(matches.length, 'matching line')}`;
  return [{ kind: 'capped', message: `Results are capped at ${grouped(shown)} of ${of}.${cut}` }];
}
