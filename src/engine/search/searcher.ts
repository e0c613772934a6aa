/** Answers searches from stored records. It only reads, and shares no thread with a build. */
import { definitionAround } from '../../core/chunking/outline';
import { remembered } from '../../core/collections';
import { hasCode, TidemarkError } from '../../core/errors';
import { readWords } from '../../core/query/words';
import type { Corpus } from '../../core/rank/corpus';
import { keywordEvidence } from '../../core/rank/keyword-evidence';
import { type RankedChunk, rank } from '../../core/rank/rank';
import type { Hit, IndexedFile, SearchOptions, SearchResult, Upstream } from '../api';
import { upstreamLookup } from '../freshness/describe';
import type { SearchPorts } from '../ports';
import { parsed, SEARCH_OPTIONS } from '../repos/settings';
import type { DocText, RepoRecord } from '../storage/records';
import { readRepos, unknownRepo } from '../storage/repo-table';
import { Library } from './library';
import { Meaning } from './meaning';
import { noticesAbout } from './notices';

export class Searcher {
  readonly #ports: SearchPorts;
  readonly #library: Library;
  readonly #meaning: Meaning;
  readonly #upstreams = new WeakMap<RepoRecord, Promise<(path: string) => Upstream>>();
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
    return this.#reading(repoId, async (repos, corpus) => {
      if (repos.length === 0) return;
      await this.#meaning.prepare(corpus, cardStamp(repos), fully);
      if (fully) await this.#library.readAhead(corpus);
    });
  }

  search(query: string, options: SearchOptions = {}): Promise<SearchResult> {
    const { repoId, limit, mode } = parsed(SEARCH_OPTIONS, options);
    return this.#reading(repoId, async (repos, corpus) => {
      const words = readWords(String(query));
      const notices = repos.flatMap(noticesAbout);
      if (words.terms.length === 0 || corpus.files.length === 0) return { hits: [], notices, terms: [] };

      const pending = mode === 'keyword' ? undefined : this.#meaning.evidence(corpus, words, cardStamp(repos));
      const modelNotice = pending && this.#meaning.notice;
      if (modelNotice) notices.push(modelNotice);
      const keyword = mode === 'meaning' && !modelNotice ? undefined : keywordEvidence(corpus, words);
      const ranked = rank(corpus, { keyword, ...(await pending) }, limit);
      return { hits: await this.#hits(repos, corpus, ranked), notices, terms: keyword?.terms ?? [] };
    });
  }

  readFile(repoId: string, path: string): Promise<IndexedFile> {
    return this.#reading(undefined, async (repos, corpus) => {
      const repo = repos.find(({ id }) => id === repoId);
      if (!repo) throw unknownRepo(repoId);
      const doc = corpus.files.find((file) => file.repoId === repoId && file.path === path)?.content.doc;
      if (!doc) throw new TidemarkError('unknown-file', `${path} is not in the index of ${repo.name}.`);
      const { text } = (await this.#library.texts([doc.key])).get(doc.key) as DocText;
      return { path, text, language: doc.language, upstream: (await this.#upstreamOf(repo))(path) };
    });
  }

  async #hits(repos: readonly RepoRecord[], corpus: Corpus, ranked: readonly RankedChunk[]): Promise<Hit[]> {
    const texts = await this.#library.texts(ranked.map(({ file }) => file.content.doc.key));
    const upstreams = new Map(
      await Promise.all(repos.map(async (repo) => [repo.id, await this.#upstreamOf(repo)] as const)),
    );
    return ranked.map(({ file: { repoId, path, content }, chunk, score }) => {
      const { text: whole, definitions } = texts.get(content.doc.key) as DocText;
      const text = whole.slice(corpus.column('start', chunk), corpus.column('end', chunk));
      const [startLine, endLine] = [corpus.column('startLine', chunk), corpus.column('endLine', chunk)];
      return {
        repoId,
        path,
        startLine,
        endLine,
        text,
        score,
        upstream: upstreams.get(repoId)?.(path) ?? 'unknown',
        language: content.doc.language,
        symbol: definitionAround(definitions, (startLine + endLine) >> 1)?.name,
      };
    });
  }

  #upstreamOf(repo: RepoRecord): Promise<(path: string) => Upstream> {
    return remembered(this.#upstreams, repo, async () =>
      upstreamLookup(repo, repo.check?.changedFiles ? await this.#ports.store.get('missing', repo.id) : undefined),
    );
  }

  /** A record can be collected between reading a pointer and following it; the newer pointer then leads to all. */
  async #reading<T>(repoId: string | undefined, read: (repos: RepoRecord[], corpus: Corpus) => Promise<T>): Promise<T> {
    for (let tries = 1; ; tries++) {
      this.#repos ??= readRepos(this.#ports.store);
      const all = await this.#repos;
      this.#library.keepOnly(all);
      const repos = repoId === undefined ? all : all.filter(({ id }) => id === repoId);
      try {
        if (repoId !== undefined && repos.length === 0) throw unknownRepo(repoId);
        return await read(repos, await this.#library.corpusOf(repos));
      } catch (error) {
        if (tries === 3 || !hasCode(error, 'storage-damaged', 'unknown-repo')) throw error;
        this.#repos = undefined;
      }
    }
  }
}

function cardStamp(repos: readonly RepoRecord[]): string {
  return JSON.stringify(repos.map(({ index }) => index?.cardsPending));
}
