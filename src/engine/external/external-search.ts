/** Searching with an external index: it gives the candidates, and they are ranked as in any other search. */

import pLimit from 'p-limit';
import { memoiseAsync } from '../../core/async';
import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import type { Query } from '../../core/query/query';
import type { Words } from '../../core/query/words';
import type { Corpus } from '../../core/rank/corpus';
import { zScores } from '../../core/rank/rank';
import { cosineOf, type Vector } from '../../core/vector/vectors';
import { counted, listed } from '../../core/wording';
import type { Note, SearchParams } from '../api';
import type { SearchPorts } from '../ports';
import type { Retrievers, Scope, SearchInputs } from '../search/context';
import { countFiles } from '../search/index-cache';
import { isRanked } from '../search/search';
import { withoutCards } from '../search/vector-search';
import type { RepoRecord } from '../storage/records';
import { namesDefined } from './defined-names';
import { gatherMatches } from './gather-matches';
import { gatherRanked } from './gather-ranked';
import type { ExternalReader, Probe } from './port';
import { type Candidates, candidatesIn, chunksOfRows, retrieverOf } from './retriever';
import { StoredVectors } from './stored-vectors';

const MOST_FILES_OPENED = 8000;
const REPOS_NAMED = 3;

export class ExternalSearch {
  readonly #ports: SearchPorts;
  readonly #external: ExternalReader;
  readonly #vectors: StoredVectors;
  readonly #embedder: SearchPorts['loadWordEmbedder'];
  /** Each search holds a corpus in memory, so few run at once. Each kind queues separately from the slower ones. */
  readonly #queues = { ranked: pLimit(4), wideRanked: pLimit(4), wideExact: pLimit(2) };
  readonly #onPointersMoved: () => void;
  #generation = 0;

  constructor(ports: SearchPorts, external: ExternalReader, onPointersMoved: () => void) {
    // An index has one searcher at a time. The previous one may have died and left its leases behind.
    void external.endAllSearches();
    this.#onPointersMoved = onPointersMoved;
    this.#ports = ports;
    this.#external = external;
    this.#vectors = new StoredVectors(ports);
    this.#embedder = memoiseAsync(ports.loadWordEmbedder);
  }

  /** Whether the repos have too many files to open together. A single repo is always opened whole. */
  isWide(repos: readonly RepoRecord[]): boolean {
    return repos.length > 1 && countFiles(repos) > (this.#ports.mostFilesOpened ?? MOST_FILES_OPENED);
  }

  /** Queues a search. It must reread the repos' pointers, since an old snapshot's rows can be collected meanwhile. */
  enqueue<T>(repos: readonly RepoRecord[], query: Query, search: () => Promise<T>): Promise<T> {
    if (isRanked(query)) return this.#queues[this.isWide(repos) ? 'wideRanked' : 'ranked'](() => this.#leased(search));
    return this.isWide(repos) ? this.#queues.wideExact(search) : search();
  }

  /** However long a search takes, the rows of the snapshots that it reads stay in the index. */
  async #leased<T>(search: () => Promise<T>): Promise<T> {
    const { id, generation } = await this.#external.beginSearch();
    try {
      if (generation !== this.#generation) this.#onPointersMoved();
      this.#generation = generation;
      return await search();
    } catch (error) {
      if (!hasCode(error, 'retriever-unavailable')) throw error;
      const message = `Ranked search is not available now. ${toFailure(error).message} A "phrase" in double quotes, a /regex/ and symbol: still work.`;
      throw new TidemarkError('retriever-unavailable', message, { cause: error });
    } finally {
      await this.#external.endSearch(id);
    }
  }

  /** Returns the files to rank: the whole repos, or for a wide search only the files that can be hits. */
  async scopeFor(context: SearchInputs, query: Query, params: SearchParams): Promise<Scope> {
    const { repos, cache, reader } = context;
    const notes = isRanked(query) ? await this.#notesOnUnfilled(repos) : [];
    if (!this.isWide(repos)) {
      const corpus = await cache.corpusOf(repos, reader);
      return {
        corpus,
        retrievers: this.#retrievers(corpus, (probe) => candidatesIn(corpus, this.#external, probe)),
        notes,
      };
    }
    const definedNames = await namesDefined(context, query);
    const wide = { ...context, definedNames };
    const gathered = isRanked(query)
      ? await gatherRanked({ ...wide, external: this.#external, embedder: await this.#embedder() }, query, params)
      : await gatherMatches(wide, query, params);
    const { corpus, rows } = gathered;
    const candidates = (probe: Probe) => async (): Promise<number[]> =>
      chunksOfRows(corpus, rows?.['vector' in probe ? 'byVector' : 'byTerms'] ?? []);
    return {
      ...gathered,
      definedNames,
      retrievers: this.#retrievers(corpus, candidates),
      notes: [...notes, ...gathered.notes],
    };
  }

  #retrievers(corpus: Corpus, candidatesFor: (probe: Probe) => Candidates): Retrievers {
    return {
      byKeywords: ({ terms, shares, retriever }) =>
        retrieverOf(candidatesFor({ terms: new Map(terms.map((term, i) => [term, shares[i]])) }), retriever.scores),
      byMeaning: async (words, scratch) => {
        const vector = (await this.#embedder()).embed(words.text);
        const scores = (chunks: readonly number[]): Promise<number[]> => this.#vectors.ofChunks(corpus, vector, chunks);
        const cards = scratch.zeros(corpus.files.length);
        const notices = await this.#scoreCards(corpus, words, cards);
        return { vectors: retrieverOf(candidatesFor({ vector }), scores), cards, notices, isDegraded: false };
      },
    };
  }

  /** Fills `scores` by file. Returns a notice if the cards' model is unavailable. */
  async #scoreCards(corpus: Corpus, words: Words, scores: Float32Array): Promise<string[]> {
    const cards = words.identifier ? [] : await this.#vectors.cardsOf(corpus);
    if (!cards.some(Boolean)) return [];
    let sentence: Vector;
    try {
      sentence = await this.#ports.queryModel.embed(words.text);
    } catch (error) {
      if (hasCode(error, 'worker-crashed', 'asset-unavailable')) return [withoutCards(toFailure(error).message)];
      throw error;
    }
    for (const [file, card] of cards.entries()) if (card) scores[file] = cosineOf(sentence, card);
    zScores(scores);
    return [];
  }

  /** Returns a note on the repos whose rows are still being written. Rejects if that is true of all of them. */
  async #notesOnUnfilled(repos: readonly RepoRecord[]): Promise<Note[]> {
    const filled = new Set(await this.#external.filledRepos());
    const indexed = repos.filter(({ index }) => index);
    const unfilled = indexed.filter(({ id }) => !filled.has(id));
    if (unfilled.length === 0) return [];
    const which =
      unfilled.length > REPOS_NAMED ? counted(unfilled.length, 'repo') : listed(unfilled.map(({ name }) => name));
    const why = `Milvus is being filled with the chunks of ${which}`;
    if (unfilled.length === indexed.length) throw new TidemarkError('retriever-unavailable', `${why}.`);
    return [{ kind: 'index', message: `${why}, so ranked hits from there can be missing.` }];
  }
}
