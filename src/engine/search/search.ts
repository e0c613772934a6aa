/** One search, from the parsed query to its hits. */

import { definitionAround } from '../../core/chunking/outline';
import { cellsIn } from '../../core/inclusion/notebook';
import { languageOfPath } from '../../core/languages';
import { type Query, soughtPatterns, valuesOf } from '../../core/query/query';
import { readWords, type Words } from '../../core/query/words';
import type { Corpus } from '../../core/rank/corpus';
import { keywordEvidence } from '../../core/rank/keyword-evidence';
import { type RankInput, Ranking } from '../../core/rank/rank';
import type { Scratch } from '../../core/rank/scratch';
import { counted } from '../../core/wording';
import type { Hit, Note, SearchMode, SearchResult } from '../api';
import type { SearchPorts } from '../ports';
import type { RepoRecord } from '../storage/records';
import { type Constrained, constrain } from './constraints';
import { facetsOf } from './facets';
import { findLeftOut, hasNotebookInScope, notesOnLeftOut } from './left-out';
import type { Library } from './library';
import { type Example, findExample } from './like';
import type { Meaning } from './meaning';
import { matchingPlaces, type Place, rankedPlaces, textAt } from './places';

/** The word table gives unrelated texts a cosine of up to about this. */
const WEAK_COSINE = 0.3;

export interface SearchSetting {
  repos: RepoRecord[];
  corpus: Corpus;
  library: Library;
  meaning: Meaning;
  scratch: Scratch;
  regexRunner: SearchPorts['regexRunner'];
}

export interface Wishes {
  limit: number;
  mode: SearchMode;
  explain: boolean;
  without: string[];
}

export async function search(
  setting: SearchSetting,
  query: Query,
  wishes: Wishes,
): Promise<Omit<SearchResult, 'notices'>> {
  const { corpus, repos, library } = setting;
  const { limit } = wishes;
  const notes: Note[] = [];
  const note = (kind: Note['kind'], message: string): unknown => notes.push({ kind, message });
  const patterns = soughtPatterns(query);
  const example = query.like ? await findExample(corpus, repos, library, query.like) : undefined;
  if (query.like && !example)
    note(
      'query',
      `like:${query.like} names no indexed lines: that file is skipped or absent, or it is not written as like:path/to/file.ts:10-20.`,
    );
  const words = wordsToRankBy(query, example);
  const asksForSomething = words.terms.length > 0 || query.clauses.length > 0;

  // A phrase, a regex or a symbol says exactly what is wanted; words then only order the hits.
  const isExact = patterns.length > 0 || valuesOf(query, 'symbol').length > 0;
  const [input, constrained, leftOut] = await Promise.all([
    gatherEvidence(setting, words, isExact ? 'keyword' : wishes.mode, notes),
    constrain(setting, query, limit),
    findLeftOut(setting, query),
  ]);
  const ranking = new Ranking(
    corpus,
    input,
    example?.without(constrained.admitted) ?? constrained.admitted,
    limit,
    wishes.without,
  );
  let places: Place[] = [];
  if (patterns.length > 0) places = matchingPlaces(corpus, constrained, ranking);
  else if (asksForSomething) places = rankedPlaces(corpus, ranking.best(), limit);

  const shown = places.slice(0, limit);
  if (patterns.length > 0) notes.push(...aboutCount(constrained, places.length, shown.length));
  else if (shown.length > 0 && isWeak(input, ranking))
    note('meaning', 'Only weak matches by meaning were found. Try other words.');
  if (asksForSomething || query.like) notes.push(...notesOnLeftOut(leftOut));
  const hits = await toHits(setting, shown, wishes.explain ? ranking : undefined);
  if (hits.some(({ cell }) => cell) || (asksForSomething && hits.length === 0 && hasNotebookInScope(setting, query)))
    note('notebook', 'In a notebook, lines count in the text of its cells. Outputs are not searched.');
  return {
    hits,
    notes,
    leftOut,
    terms: example || (patterns.length > 0 && !query.text) ? [] : (input.keyword?.terms ?? []),
    patterns,
    hasMore: places.length > shown.length || constrained.stopped === 'enough',
    ...(patterns.length > 0 && { total: { lines: places.length, isCapped: constrained.stopped !== undefined } }),
    facets: facetsOf(
      (patterns.length > 0 ? places : shown).map(({ file }) => file),
      repos,
    ),
  };
}

function wordsToRankBy(query: Query, example: Example | undefined): Words {
  if (example)
    return { ...readWords(`${query.text} ${example.text}`), identifier: undefined, mentioned: [], roles: [] };
  const phrases = soughtPatterns(query).flatMap(({ phrase }) => phrase?.replaceAll('\\', '') ?? []);
  return readWords(query.text || [...valuesOf(query, 'symbol'), ...phrases].join(' '));
}

async function gatherEvidence(
  { corpus, repos, meaning, scratch }: SearchSetting,
  words: Words,
  mode: SearchMode,
  notes: Note[],
): Promise<RankInput> {
  // Started first, so that the model works while the keywords are looked up.
  const byMeaning =
    mode === 'keyword' || words.terms.length === 0 || corpus.files.length === 0
      ? undefined
      : meaning.evidence(corpus, repos, words, scratch);
  const early = mode === 'meaning' ? undefined : keywordEvidence(corpus, words, scratch);
  const { notices: lacking = [], ...closeness } = (await byMeaning) ?? {};
  notes.push(...lacking.map((message): Note => ({ kind: 'meaning', message })));
  return {
    scratch,
    words,
    keyword: early ?? (lacking.length > 0 ? keywordEvidence(corpus, words, scratch) : undefined),
    ...closeness,
  };
}

function isWeak({ keyword }: RankInput, { closest }: Ranking): boolean {
  return closest !== undefined && (keyword ? keyword.terms.length === 0 : closest < WEAK_COSINE);
}

function aboutCount({ stopped }: Constrained, found: number, shown: number): Note[] {
  if (stopped === 'too-slow')
    return [
      {
        kind: 'too-slow',
        message:
          'The regex took too long and was stopped, so results are incomplete. Avoid nested repeats such as (a+)+.',
      },
    ];
  if (found === shown) return [];
  return [
    {
      kind: 'capped',
      message: `Results are capped at ${shown.toLocaleString('en')} of ${stopped ? 'more than ' : ''}${counted(found, 'matching line')}.`,
    },
  ];
}

async function toHits(
  { library, repos }: SearchSetting,
  places: readonly Place[],
  explaining: Ranking | undefined,
): Promise<Hit[]> {
  const texts = await library.texts(places.map(({ file }) => file.content.doc.key));
  const upstreams = new Map(
    await Promise.all(repos.map(async (repo) => [repo.id, await library.upstreamOf(repo)] as const)),
  );
  return places.map((place, i) => {
    const { file, startLine, endLine, score } = place;
    const { repoId, path, content } = file;
    const cells = languageOfPath(path) === 'notebook' ? cellsIn(texts[i].text) : [];
    const cell = cells.findLast(({ heading }) => heading <= place.start);
    return {
      repoId,
      path,
      startLine,
      endLine,
      text: textAt(texts[i].text, place),
      score,
      upstream: upstreams.get(repoId)?.(path) ?? 'unknown',
      language: cell?.language ?? content.doc.language,
      ...(cell && { cell: cell.number }),
      blob: content.doc.key.split(':')[0],
      symbol: definitionAround(texts[i].definitions, (startLine + endLine) >> 1)?.name,
      ...(explaining && { why: explaining.explain(place) }),
    };
  });
}
