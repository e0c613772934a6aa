/** Answers from stored records. It only reads, and shares no thread with a build. */

import { hasCode, TidemarkError } from '../../core/errors';
import type { FolderMap } from '../../core/graph/folder-map';
import { type ChosenModel, keyName } from '../../core/models/choice';
import { parseQuery } from '../../core/query/query';
import { Scratch } from '../../core/rank/scratch';
import type {
  Baseline,
  Changes,
  GraphExport,
  IndexedFile,
  Neighbourhood,
  Note,
  Place,
  Related,
  SearchOptions,
  SearchResult,
  SymbolUses,
} from '../api';
import { Explorer } from '../graph/explorer';
import type { SearchPorts } from '../ports';
import { parsed, SEARCH_OPTIONS } from '../repos/settings';
import type { RepoRecord } from '../storage/records';
import { readRepos, unknownRepo } from '../storage/repo-table';
import { Secrets } from '../storage/secrets';
import { Library } from './library';
import { Meaning } from './meaning';
import { noticesAbout } from './notices';
import { reposToSearch } from './scope';
import { search } from './search';

export class Searcher {
  readonly #ports: SearchPorts;
  readonly #library: Library;
  readonly #explorer: Explorer;
  readonly #secrets: Secrets;
  readonly #meaning: Meaning;
  #repos: Promise<RepoRecord[]> | undefined;
  #readers = 0;

  constructor(ports: SearchPorts) {
    this.#ports = ports;
    this.#secrets = new Secrets(ports);
    this.#library = new Library(ports.store);
    this.#explorer = new Explorer(ports.store, this.#library);
    this.#meaning = new Meaning(ports, this.#secrets);
  }

  /** Says that a repo may have changed. The caller does this, since only it knows which calls came before a search. */
  async invalidate(): Promise<void> {
    this.#repos = undefined;
  }

  /** A provider's key, for queries. */
  async holdKey(model: ChosenModel, key: string): Promise<void> {
    this.#secrets.hold(keyName(model), key);
  }

  /** Loads what searching needs. Without `fully`, that is all but the transformer, the cards and the texts. Unless `alone`, the other repos follow. */
  prepare(repoId: string | undefined, fully: boolean, { alone = false } = {}): Promise<void> {
    return this.#reading(repoId, async (all) => {
      const load = (id: string | undefined): Promise<void> =>
        this.#overWholeRepos(reposToSearch(all, parseQuery(''), id), async (repos) => {
          const corpus = await this.#library.corpusOf(repos);
          await this.#meaning.prepare(corpus, repos, fully);
          if (fully && (await this.#library.readAhead(corpus)) && repos.length === 1)
            await this.#explorer.relations(repos[0]);
        });
      if (all.length === 0) return;
      await load(repoId);
      if (repoId === undefined || alone) return;
      // Another repo's damage is for a search over that repo to report.
      await load(undefined).catch((error: unknown) => hasCode(error, 'storage-damaged') || Promise.reject(error));
    });
  }

  async search(typed: string, options: SearchOptions = {}): Promise<SearchResult> {
    const { repoId, ...wishes } = parsed(SEARCH_OPTIONS, options);
    const query = parseQuery(String(typed ?? ''));
    return this.#reading(repoId, (all) =>
      this.#overWholeRepos(reposToSearch(all, query, repoId), async (repos, damaged) => {
        const setting = {
          repos,
          corpus: await this.#library.corpusOf(repos),
          library: this.#library,
          meaning: this.#meaning,
          scratch: new Scratch(),
          regexRunner: this.#ports.regexRunner,
        };
        const result = await search(setting, query, wishes);
        // Not after a failure, when a part of the search may still be writing to them.
        setting.scratch.giveBack();
        const of = (kind: Note['kind'], messages: string[]): Note[] => messages.map((message) => ({ kind, message }));
        const matchesNoRepo = repos.length === 0 && all.length > 0;
        const notes = [
          ...of('query', query.notices),
          ...of('query', matchesNoRepo ? ['No indexed repo or ref matches the query’s repo: and rev: filters.'] : []),
          ...of(
            'damaged',
            damaged.map(({ name }) => `${name} was not searched: a part of its index is missing from storage.`),
          ),
          ...of('index', repos.flatMap(noticesAbout)),
          ...result.notes,
        ];
        const leftOut = { ...result.leftOut, damagedRepos: damaged.map(({ id }) => id) };
        return { ...result, leftOut, notes, notices: notes.map(({ message }) => message) };
      }),
    );
  }

  readFile(repoId: string, path: string): Promise<IndexedFile> {
    return this.#about(repoId, async (repo) => {
      const { files } = await this.#library.corpusOf([repo]);
      const doc = files.find((file) => file.path === path)?.content.doc;
      if (!doc) throw new TidemarkError('unknown-file', `${path} is not in the index of ${repo.name}.`);
      const [{ text, language, definitions }] = await this.#library.texts([doc.key]);
      return { path, text, language, definitions, upstream: (await this.#library.upstreamOf(repo))(path) };
    });
  }

  symbol(repoId: string, name: string): Promise<SymbolUses> {
    return this.#about(repoId, (repo) => this.#explorer.symbol(repo, String(name)));
  }

  findSymbols(typed: string): Promise<(Place & { repoId: string })[]> {
    return this.#reading(undefined, (all) =>
      this.#overWholeRepos(reposToSearch(all, parseQuery(''), undefined), (repos) =>
        this.#explorer.findSymbols(repos, typed),
      ),
    );
  }

  definitionAt(repoId: string, path: string, line: number, column: number): Promise<Related[]> {
    return this.#about(repoId, (repo) => this.#explorer.definitionAt(repo, path, line, column));
  }

  neighbourhood(repoId: string, path: string, line?: number): Promise<Neighbourhood> {
    return this.#about(repoId, (repo) => this.#explorer.neighbourhood(repo, path, line));
  }

  folderMap(repoId: string, folder = ''): Promise<FolderMap> {
    return this.#about(repoId, (repo) => this.#explorer.folderMap(repo, folder));
  }

  exportGraph(repoId: string): Promise<GraphExport> {
    return this.#about(repoId, (repo) => this.#explorer.export(repo));
  }

  changes(repoId: string, against: Baseline = 'previous'): Promise<Changes> {
    return this.#about(repoId, (repo, all) => this.#explorer.changes(repo, against, all));
  }

  changedText(
    repoId: string,
    path: string,
    against: Baseline = 'previous',
  ): Promise<{ before: string; after: string }> {
    return this.#about(repoId, (repo, all) => this.#explorer.changedText(repo, path, against, all));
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
      const damaged = await this.#library.damagedAmong(repos);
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
      this.#repos ??= readRepos(this.#ports.store);
      try {
        const all = await this.#repos;
        const segments = this.#library.keepOnly(all);
        if (this.#readers === 0) this.#meaning.keepOnly(segments);
        if (repoId !== undefined && !all.some(({ id }) => id === repoId)) throw unknownRepo(repoId);
        this.#readers++;
        return await read(all).finally(() => this.#readers--);
      } catch (error) {
        this.#repos = undefined;
        if (tries === 3 || !hasCode(error, 'storage-damaged', 'unknown-repo')) throw error;
      }
    }
  }
}
