/** For a ranked search over many repos: the external index picks the rows, and only their files are opened. */

import { pacer } from '../../core/async';
import { groupBy, sum } from '../../core/collections';
import { FIELD } from '../../core/keyword/fields';
import { sharedEnd, stemsOf } from '../../core/paste/frame-paths';
import { nameWithoutExtension } from '../../core/paths';
import type { Query } from '../../core/query/query';
import { readWords, type Words } from '../../core/query/words';
import { inverseFrequency } from '../../core/rank/bm25';
import { SHORTLIST } from '../../core/rank/rank';
import { termWeight } from '../../core/rank/sought-terms';
import type { DocKey } from '../../core/segment/segment';
import { listFiles } from '../../core/snapshot/merkle';
import type { Vector } from '../../core/vector/vectors';
import { counted, grouped } from '../../core/wording';
import type { Note, SearchParams } from '../api';
import type { SearchInputs } from '../search/context';
import { countFiles } from '../search/index-cache';
import { verdictByPath } from '../search/left-out';
import { findExample, placesOfExample } from '../search/like';
import { wordsToRankBy } from '../search/search';
import type { RepoRecord } from '../storage/records';
import { matchesByRepo } from './gather-matches';
import { type Gathered, gatherFiles } from './gathering';
import type { ExternalReader, Holder, Probe, RowId, TermWeights } from './port';
import { OVERSAMPLING } from './retriever';

/** A search holds its repos' segment directories in memory, so it ranks only this much. Any two repos fit. */
const MOST = { repos: 32, files: 200_000 };
/** About this many other files are opened too, as a baseline for the ranking's statistics. */
const BACKGROUND_FILES = 1000;
const SEGMENTS_SAMPLED = 8;
/** The first try has no filter, and asks for this many times the wanted rows in the hope that enough pass. */
const FIRST_TRY = 4;
/** The number of rows per probe. It is the same for every page, since the opened files decide the scores. */
const ROWS = Math.ceil(OVERSAMPLING * SHORTLIST);
const FILES_OF_A_FRAME = 8;
const DOCS_A_SEARCH = 20_000;

type Context = SearchInputs & { external: ExternalReader; embedder: { embed(text: string): Vector } };

interface Found {
  rows: RowId[];
  /** The files of those rows that meet the query's conditions. */
  holders: Holder[];
}

export async function gatherRanked(context: Context, query: Query, params: SearchParams): Promise<Gathered> {
  const examples = query.like ? await placesOfExample(context, query.like) : [];
  const example = query.like
    ? await findExample({ ...context, corpus: (await gatherFiles(context, examples, 0)).corpus() }, query.like)
    : undefined;
  const { paste } = query;
  const words = paste
    ? readWords([query.text, ...paste.messages, paste.prose, paste.code].join('\n'))
    : wordsToRankBy(query, example);
  const probes = [
    params.mode === 'meaning' ? undefined : { terms: await weighTerms(context, words) },
    params.mode === 'keyword' ? undefined : { vector: context.embedder.embed(words.text) },
  ];
  const { found, notes } = await findRows(context, query, probes, ROWS);
  const holders = inOrderOfRank(found);
  const repoIds = [...new Set(holders.map(({ repoId }) => repoId))];
  const byId = new Map(context.repos.map((repo) => [repo.id, repo]));
  const chosen = new Set(firstThatFit(repoIds.flatMap((id) => byId.get(id) ?? [])).map(({ id }) => id));
  if (repoIds.length > chosen.size)
    notes.push({
      kind: 'other-repos',
      message: `These hits are from the ${chosen.size} repos that match best. At least ${counted(repoIds.length - chosen.size, 'other repo has', 'other repos have')} weaker matches or copies; repo: searches one.`,
    });
  const files = [
    ...examples,
    ...(await placesOfFrames(context, query)),
    ...holders.filter(({ repoId }) => chosen.has(repoId)),
  ];
  const corpus = (await gatherFiles(context, files, BACKGROUND_FILES)).corpus();
  const message = `A ranked search of this many repos opens only the files of its best ${ROWS} chunks by keywords and by meaning. Filters, or repo:, reach others.`;
  return {
    corpus,
    notes,
    lastPageNote: found.some(({ rows }) => rows.length === ROWS) ? { kind: 'other-repos', message } : undefined,
    rows: { byTerms: found[0].rows, byVector: found[1].rows },
  };
}

/** The files that have the name of a pasted frame's, in every repo, since their words may match nothing. */
async function placesOfFrames(
  { repos, cache, signal }: Context,
  { paste }: Query,
): Promise<Pick<Holder, 'repoId' | 'path'>[]> {
  const frames = groupBy(
    paste?.frames.flatMap((frame) => stemsOf(frame).map((stem) => ({ frame, stem }))) ?? [],
    ({ stem }) => stem,
  );
  const found: { repoId: string; path: string; stem: string; agreeing: number }[] = [];
  const pace = pacer(signal);
  for (const { id: repoId, index } of frames.size > 0 ? repos : []) {
    await pace();
    for (const { path } of index ? listFiles((await cache.snapshots.get(index)).tree) : []) {
      const stem = nameWithoutExtension(path);
      const agreeing = frames
        .get(stem)
        ?.reduce((best, { frame }) => Math.max(best, sharedEnd(frame.path ?? '', path)), 0);
      if (agreeing !== undefined) found.push({ repoId, path, stem, agreeing });
    }
  }
  return [...groupBy(found, ({ stem }) => stem).values()].flatMap((same) =>
    same.sort((a, b) => b.agreeing - a.agreeing).slice(0, FILES_OF_A_FRAME),
  );
}

export function firstThatFit(repos: readonly RepoRecord[]): RepoRecord[] {
  return repos.slice(0, MOST.repos).filter((_, i) => countFiles(repos.slice(0, i + 1)) <= MOST.files);
}

/** IDF is estimated from a sample of the scope's segments. A term that the sample lacks counts as the rarest. */
async function weighTerms({ repos, cache, reader }: Context, words: Words): Promise<TermWeights> {
  const ids = repos.flatMap(({ index }) => index?.segments ?? []);
  const step = Math.ceil(ids.length / SEGMENTS_SAMPLED);
  const sample = await Promise.all(ids.filter((_, i) => i % step === 0).map((id) => cache.catalog.open(id, reader)));
  const chunks = sum(sample.map(({ chunkCount }) => chunkCount));
  const weights: TermWeights = new Map();
  for (const term of new Set([...words.terms, ...words.joined])) {
    const lists = await Promise.all(sample.map((segment) => reader.list(segment, 'terms', FIELD.body + term)));
    weights.set(term, termWeight(words, term) * inverseFrequency(sum(lists.map(({ length }) => length)), chunks));
  }
  // Among thousands of uses of a name, the chunk that defines it must be a candidate.
  const total = sum(weights.values());
  for (const name of words.mentioned) weights.set(FIELD.symbols + name, total / 2);
  if (words.identifier) weights.set(FIELD.symbols + words.identifier, total);
  return weights;
}

/** Finds each probe's best rows among the files that meet the query's conditions. */
async function findRows(
  context: Context,
  query: Query,
  probes: (Probe | undefined)[],
  count: number,
): Promise<{ found: Found[]; notes: Note[] }> {
  const { external, repos } = context;
  const byId = new Map(repos.map((repo) => [repo.id, repo]));
  const verdict = verdictByPath(query, context.allRepos);
  const withoutFilter = async (probe: Probe | undefined): Promise<Found | undefined> => {
    const all = probe ? await external.best(probe, FIRST_TRY * count) : [];
    const holders: Holder[] = [];
    for (const holder of await external.holders([...new Set(all.map(({ key }) => key))])) {
      const repo = byId.get(holder.repoId);
      const isAdmitted = repo?.index ? verdict(repo, holder.path) : false;
      if (isAdmitted === undefined) return undefined;
      if (isAdmitted) holders.push(holder);
    }
    const found = bestOf(all, holders, count);
    // Only a search by terms can run out of rows, since every row has a cosine.
    const isAll = !probe || ('terms' in probe && all.length < FIRST_TRY * count);
    return found.rows.length === count || isAll ? found : undefined;
  };
  const tried = await Promise.all(probes.map(withoutFilter));
  if (tried.every((found) => found !== undefined)) return { found: tried, notes: [] };
  const { found, notes } = await withFilter(
    context,
    query,
    probes.map((probe, i) => (tried[i] ? undefined : probe)),
    count,
  );
  return { found: found.map((one, i) => tried[i] ?? one), notes };
}

/** Goes through the repos for the files that meet the conditions, and has the index search only those. */
async function withFilter(
  context: Context,
  query: Query,
  probes: (Probe | undefined)[],
  count: number,
): Promise<{ found: Found[]; notes: Note[] }> {
  const { external, repos, scanTimeoutMs } = context;
  const deadline = performance.now() + scanTimeoutMs;
  let found = probes.map((): Found => ({ rows: [], holders: [] }));
  let waiting: (Holder & { chunkCount: number })[] = [];
  const search = async (probe: Probe | undefined, i: number): Promise<Found> => {
    if (!probe || waiting.length === 0) return found[i];
    // The best so far compete again, so that the index orders them all.
    const holders = [...found[i].holders, ...waiting];
    const chunks = found[i].rows.length + sum(waiting.map(({ chunkCount }) => chunkCount));
    const keys = [...new Set(holders.map(({ key }) => key))];
    return bestOf(await external.best(probe, count, { keys, chunks }), holders, count);
  };
  let [searched, isCut] = [0, false];
  for await (const { repo, matches } of matchesByRepo(context, query, deadline)) {
    for (const { listed, doc } of matches?.files ?? [])
      waiting.push({ repoId: repo.id, path: listed.path, key: doc.key, chunkCount: doc.chunkCount });
    if (waiting.length >= DOCS_A_SEARCH) [found, waiting] = [await Promise.all(probes.map(search)), []];
    if (!matches?.stopped) searched++;
    isCut = matches?.stopped !== undefined || (performance.now() > deadline && searched < repos.length);
    if (isCut) break;
  }
  const message = `Applying the filters took too long, so only the first ${grouped(searched)} of ${counted(repos.length, 'repo')} were searched in full. repo: narrows the search.`;
  return { found: await Promise.all(probes.map(search)), notes: isCut ? [{ kind: 'too-slow', message }] : [] };
}

function bestOf(all: readonly RowId[], holders: readonly Holder[], count: number): Found {
  const held = new Set(holders.map(({ key }) => key));
  const rows = all.filter(({ key }) => held.has(key)).slice(0, count);
  const keys = new Set(rows.map(({ key }) => key));
  return { rows, holders: holders.filter(({ key }) => keys.has(key)) };
}

/** Interleaves the probes' results. A doc's copies go last, so that one file in many forks cannot crowd out others. */
function inOrderOfRank(found: readonly Found[]): Holder[] {
  const ranked = found
    .flatMap(({ rows }) => rows.map(({ key }, rank) => ({ key, rank })))
    .sort((a, b) => a.rank - b.rank);
  const byKey = groupBy(
    found.flatMap(({ holders }) => holders),
    ({ key }) => key,
  );
  const each = [...new Set<DocKey>(ranked.map(({ key }) => key))].map((key) => byKey.get(key) ?? []);
  return [...each.flatMap((holders) => holders.slice(0, 1)), ...each.flatMap((holders) => holders.slice(1))];
}
