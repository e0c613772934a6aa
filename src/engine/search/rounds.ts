/**
 * Puts a search's hits in one order, whichever page is asked for. Reading more chunks changes the scores of their
 * passages, so the order is made in rounds of fixed sizes: the best 50 hits, then the best 50 of the others, then 100,
 * and so on. A round never moves a hit that an earlier one has placed.
 */

import { groupBy } from '../../core/collections';
import type { CorpusFile } from '../../core/rank/corpus';
import type { PassageReader } from '../../core/rank/passage-evidence';
import { type Filter, type RankInput, Ranking, SHORTLIST } from '../../core/rank/rank';
import type { SearchParams } from '../api';
import { type Needs, timed } from './context';
import { covers, type Excerpt, ExcerptReader } from './excerpts';
import type { FileLines } from './filter';
import { type ChunkMatch, chunkMatches, lineMatches, type Match } from './matches';
import { countInDefinitions, definitionOf, passageMatches } from './passages';

export const FIRST_ROUND = 50;

type Context = Needs<'corpus' | 'cache' | 'reader' | 'stats' | 'pace'>;

export interface RankedQuery {
  input: RankInput;
  filter: Filter;
  /** Without it, hits are whole chunks. */
  passageReader: PassageReader | undefined;
  /** False for a match that overlaps a hit which goes before all the ranked ones. */
  isFree?(match: ChunkMatch): boolean;
}

export interface Page {
  /** The hits that the page's offset skips. */
  passed: Excerpt[];
  excerpts: Excerpt[];
  /** The matches that are known to follow the page. */
  rest: readonly Match[];
  hasWeak: boolean;
  /** The cosine of the chunk that is closest by meaning. */
  closest?: number;
}

export const NO_HITS: Page = { passed: [], excerpts: [], rest: [], hasWeak: false };

interface Round {
  ranking: Ranking;
  matches: ChunkMatch[];
  hasWeak: boolean;
  /** Whether the chunks that were not read may have more strong hits. */
  mayHaveMore: boolean;
  /** The query is one identifier and the best hit has it, so only passages that have it count as hits. */
  isByName: boolean;
}

/** Every matching line is a hit, so one round orders them all. */
export async function pageOfLines(
  context: Context,
  { input, filter }: RankedQuery,
  lines: ReadonlyMap<CorpusFile, FileLines>,
  { offset, limit, without, context: linesAround }: SearchParams,
): Promise<Page> {
  const { corpus, stats } = context;
  const ranking = await timed(context, 'retrieve', () =>
    Ranking.of(corpus, input, filter, { depth: SHORTLIST, without }),
  );
  const all = await timed(context, 'rank', async () => lineMatches(corpus, lines, ranking));
  stats.candidates = all.length;
  const { excerpts, rest } = await timed(context, 'excerpts', () =>
    new ExcerptReader(context, ranking, linesAround).best(all, () => offset + limit),
  );
  return { passed: excerpts.slice(0, offset), excerpts: excerpts.slice(offset), rest, hasWeak: false };
}

export async function pageOfRanked(context: Context, query: RankedQuery, params: SearchParams): Promise<Page> {
  const { offset, limit, limitBy } = params;
  const countOf = (matches: readonly Match[], count: number): number =>
    limitBy === 'definition' ? countInDefinitions(matches, count) : count;
  const page: Page = { ...NO_HITS };
  let round: Round | undefined;
  // `placed` counts as `limit` does, in hits or in definitions.
  for (let [size, placed] = [FIRST_ROUND, 0]; ; size *= 2) {
    round = await rankRound(context, query, params, size, round);
    const { ranking, matches, hasWeak, mayHaveMore } = round;
    const earlier = groupBy([...page.passed, ...page.excerpts], ({ match }) => match.file);
    const unplaced = matches.filter(
      (match) => query.isFree?.(match) !== false && !earlier.get(match.file)?.some((hit) => isRepeat(match, hit)),
    );
    const count = Math.min(offset + limit, size) - placed;
    const { excerpts, rest } = await timed(context, 'excerpts', () =>
      new ExcerptReader(context, ranking, params.context).best(unplaced, (left) => countOf(left, count)),
    );
    const taken = excerpts.map(({ match }) => match);
    const first = countOf(taken, Math.max(0, offset - placed));
    page.passed = page.passed.concat(excerpts.slice(0, first));
    page.excerpts = page.excerpts.concat(excerpts.slice(first));
    Object.assign(page, { rest, hasWeak, closest: ranking.closest });
    placed += limitBy === 'definition' ? new Set(taken.map(definitionOf)).size : taken.length;
    // A later round has more candidates, so the order goes on for as long as rounds find something new.
    const isLast = rest.length === 0 && !mayHaveMore && (size === FIRST_ROUND || unplaced.length === 0);
    if (isLast || (rest.length > 0 && offset + limit <= size)) return page;
  }
}

/** Ranks enough chunks for `size` hits. */
async function rankRound(
  context: Context,
  { input, filter, passageReader }: RankedQuery,
  { weak, without }: SearchParams,
  size: number,
  before: Round | undefined,
): Promise<Round> {
  const { corpus, stats } = context;
  const depth = Math.max(SHORTLIST, 2 * size);
  const ranking = await timed(context, 'retrieve', () => Ranking.of(corpus, input, filter, { depth, without }));
  return timed(context, 'rank', async () => {
    const ranked = await ranking.best();
    stats.candidates = ranked.length;
    const dropsWeak = passageReader && !weak && !filter.isSufficient;
    const worthReading = dropsWeak ? ranking.withoutWeakChunks(ranked, before?.isByName ?? false) : ranked;
    // Whole chunks cost no reading, and the spare ones replace those that a better hit covers.
    const most = passageReader ? size : size + FIRST_ROUND;
    const chunks = chunkMatches(corpus, worthReading, most);
    const all = passageReader ? await passageMatches(context, ranking, passageReader, chunks) : chunks;
    const matches = dropsWeak ? ranking.strong(all) : all;
    const isByName = Boolean(input.words.identifier && matches[0]?.evidence?.hasName);
    const isCutByScore = matches.length < all.length && !isByName;
    return {
      ranking,
      matches,
      hasWeak: worthReading.length < ranked.length || matches.length < all.length,
      mayHaveMore: chunks.length > most && !isCutByScore,
      isByName,
    };
  });
}

/** Rounds can cut a file's text at different places, so any overlap counts. */
function isRepeat(match: ChunkMatch, placed: Excerpt): boolean {
  const { start, end } = placed.match as ChunkMatch;
  return match.start === start || (match.start < end && start < match.end) || covers(placed, match);
}
