/** Answers from stored records. It only reads, and shares no thread with a build. */
import { hasCode, TidemarkError } from '../../core/errors';
import { parseQuery } from '../../core/query/query';
import type { IndexedFile, SearchOptions, SearchResult } from '../api';
import type { SearchPorts } from '../ports';
import { parsed, SEARCH_OPTIONS } from '../repos/settings';
import type { RepoRecord } from '../storage/records';
import { readRepos, unknownRepo } from '../storage/repo-table';
import { Library } from './library';
import { Meaning } from './meaning';
import { noticesAbout } from './notices';
import { reposToSearch } from './scope';
import { search } from './search';

export class Searcher {
  readonly #ports: SearchPorts;
  readonly #library: Library;
  readonly #meaning: Meaning;
  #repos: Promise<RepoRecord[]> | undefined;

  constructor(ports: SearchPorts) {
    this.#ports = ports;
    this.#library = new Library(ports.store);
    this.#meaning = new Meaning(ports);
  }

  /** Says that a repo may have changed. The caller does this, since only it knows which calls came before a search. */
  async invalidate(): Promise<void> {
    this.#repos = undefined;
  }

  /** Loads what searching needs. Without `fully`, that is all but the transformer, the cards and the texts. */
  prepare(repoId: string | undefined, fully: boolean): Promise<void> {
    return this.#reading(repoId, async (all) => {
      const [everyday, alone] = [undefined, repoId].map((id) => reposToSearch(all, parseQuery(''), id));
      for (const repos of all.length === 0 ? [] : [everyday, alone]) {
        const corpus = await this.#library.corpusOf(repos);
        await this.#meaning.prepare(corpus, repos, fully);
        if (fully) await this.#library.readAhead(corpus);
      }
    });
  }

  async search(typed: string, options: SearchOptions = {}): Promise<SearchResult> {
    const { repoId, ...wishes } = parsed(SEARCH_OPTIONS, options);
    const query = parseQuery(String(typed ?? ''));
    return this.#reading(repoId, async (all) => {
      const repos = reposToSearch(all, query, repoId);
      const corpus = await this.#library.corpusOf(repos);
      const setting = {
        repos,
        corpus,
        library: this.#library,
        meaning: this.#meaning,
        regexRunner: this.#ports.regexRunner,
      };
      const result = await search(setting, query, wishes);
      const noRepo =
        repos.length === 0 && all.length > 0
          ? ['No indexed repo or ref matches the query’s repo: and rev: filters.']
          : [];
      return { ...result, notices: [...query.notices, ...noRepo, ...repos.flatMap(noticesAbout), ...result.notices] };
    });
  }

  readFile(repoId: string, path: string): Promise<IndexedFile> {
    return this.#reading(repoId, async (all) => {
      const repo = all.find(({ id }) => id === repoId) as RepoRecord;
      const { files } = await this.#library.corpusOf([repo]);
      const doc = files.find((file) => file.path === path)?.content.doc;
      if (!doc) throw new TidemarkError('unknown-file', `${path} is not in the index of ${repo.name}.`);
      const [{ text }] = await this.#library.texts([doc.key]);
      return { path, text, language: doc.language, upstream: (await this.#library.upstreamOf(repo))(path) };
    });
  }

  /** A record can be collected between reading a pointer and following it; the newer pointer then leads to all. */
  async #reading<T>(repoId: string | undefined, read: (all: RepoRecord[]) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      this.#repos ??= readRepos(this.#ports.store);
      try {
        const all = await this.#repos;
        this.#library.keepOnly(all);
        if (repoId !== undefined && !all.some(({ id }) => id === repoId)) throw unknownRepo(repoId);
        return await read(all);
      } catch (error) {
        this.#repos = undefined;
        if (tries === 3 || !hasCode(error, 'storage-damaged', 'unknown-repo')) throw error;
      }
    }
  }
}
