/** Answers from stored records. It only reads, and shares no thread with a build. */

import { hasCode, TidemarkError } from '../../core/errors';
import type { FolderMap } from '../../core/graph/folder-map';
import type { Span } from '../../core/keyword/highlight';
import { type ChosenModel, keyName } from '../../core/models/choice';
import { type OwnModel, withOwnModel } from '../../core/models/own-model';
import { tidyPath } from '../../core/paths';
import { parseQuery } from '../../core/query/query';
import { Scratch } from '../../core/rank/scratch';
import { TermIndex } from '../../core/rank/term-index';
import type {
  Abortable,
  Baseline,
  CallPath,
  Changes,
  Comparison,
  FileDiff,
  GraphExport,
  IndexedFile,
  Neighbourhood,
  NeighbourhoodOptions,
  Note,
  Noticed,
  Outline,
  Overview,
  Place,
  Related,
  SearchOptions,
  SearchResult,
  SymbolOptions,
  SymbolUses,
} from '../api';
import { ExternalSearch } from '../external/external-search';
import { ClientBound } from '../gate/client';
import type { Overlay } from '../graph/baselines';
import { Explorer, type GraphArguments } from '../graph/explorer';
import { outline } from '../graph/outline';
import { testsToRun } from '../graph/tests-to-run';
import type { ChangedPaths } from '../history/search';
import type { Client, SearchPorts } from '../ports';
import { GRAPH_ARGUMENTS, parsed, SEARCH_OPTIONS } from '../repos/settings';
import { unlessDamaged } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import { unknownRepo } from '../storage/repo-table';
import { Secrets } from '../storage/secrets';
import { emptyStats, type Scope, type Surroundings } from './context';
import { findInText } from './find-in-text';
import { IndexCache } from './index-cache';
import { noticesAboutRepos } from './notices';
import { type Chosen, NO_SUCH_REPO, reposToSearch } from './scope';
import { search } from './search';
import { SearchedRepos } from './searched-repos';
import { VectorSearch } from './vector-search';

interface SearchExtras {
  /** What the query's `changed:` filters stand for. */
  changed?: ChangedPaths;
  ownModel?: OwnModel;
}

/** What all clients share. */
function partsOver(ports: SearchPorts) {
  const [repos, secrets] = [new SearchedRepos(ports), new Secrets(ports)];
  const cache = new IndexCache(ports.store, {
    isBounded: ports.external !== undefined,
    corporaKept: ports.corporaKept,
  });
  return {
    repos,
    secrets,
    cache,
    explorer: new Explorer(cache, ports.parser),
    vectorSearch: new VectorSearch(ports, secrets, cache.blocks.reader()),
    external: ports.external && new ExternalSearch(ports, ports.external, () => repos.forget()),
  };
}

export class Searcher extends ClientBound {
  readonly #ports: SearchPorts;
  readonly #client: Client;
  readonly #repos: SearchedRepos;
  readonly #cache: IndexCache;
  readonly #explorer: Explorer;
  readonly #secrets: Secrets;
  readonly #vectorSearch: VectorSearch;
  readonly #external: ExternalSearch | undefined;

  constructor(ports: SearchPorts, client: Client = {}, parts = partsOver(ports)) {
    super((other) => new Searcher(ports, other, parts));
    this.#ports = ports;
    this.#client = client;
    this.#repos = parts.repos;
    this.#cache = parts.cache;
    this.#explorer = parts.explorer;
    this.#secrets = parts.secrets;
    this.#vectorSearch = parts.vectorSearch;
    this.#external = parts.external;
  }

  /** Says that a repo may have changed. The caller does this, since only it knows which calls came before a search. */
  async invalidate(): Promise<void> {
    this.#repos.forget();
  }

  /** A provider's key, for queries. Without `key`, the one in use stays in use even if it is deleted from the store. */
  async holdKey(model: ChosenModel, key?: string): Promise<void> {
    this.#secrets.hold(keyName(model), key ?? (await this.#secrets.get(keyName(model))) ?? '');
  }

  /** From now on, a search waits for the models and cards that it needs. Otherwise it does without, and says so. */
  async waitForModels(): Promise<void> {
    this.#vectorSearch.isPatient = true;
  }

  /** Loads what a search of this repo needs, and then what one of all repos does. The transformer waits for a sentence. */
  prepare(repoId: string | undefined, { readsAhead = false } = {}): Promise<void> {
    return this.#reading(repoId, async (all) => {
      const load = (id: string | undefined): Promise<void> =>
        this.#overWholeRepos(reposToSearch(all, parseQuery(''), { repoId: id }), async (repos) => {
          const corpus = await this.#cache.corpusOf(repos);
          await this.#vectorSearch.prepare(corpus, repos);
          if (readsAhead) await this.#cache.readAhead(corpus);
        });
      // With an external index, a search loads only what it needs.
      if (all.length === 0 || this.#external) return;
      await load(repoId);
      // Another repo's damage is for a search over that repo to report.
      if (repoId !== undefined) await load(undefined).catch(unlessDamaged);
    });
  }

  async search(
    typed: string,
    options: SearchOptions = {},
    { changed = new Map(), ownModel }: SearchExtras = {},
  ): Promise<SearchResult> {
    const { signal, ...params } = parsed(SEARCH_OPTIONS, options);
    const [query, stats] = [parseQuery(String(typed ?? '')), emptyStats()];
    const chosen = (all: RepoRecord[]): RepoRecord[] =>
      reposToSearch(all, query, params).map((repo) => (ownModel ? withOwnModel(repo, ownModel) : repo));
    const searchAmong = (all: RepoRecord[]): Promise<SearchResult> =>
      this.#overWholeRepos(chosen(all), async (repos, damaged) => {
        const { backtrack, scanPatienceMs } = this.#ports;
        const [cache, reader] = [this.#cache, this.#cache.blocks.reader(stats)];
        const surroundings = { repos, allRepos: all, cache, reader, stats, backtrack, scanPatienceMs, changed, signal };
        const began = performance.now();
        const searchIn = async (scope: Scope): ReturnType<typeof search> => {
          stats.ms.open += performance.now() - began;
          const [scratch, terms] = [new Scratch(), new TermIndex(scope.corpus, reader)];
          const found = await search({ ...surroundings, ...scope, terms, scratch }, query, params);
          // Not after a failure, when a part of the search may still be writing to them.
          scratch.giveBack();
          return found;
        };
        const result = await (this.#external?.within(surroundings, query, params, searchIn) ??
          this.#wholeScope(surroundings).then(searchIn));
        const of = (kind: Note['kind'], messages: string[]): Note[] => messages.map((message) => ({ kind, message }));
        const matchesNoRepo = repos.length === 0 && all.length > 0;
        const notes = [
          ...of('query', query.notices),
          ...of('query', matchesNoRepo ? [NO_SUCH_REPO] : []),
          ...of(
            'damaged',
            damaged.map(({ name }) => `${name} was not searched: a part of its index is missing from storage.`),
          ),
          ...of('index', noticesAboutRepos(repos, result.hits)),
          ...[...changed.values()].flatMap(({ notes }) => notes),
          ...result.notes,
        ];
        const leftOut = { ...result.leftOut, damagedRepos: damaged.map(({ id }) => id) };
        return { ...result, leftOut, notes };
      });
    if (!this.#external) return this.#reading(undefined, searchAmong);
    return this.#external.inTurn(await this.#reading(undefined, async (all) => chosen(all)), query, async () => {
      signal?.throwIfAborted();
      return this.#reading(undefined, searchAmong);
    });
  }

  readFile(repoId: string, path: string): Promise<IndexedFile> {
    return this.#about(repoId, async (repo) => {
      const { files } = await this.#cache.corpusOf([repo]);
      const doc = files.find((file) => file.path === path)?.content.doc;
      if (!doc) throw new TidemarkError('unknown-file', `${path} is not in the index of ${repo.name}.`);
      const [[text], [definitions]] = await Promise.all([this.#cache.texts([doc]), this.#cache.definitions([doc])]);
      return { path, text, language: doc.language, definitions, upstream: (await this.#cache.upstreamOf(repo))(path) };
    });
  }

  outline(repoId: string, path = ''): Promise<Outline> {
    return this.#about(repoId, (repo) => outline(this.#cache, repo, tidyPath(String(path))));
  }

  symbol(repoId: string, name: string, options: SymbolOptions = {}): Promise<SymbolUses> {
    return this.#about(repoId, (repo) => this.#explorer.symbol(repo, String(name), checked(options)));
  }

  overview(repoId: string, options: Abortable = {}): Promise<Overview> {
    return this.#about(repoId, (repo) => this.#explorer.overview(repo, checked(options)));
  }

  findInText(query: string, text: string): Promise<Span[]> {
    return findInText(this.#ports, parseQuery(String(query)), String(text));
  }

  async findSymbols(typed: string, options: Chosen = {}): Promise<(Place & { repoId: string })[]> {
    const chosen = parsed(SEARCH_OPTIONS, options);
    return this.#reading(undefined, (all) =>
      this.#overWholeRepos(reposToSearch(all, parseQuery(''), chosen), (repos) => {
        if (this.#external?.isWide(repos))
          throw new TidemarkError(
            'too-large',
            'These repos have too many symbols to list. Name one repo, or search with symbol:.',
          );
        return this.#explorer.findSymbols(repos, typed);
      }),
    );
  }

  definitionAt(repoId: string, path: string, line: number, column: number): Promise<Related[]> {
    return this.#about(repoId, (repo) => this.#explorer.definitionAt(repo, path, line, column));
  }

  neighbourhood(
    repoId: string,
    path: string,
    line?: number,
    options: NeighbourhoodOptions = {},
  ): Promise<Neighbourhood> {
    return this.#about(repoId, (repo) => this.#explorer.neighbourhood(repo, path, checked({ ...options, line })));
  }

  callPath(repoId: string, from: string, to: string, options: Abortable = {}): Promise<CallPath> {
    return this.#about(repoId, (repo) => this.#explorer.callPath(repo, String(from), String(to), checked(options)));
  }

  folderMap(repoId: string, folder = '', options: Abortable = {}): Promise<FolderMap & Noticed> {
    return this.#about(repoId, (repo) => this.#explorer.folderMap(repo, checked({ ...options, folder })));
  }

  exportGraph(repoId: string, options: Abortable = {}): Promise<GraphExport> {
    return this.#about(repoId, (repo) => this.#explorer.export(repo, checked(options)));
  }

  async changes(repoId: string, against: Baseline | Overlay = 'previous', options: Abortable = {}): Promise<Changes> {
    const changes = await this.#about(repoId, (repo, all) =>
      this.#explorer.changes(repo, against, all, checked(options)),
    );
    const counting = { repoId, countByFile: true, lineLimit: 0, signal: options.signal };
    return {
      ...changes,
      tests: await testsToRun(changes, async (query) => (await this.search(query, counting)).files ?? []),
    };
  }

  compare(repoId: string, against: Baseline = 'previous'): Promise<Comparison> {
    return this.#about(repoId, (repo, all) => this.#explorer.compare(repo, against, all));
  }

  diff(repoId: string, path: string, against: Baseline = 'previous', oldPath = path): Promise<FileDiff> {
    return this.#about(repoId, (repo, all) => this.#explorer.diff(repo, { path, oldPath }, against, all));
  }

  async #wholeScope({ repos, reader }: Surroundings): Promise<Scope> {
    const corpus = await this.#cache.corpusOf(repos, reader);
    return {
      corpus,
      notes: [],
      retrievers: {
        byKeywords: ({ retriever }) => retriever,
        byMeaning: (words, scratch) => this.#vectorSearch.evidence(corpus, repos, words, scratch),
      },
    };
  }

  /** Reads without the repos that turn out to have lost records, unless that leaves none. */
  async #overWholeRepos<T>(
    repos: RepoRecord[],
    read: (whole: RepoRecord[], damaged: RepoRecord[]) => Promise<T>,
  ): Promise<T> {
    try {
      return await read(repos, []);
    } catch (error) {
      if (repos.length < 2 || !hasCode(error, 'storage-damaged')) throw error;
      const damaged = await this.#cache.damagedAmong(repos);
      if (damaged.length === 0 || damaged.length === repos.length) throw error;
      return read(
        repos.filter((repo) => !damaged.includes(repo)),
        damaged,
      );
    }
  }

  #about<T>(repoId: string, read: (repo: RepoRecord, all: RepoRecord[]) => Promise<T>): Promise<T> {
    return this.#reading(String(repoId), (all) => read(all.find(({ id }) => id === repoId) as RepoRecord, all));
  }

  /** A record can be collected between reading a pointer and following it; the newer pointer then leads to all. */
  async #reading<T>(repoId: string | undefined, read: (all: RepoRecord[]) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      try {
        const all = await this.#repos.viewsFor(this.#client);
        if (this.#repos.readers === 0) this.#vectorSearch.keepOnly(this.#cache.keepOnly(all), this.#cache.isOpen);
        if (repoId !== undefined && !all.some(({ id }) => id === repoId)) throw unknownRepo(repoId);
        this.#repos.readers++;
        return await read(all).finally(() => this.#repos.readers--);
      } catch (error) {
        this.#repos.forget();
        if (hasCode(error, 'storage-damaged')) this.#explorer.forget();
        if (tries === 3 || !hasCode(error, 'storage-damaged', 'unknown-repo')) throw error;
      }
    }
  }
}

function checked(asked: object | null): GraphArguments {
  const { line, depth, name, path, folder, signal } = parsed(GRAPH_ARGUMENTS, asked ?? {});
  return {
    line: line ?? undefined,
    depth: depth ?? undefined,
    name: name ?? undefined,
    path: path ? tidyPath(path) : undefined,
    signal: signal ?? undefined,
    folder: tidyPath(folder),
  };
}
