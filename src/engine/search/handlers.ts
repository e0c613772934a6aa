/** The searcher's calls about text. Each exported function answers the call of its name. */
import { pacer } from '../../core/async';
import { TidemarkError } from '../../core/errors';
import type { Span } from '../../core/keyword/highlight';
import { type ChosenModel, keyName } from '../../core/models/choice';
import { type OwnModel, withOwnModel } from '../../core/models/own-model';
import { nameWithoutExtension } from '../../core/paths';
import { asVerbatim, parseQuery, type Query } from '../../core/query/query';
import { mayBeMessage, readingOf } from '../../core/query/reading';
import { Scratch } from '../../core/rank/scores';
import { TermIndex } from '../../core/rank/term-index';
import type { IndexedFile, Note, SearchParams, SearchResult } from '../api';
import type { WantedCard } from '../build/pending-cards';
import { isDrafted } from '../stages/lacks';
import { unlessDamaged } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import { emptyStats, type SearchContext } from './context';
import { announceSearch, notesOnBuild, versionToSearch, wantAfterSearch, wantBeforeSearch } from './during-build';
import { spansInText } from './find-in-text';
import { noticesAboutRepos } from './notices';
import { type ReposRead, readNewest, readRepos, type SearcherContext } from './reading';
import { NO_SUCH_REPO, reposToSearch } from './scope';
import { search } from './search';

/** A search gives way to others this often. */
const TURN_MS = 15;

/** Drops the cached repos. The service calls this, since only it knows which calls came before a search. */
export async function invalidate({ searchedRepos }: SearcherContext): Promise<void> {
  searchedRepos.forget();
}

/** Holds a provider's key in memory. Without `key`, it holds the current one, which then survives its deletion. */
export async function holdKey({ secrets }: SearcherContext, model: ChosenModel, key?: string): Promise<void> {
  secrets.hold(keyName(model), key ?? (await secrets.get(keyName(model))) ?? '');
}

/** From now on, a search waits for the models and cards that it needs. Until then it does without them, and says so. */
export async function waitForModels({ vectorSearch }: SearcherContext): Promise<void> {
  vectorSearch.waitsForModels = true;
}

/** Returns the file cards that searches have wanted since the last call. They are for the engine, never for a client. */
export async function takeWantedCards({ vectorSearch }: SearcherContext): Promise<WantedCard[]> {
  return vectorSearch.takeWantedCards();
}

/** Loads what a search of this repo needs, and then what a search of all repos does. */
export async function prepare(
  context: SearcherContext,
  repoId: string | undefined,
  { readsAhead, waitsForModels }: { readsAhead?: boolean; waitsForModels?: boolean },
): Promise<void> {
  const { views, cache, vectorSearch } = context;
  if (waitsForModels) await waitForModels(context);
  const load = (id: string | undefined): Promise<void> =>
    readRepos(
      context,
      // What a text stage has stored is soon replaced, and the build needs the cores.
      (all) => reposToSearch(all, parseQuery(''), { repoId: id }).filter(({ draft }) => !draft?.running?.hasTextStage),
      async ({ repos }) => {
        if (repos.length === 0 || !views.haveRoomFor(repos)) return;
        const corpus = await views.corpusOf(repos);
        await vectorSearch.prepare({ corpus, repos });
        if (readsAhead) await cache.readAhead(corpus);
      },
    );
  await load(repoId);
  // Another repo's damage is for a search over that repo to report.
  if (repoId !== undefined) await load(undefined).catch(unlessDamaged);
}

/** What the service adds to a search, from the engine's history and from its client. */
type FromService = Partial<Pick<SearchContext, 'changed' | 'pastLines'>> & { ownModel?: OwnModel };

export async function searchCode(
  context: SearcherContext,
  typed: string,
  params: SearchParams,
  given: FromService = {},
): Promise<SearchResult> {
  const isMessage =
    !params.readAs && readingOf(typed).readAs === 'query' && (await isMessageInCode(context, typed, params, given));
  const query = parseQuery(typed, isMessage ? 'text' : params.readAs);
  const verbatim = asVerbatim(query, typed, params.readAs);
  const exact = verbatim && (await searchFor(context, verbatim, params, given));
  return exact?.total?.lines ? exact : searchFor(context, query, params, given);
}

async function isMessageInCode(
  context: SearcherContext,
  typed: string,
  params: SearchParams,
  given: FromService,
): Promise<boolean> {
  if (!mayBeMessage(typed)) return false;
  const first = { ...params, mode: 'keyword', offset: 0, limit: 1 } as const;
  return (await searchFor(context, parseQuery(typed, 'text'), first, given)).hits[0]?.origin === 'message';
}

function searchFor(
  context: SearcherContext,
  query: Query,
  params: SearchParams,
  { ownModel, ...fromHistory }: FromService,
): Promise<SearchResult> {
  const choose = (all: RepoRecord[]): RepoRecord[] =>
    reposToSearch(all, query, params)
      .map((repo) => (ownModel ? withOwnModel(repo, ownModel) : repo))
      .map((repo) => versionToSearch(repo, query, context.client));
  return readRepos(context, choose, (read) => searchRepos(context, read, query, params, fromHistory));
}

async function searchRepos(
  context: SearcherContext,
  { repos, damaged, all, lacks }: ReposRead,
  query: Query,
  params: SearchParams,
  { changed = new Map(), pastLines }: FromService,
): Promise<SearchResult> {
  const { views, cache, vectorSearch, ports, client } = context;
  const [{ signal }, { regexWorkers, scanTimeoutMs }, stats, began] = [params, ports, emptyStats(), performance.now()];
  signal?.throwIfAborted();
  for (const repo of repos) {
    announceSearch(ports.bus, repo);
    wantBeforeSearch(lacks, repo, query, client);
  }
  lacks.require();
  const reader = cache.blocks.reader(stats);
  const corpus = await views.corpusOf(repos, reader);
  stats.ms.open = performance.now() - began;
  const [terms, scratch] = [new TermIndex(corpus, reader), new Scratch()];
  const tools = { views, cache, vectorSearch, reader, terms, scratch, regexWorkers, scanTimeoutMs };
  const scope = { repos, allRepos: all, corpus, changed, pastLines, lacks };
  const result = await search({ ...tools, ...scope, stats, signal, pace: pacer(signal, TURN_MS) }, query, params);
  // After a failure the arrays are not reused, since a part of the search may still be writing to them.
  scratch.giveBack();
  for (const repo of repos) {
    wantAfterSearch(lacks, repo, query, client, result);
    // A frame is checked against its function, which only a parsed file has.
    const framed = new Set(result.frames?.flatMap(({ repoId, path }) => (repoId === repo.id && path) || []));
    if (framed.size > 0) lacks.wantParsed(repo, await views.unparsed(repo, (path) => framed.has(path)));
  }

  const of = (kind: Note['kind'], messages: string[]): Note[] => messages.map((message) => ({ kind, message }));
  const notes = [
    ...of('query', query.notices),
    ...of('query', repos.length === 0 && all.length > 0 ? [NO_SUCH_REPO] : []),
    ...of(
      'damaged',
      damaged.map(({ name }) => `${name} was not searched: a part of its index is missing from storage.`),
    ),
    ...of(
      'index',
      noticesAboutRepos(
        repos.filter((repo) => !isDrafted(repo)),
        result.hits,
      ),
    ),
    ...repos.filter(isDrafted).flatMap((repo) => notesOnBuild(lacks, repo, query, result)),
    ...[...changed.values()].flatMap(({ notes }) => notes),
    ...result.notes,
  ];
  return { ...result, leftOut: { ...result.leftOut, damagedRepos: damaged.map(({ id }) => id) }, notes };
}

export function readFile(context: SearcherContext, repoId: string, path: string): Promise<IndexedFile> {
  const { views, cache } = context;
  return readNewest(context, repoId, async (repo, lacks) => {
    lacks.wantParsed(repo, await views.unparsed(repo, (one) => one === path));
    lacks.require();
    const namesakes = (await views.corpusOf([repo])).filesWithStem(nameWithoutExtension(path));
    const doc = namesakes.find((file) => file.path === path)?.content.doc;
    if (!doc) throw new TidemarkError('unknown-file', `${path} is not in the index of ${repo.name}.`);
    const [[text], [definitions]] = await Promise.all([cache.texts([doc]), cache.definitions([doc])]);
    return { path, text, language: doc.language, definitions, upstream: (await views.upstreamOf(repo))(path) };
  });
}

export function findInText({ ports }: SearcherContext, query: string, text: string): Promise<Span[]> {
  const parsed = parseQuery(query);
  return spansInText(ports, asVerbatim(parsed, query) ?? parseQuery(query, 'query'), text);
}
