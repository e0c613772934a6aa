/** The searcher's calls about a repo's code graph. Each exported function answers the call of its name. */
import { sum } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { callPath as findCallPath, MOST_VISITED } from '../../core/graph/call-path';
import { type FolderMap, mapFolder } from '../../core/graph/folder-map';
import { impactOf } from '../../core/graph/impact';
import type { GraphFile } from '../../core/graph/links';
import { positionOf, symbolAround } from '../../core/graph/positions';
import { declarationsOfSymbol, Relations } from '../../core/graph/relations';
import type { CodeSymbol } from '../../core/graph/scopes';
import { mentionOfName } from '../../core/query/mention';
import { parseQuery } from '../../core/query/query';
import { lastName } from '../../core/query/words';
import { recipeNumber } from '../../core/segment/segment';
import { counted } from '../../core/wording';
import type {
  Abortable,
  Baseline,
  CallPath,
  Changes,
  GraphExport,
  Neighbourhood,
  NeighbourhoodOptions,
  Outline,
  Overview,
  Place,
  Related,
  SearchParams,
  SymbolOptions,
  SymbolUses,
  WithNotices,
} from '../api';
import { searchCode } from '../search/handlers';
import { notSearched } from '../search/left-out';
import { readNewest, readRepo, readRepos, repoAmong, type SearcherContext } from '../search/reading';
import { type Chosen, reposToSearch } from '../search/scope';
import { isDrafted, type Lacks, noticesOnUnfinished, withDraft } from '../stages/lacks';
import { NAME_BYTES } from '../stages/want';
import type { RepoRecord } from '../storage/records';
import { isRepoId, type Overlay, versionOf, versionsToCompare } from './baselines';
import { changesBetween } from './changes';
import { resolveNameAt } from './definition-at';
import { wholeGraph } from './export';
import { fuzzyMatches } from './find-symbols';
import { GraphReader, PARSE_LIMITS, type ReaderOptions } from './graph-reader';
import type { Version } from './graphs';
import { outlineAt } from './outline';
import { summariseGraph } from './overview';
import { affectedFiles, affectedOf, callersOf, impactNotices, placeOf, relatedOf } from './places';
import type { StoredGraph } from './stored-graph';
import { testsToRun } from './tests-to-run';
import { symbolsMatching, symbolUses, usesOf } from './uses';

/** `findSymbols` holds every defined name of its repos in memory, so several repos may have this many files. */
const MOST_FILES_LISTED = 100_000;

const FIRST_RECIPE_WITH_FIELDS = 3;
/** A search that gives no hits, but lists the files that have any. */
const FILES_ONLY: SearchParams = {
  limit: 0,
  offset: 0,
  context: 0,
  countByFile: true,
  limitBy: 'hit',
  mode: 'keyword',
  explain: false,
  weak: false,
  without: [],
};

export function outline(context: SearcherContext, repoId: string, path: string): Promise<Outline> {
  return readNewest(context, repoId, (repo, lacks) => outlineAt(context, repo, path, lacks));
}

export function symbol(
  context: SearcherContext,
  repoId: string,
  typed: string,
  { signal, path, line }: SymbolOptions,
): Promise<SymbolUses> {
  return askAboutNames(context, repoId, { signal }, (relations) =>
    symbolUses(relations, typed, path ? { file: fileIn(relations, path), line } : undefined),
  );
}

export function definitionAt(
  context: SearcherContext,
  repoId: string,
  path: string,
  line: number,
  column: number,
): Promise<Related[]> {
  return readNewest(context, repoId, async (repo, lacks) => {
    const relations = new Relations(await newestReader(context, repo, lacks, {}));
    return resolveNameAt(relations, fileIn(relations, path), line, column);
  });
}

/** Describes the symbol that is defined on `line`, or else the whole file. */
export function neighbourhood(
  context: SearcherContext,
  repoId: string,
  path: string,
  line: number | undefined,
  { name, depth, signal }: NeighbourhoodOptions,
): Promise<Neighbourhood> {
  return askAboutNames(context, repoId, { signal }, async (relations) => {
    const file = fileIn(relations, path);
    const scopes = await relations.graph.source.parse(file);
    if (line !== undefined && scopes && line > scopes.lineStarts.length)
      throw new TidemarkError('bad-argument', `${path} has no line ${line}.`);
    const onLine = scopes?.symbols.filter(({ definition }) => definition.line === line) ?? [];
    const symbol =
      onLine.find((one) => one.name === name) ?? onLine[0] ?? (line && scopes && symbolAround(scopes, line));
    const node = symbol || file;
    const uses = symbol
      ? await usesOf(relations, symbol.name, declarationsOfSymbol(symbol), [placeOf(symbol)])
      : { references: [], unlinked: [], implementations: [], notices: [] };
    const known = await relations.callers(node);
    const callers = symbol && known.length === 0 ? await relations.possibleCallers(symbol) : known;
    const callees = await relations.callees(node);
    const reach = depth === 0 ? { reached: [] } : await impactOf(relations, [node], { furthest: depth });
    const impact = reach.reached.map(affectedOf);
    const files = affectedFiles(impact);
    return {
      place: placeOf(node),
      ...uses,
      callers: await callersOf(relations, symbol || undefined, callers),
      callees: callees.map(relatedOf),
      impact,
      affectedFiles: files,
      tests: files.flatMap(({ path, hasTests }) => (hasTests ? path : [])),
      notices: [...uses.notices, ...impactNotices(reach)],
    };
  });
}

export function callPath(
  context: SearcherContext,
  repoId: string,
  from: string,
  to: string,
  { signal }: Abortable,
): Promise<CallPath> {
  return askAboutNames(context, repoId, { signal }, async (relations, repo) => {
    const called = async (typed: string): Promise<CodeSymbol[]> => {
      const { symbols } = await symbolsMatching(relations, typed);
      if (symbols.length === 0) throw new TidemarkError('bad-argument', `Nothing in ${repo.name} defines “${typed}”.`);
      return symbols;
    };
    const { steps, gaveUp } = await findCallPath(relations, await called(from), await called(to));
    const none = gaveUp
      ? `The search stopped after ${counted(MOST_VISITED, 'symbol')}.`
      : 'Only linked uses were followed. A call through a variable, a callback or a library can still lead there.';
    return {
      steps: steps.map(({ use, ...edge }) => ({
        ...relatedOf(edge),
        ...(use && { usedAt: { path: use.scope.file.path, line: positionOf(use.scope.file, use.at).line } }),
      })),
      notices: steps.length === 0 ? [none] : [],
    };
  });
}

export function findSymbols(
  context: SearcherContext,
  typed: string,
  chosen: Chosen,
): Promise<(Place & { repoId: string })[]> {
  return readRepos(
    context,
    (all) => reposToSearch(all, parseQuery(''), chosen).map(withDraft),
    async ({ repos, lacks }) => {
      if (repos.length > 1 && sum(repos.map(({ index }) => index?.files ?? 0)) > MOST_FILES_LISTED)
        throw new TidemarkError(
          'too-large',
          'These repos have too many symbols to list. Name one repo, or search with symbol:.',
        );
      const byRepo = new Map<string, StoredGraph>();
      // Fuzzy matches can be in any file, so during a build only those that contain the name are all found.
      const mention = mentionOfName(lastName(typed), { mayBePart: true });
      for (const repo of repos) lacks.want(repo, { kind: 'mention', stage: 'syntax', mention, mostBytes: NAME_BYTES });
      lacks.require();
      for (const repo of repos) byRepo.set(repo.id, await graphOf(context, repo));
      return fuzzyMatches(byRepo, typed);
    },
  );
}

export function folderMap(
  context: SearcherContext,
  repoId: string,
  folder: string,
  { signal }: Abortable,
): Promise<FolderMap & WithNotices> {
  return askGraph(context, repoId, { signal, limit: PARSE_LIMITS.map }, async (relations) => ({
    ...(await mapFolder(relations, folder)),
    notices: [],
  }));
}

export function overview(context: SearcherContext, repoId: string, { signal }: Abortable): Promise<Overview> {
  return readRepo(context, repoId, async (repo) =>
    summariseGraph(await readerOf(context, await versionOf(context.views, repo), { signal, limit: 0 })),
  );
}

export function exportGraph(context: SearcherContext, repoId: string, { signal }: Abortable): Promise<GraphExport> {
  return askGraph<GraphExport>(
    context,
    repoId,
    { signal, limit: PARSE_LIMITS.export },
    async (relations, { index }) => ({
      format: 'tidemark-graph',
      version: 1,
      commit: index?.commit ?? null,
      ...(await wholeGraph(relations)),
      notices: [],
    }),
  );
}

/** The engine must have stored the baseline's docs first. */
export async function changesAgainst(
  context: SearcherContext,
  repoId: string,
  against: Baseline | Overlay,
  { signal }: Abortable,
): Promise<Changes> {
  const changes = await readRepo(context, repoId, async (repo, all) => {
    const other = isRepoId(against) ? repoAmong(all, against) : undefined;
    const { before, after, files, read, notices } = await versionsToCompare(context.views, repo, against, other);
    const [old, now] = [await readerOf(context, before, { signal }), await readerOf(context, after, { signal })];
    const found = await changesBetween(read, new Relations(old), new Relations(now));
    return withNotices(context, repo, now, {
      ...found,
      files,
      notices: [...notices, ...found.notices, ...old.notices],
    });
  });
  const filesMatching = async (query: string): Promise<{ path: string }[]> =>
    (await searchCode(context, query, { ...FILES_ONLY, repoId, signal })).files ?? [];
  return { ...changes, tests: await testsToRun(changes, filesMatching) };
}

/** `limit` is how many characters one call may parse. */
type ReadOptions = Abortable & { limit?: number };

async function readerOf(context: SearcherContext, version: Version, options: ReadOptions): Promise<GraphReader> {
  options.signal?.throwIfAborted();
  return readerOver(context, await context.graphs.of(version), options);
}

function readerOver(
  { cache, parsedFiles }: SearcherContext,
  graph: StoredGraph,
  { limit = PARSE_LIMITS.default, ...options }: ReadOptions & Pick<ReaderOptions, 'draft'>,
): GraphReader {
  return new GraphReader(graph, { cache, parsed: parsedFiles, limit, ...options });
}

async function graphOf({ graphs, views }: SearcherContext, repo: RepoRecord): Promise<StoredGraph> {
  return isDrafted(repo) ? graphs.ofDraft(repo) : graphs.of(await versionOf(views, repo));
}

async function newestReader(
  context: SearcherContext,
  repo: RepoRecord,
  lacks: Lacks,
  options: ReadOptions,
): Promise<GraphReader> {
  options.signal?.throwIfAborted();
  return readerOver(context, await graphOf(context, repo), {
    ...options,
    ...(isDrafted(repo) && { draft: { repo, lacks } }),
  });
}

/** A question that starts from a name or a place touches few files, so a running build can answer it. */
function askAboutNames<T extends WithNotices>(
  context: SearcherContext,
  repoId: string,
  options: ReadOptions,
  answer: (relations: Relations, repo: RepoRecord) => Promise<T>,
): Promise<T> {
  return readNewest(context, repoId, async (repo, lacks) => {
    const reader = await newestReader(context, repo, lacks, options);
    return withNotices(context, repo, reader, await answer(new Relations(reader), repo), lacks);
  });
}

function askGraph<T extends WithNotices>(
  context: SearcherContext,
  repoId: string,
  options: ReadOptions,
  answer: (relations: Relations, repo: RepoRecord) => Promise<T>,
): Promise<T> {
  return readRepo(context, repoId, async (repo) => {
    const reader = await readerOf(context, await versionOf(context.views, repo), options);
    return withNotices(context, repo, reader, await answer(new Relations(reader), repo));
  });
}

/** Adds what every answer must say: which files were not parsed, and which are not in the index at all. */
async function withNotices<T extends WithNotices>(
  { views }: SearcherContext,
  repo: RepoRecord,
  reader: GraphReader,
  answer: T,
  lacks?: Lacks,
): Promise<T> {
  const unread = await views.unread(repo);
  const notices = [
    ...noticesOnUnfinished(repo, lacks),
    ...(recipeNumber(repo.index?.recipe) < FIRST_RECIPE_WITH_FIELDS
      ? ['An earlier version built this index, and listed fewer definitions. An update would link more uses.']
      : []),
    ...answer.notices,
    ...reader.notices,
    ...(unread.length > 0 ? [notSearched({ count: unread.length, files: unread })] : []),
  ];
  return { ...answer, notices: [...new Set(notices)] };
}

function fileIn({ graph }: Relations, path: string): GraphFile {
  const file = graph.source.files.get(path);
  if (!file) throw new TidemarkError('unknown-file', `${path} is not in the index.`);
  return file;
}
