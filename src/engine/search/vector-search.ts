/** What the models say about a query: the closeness of chunks, and of file cards. */
import pLimit from 'p-limit';
import { sleep } from '../../core/async';
import { groupBy, remembered } from '../../core/collections';
import { hasCode, toFailure } from '../../core/errors';
import { type ChosenModel, chunkKey, embedsCards, fingerprintOf, isRemote, keyName } from '../../core/models/choice';
import type { Words } from '../../core/query/words';
import type { Corpus, CorpusFile, CorpusPart } from '../../core/rank/corpus';
import { type RankInput, zScores } from '../../core/rank/rank';
import { retrieverOver } from '../../core/rank/retriever';
import type { Scratch } from '../../core/rank/scratch';
import { allCosines, retrieverBySigns } from '../../core/rank/vector-retriever';
import type { SegmentReader } from '../../core/segment/reader';
import type { SegmentId } from '../../core/segment/segment';
import { cardKey } from '../../core/vector/card';
import { cosineOf, type ScannableMatrix, type Vector } from '../../core/vector/vectors';
import { lacksManyCards, type WantedCard } from '../build/pending-cards';
import { Loadable } from '../loadable';
import type { Embedder, Scanner, SearchPorts } from '../ports';
import { damaged } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import { hasIndexMoved } from '../storage/repo-table';
import type { Secrets } from '../storage/secrets';
import { readAsStored, vectorsKey } from '../storage/segment-files';
import { type KeyedMatrix, KeyedVectors } from './keyed-vectors';

export interface Closeness extends Pick<RankInput, 'vectors' | 'cards' | 'scoreCardsOf'> {
  notices: string[];
  /** Some chunks cannot be found by meaning. */
  isDegraded: boolean;
}

/** Brings a chosen model's cosines, whose range is its own, to the range of the word table's. */
const COSINE_PER_Z = 0.15;
/** Below this many chunks, computing every cosine takes only a few milliseconds. */
const EXACT_BELOW_CHUNKS = 100_000;
/** While many cards are pending, this many of a search's best files are compared by their cards. */
const BEST_FILES = 50;
/** While cards are being made, their matrix is built again each time this share of the files has got one. */
const REBUILD_SHARE = 1 / 128;

export class VectorSearch {
  readonly #ports: SearchPorts;
  readonly #secrets: Secrets;
  readonly #reader: SegmentReader;
  readonly #table: Loadable<{ embedder: { embed(text: string): Vector }; scanner: Scanner }>;
  readonly #transformer: Loadable<Vector>;
  readonly #localModels = new Map<string, Loadable<Embedder>>();
  readonly #matrices = new Map<SegmentId, ScannableMatrix>();
  /** A few load at a time, since each is in memory twice meanwhile. */
  readonly #loads = pLimit(2);
  readonly #keyed: KeyedVectors;
  /** Providers whose last answer came too late for its search. */
  readonly #overdue = new Set<string>();
  /** The cards that the last searches' best files lacked. */
  #wanted: WantedCard[] = [];
  /** Whether a search waits for models and cards to load. If not, it runs without them, and an event follows. */
  waitsForModels = false;

  constructor(ports: SearchPorts, secrets: Secrets, reader: SegmentReader) {
    this.#reader = reader;
    this.#ports = ports;
    this.#secrets = secrets;
    this.#keyed = new KeyedVectors(ports);
    this.#table = this.#loadable(async () => {
      const [embedder, scanner] = await Promise.all([ports.loadWordEmbedder(), ports.loadScanner()]);
      return { embedder, scanner };
    });
    this.#transformer = this.#loadable(() => ports.queryModel.embed('ready'));
  }

  /** No search may be under way. */
  keepOnly(segments: ReadonlySet<SegmentId>, isOpen: (corpus: Corpus) => boolean): void {
    this.#keyed.releaseUnused(isOpen);
    for (const [id, matrix] of this.#matrices) if (!segments.has(id) && this.#matrices.delete(id)) matrix.release();
  }

  takeWantedCards(): WantedCard[] {
    return this.#wanted.splice(0);
  }

  /** Loads what a search by meaning needs, except the transformer, which loads when a query is a sentence. */
  async prepare(corpus: Corpus, repos: readonly RepoRecord[]): Promise<void> {
    await this.#table.load();
    const scanner = this.#table.value?.scanner;
    if (!scanner) return;
    await Promise.all([this.#loadMatrices(corpus, scanner), this.#allCards(corpus, repos, scanner)?.loading]);
    for (const { servingModel: model } of repos) {
      if (model)
        await Promise.all([
          this.#vectorsOf(corpus, repos, scanner, model).loading,
          !isRemote(model) && this.#localModel(model).load(),
        ]);
    }
  }

  async evidence(corpus: Corpus, repos: readonly RepoRecord[], words: Words, scratch: Scratch): Promise<Closeness> {
    if (this.waitsForModels) await this.prepare(corpus, repos);
    const table = this.#table.peek();
    if (!table) return { notices: [unavailable('the model', this.#table.problem?.message)], isDegraded: true };
    const keyed = words.identifier ? undefined : this.#allCards(corpus, repos, table.scanner);
    await keyed?.assembled;
    const cards = keyed?.matrix;
    if (cards && this.waitsForModels) await this.#transformer.load();
    // Started first, so that the transformer works while this thread scans.
    const sentence = cards && this.#transformer.peek() ? this.#embedSentence(words.text) : undefined;
    await this.#loadMatrices(corpus, table.scanner);
    const query = table.embedder.embed(words.text);
    const matrices = corpus.parts.map(({ segment }) => this.#matrices.get(segment.id));
    const withChosenModel = repos.filter(({ servingModel }) => servingModel);
    const isExact = withChosenModel.length > 0 || corpus.liveChunks < EXACT_BELOW_CHUNKS;
    const cosines = isExact ? allCosines(corpus, matrices, query, scratch) : undefined;
    const byCard = scratch.zeros(corpus.files.length);
    const vector = await sentence;
    if (vector && cards) zScores(cards.cosines(vector, byCard));

    const notices = this.#noticesOnLostVectors(corpus, repos);
    for (const group of groupBy(withChosenModel, ({ servingModel }) =>
      fingerprintOf(servingModel as ChosenModel),
    ).values())
      if (cosines) await this.#overlay({ cosines, cards: byCard, notices }, corpus, group, words, table.scanner);
    const isDegraded = notices.length > 0;
    // Vectors that were collected after a merge are not lost. This error makes the searcher retry on the new pointer.
    for (const repo of isDegraded ? repos : []) if (await hasIndexMoved(this.#ports.store, repo)) throw damaged();
    const { problem } = this.#transformer;
    const usesFewCards = !words.identifier && !keyed;
    if (((cards && !sentence) || (usesFewCards && problem)) && !isDegraded)
      notices.push(withoutCards(problem?.message));
    let scoring: Promise<void> | undefined;
    return {
      vectors: cosines ? retrieverOver(cosines) : retrieverBySigns(corpus, matrices, query, scratch),
      cards: byCard,
      ...(usesFewCards && { scoreCardsOf: (best) => (scoring ??= this.#scoreFewCards(best, repos, words, byCard)) }),
      notices,
      isDegraded,
    };
  }

  /** Returns undefined while a repo lacks many cards. */
  #allCards(corpus: Corpus, repos: readonly RepoRecord[], scanner: Scanner): KeyedMatrix | undefined {
    if (repos.some(({ index }) => lacksManyCards(this.#ports, index))) return undefined;
    return this.#vectorsOf(corpus, repos, scanner);
  }

  /**
   * Compares the best files' cards only with one another, so that a file without one counts as their average. Against
   * all cards, nearly every good file would gain by having one.
   */
  async #scoreFewCards(
    ranked: readonly CorpusFile[],
    repos: readonly RepoRecord[],
    words: Words,
    scores: Float32Array,
  ): Promise<void> {
    const { store, fingerprints } = this.#ports;
    const withOwnCards = repos.flatMap(({ id, servingModel }) => (servingModel && embedsCards(servingModel) ? id : []));
    const best = ranked.filter(({ repoId }) => !withOwnCards.includes(repoId)).slice(0, BEST_FILES);
    const keys = best.map(({ path, content }) => cardKey(fingerprints.cards, path, content.doc));
    const cards = await store.getMany('cards', keys);
    const lacking = best.flatMap(({ repoId }, i) => (cards[i] ? [] : { repoId, key: keys[i] }));
    this.#wanted = [...lacking, ...this.#wanted.slice(0, BEST_FILES)];
    if (lacking.length === best.length) return;
    if (this.waitsForModels) await this.#transformer.load();
    const sentence = this.#transformer.peek() && (await this.#embedSentence(words.text));
    if (!sentence) return;
    const cosines = Float32Array.from(cards, (card) => (card ? cosineOf(sentence, card) : 0));
    for (const [i, score] of zScores(cosines).entries()) scores[best[i].index] = score;
  }

  #noticesOnLostVectors({ parts }: Corpus, repos: readonly RepoRecord[]): string[] {
    const lacking = parts.filter(({ segment }) => !this.#matrices.has(segment.id)).map(({ segment }) => segment.id);
    return repos
      .filter(
        ({ index }) => index && index.embedded === index.chunks && lacking.some((id) => index.segments.includes(id)),
      )
      .map(
        ({ name }) =>
          `${name}: some vectors are missing from storage, so parts can be found by keywords only. An update repairs it.`,
      );
  }

  /** Replaces the built-in scores with a chosen model's for the repos that it serves, as comparable z-scores. */
  async #overlay(
    { cosines, cards, notices }: { cosines: Float32Array; cards: Float32Array; notices: string[] },
    corpus: Corpus,
    repos: RepoRecord[],
    words: Words,
    scanner: Scanner,
  ): Promise<void> {
    const model = repos[0].servingModel as ChosenModel;
    const keyed = this.#vectorsOf(corpus, repos, scanner, model);
    await keyed.assembled;
    const { matrix } = keyed;
    let scores: Float32Array | undefined;
    let problem: string | undefined;
    try {
      const query = matrix && (await this.#embedQuery(model, words.text));
      scores = query && zScores(matrix.cosines(query));
      problem = this.#localModels.get(fingerprintOf(model))?.problem?.message;
    } catch (error) {
      problem = toFailure(error).message;
    }
    if (!scores) notices.push(unavailable(model.name, problem));
    for (const { index, content, repoId } of corpus.files) {
      if (!repos.some(({ id }) => id === repoId)) continue;
      if (!scores || embedsCards(model)) cards[index] = scores?.[index] ?? 0;
      if (scores && embedsCards(model)) continue;
      for (let chunk = content.first; chunk < content.end; chunk++)
        cosines[chunk] = COSINE_PER_Z * (scores?.[chunk] ?? 0);
    }
  }

  async #embedQuery(model: ChosenModel, text: string): Promise<Vector | undefined> {
    if (!isRemote(model)) return (await this.#localModel(model).peek()?.embed([text], 'query'))?.[0];
    const { models, bus, providerTimeoutMs } = this.#ports;
    const request = models(model, model.key ?? (await this.#secrets.get(keyName(model)))).embed([text], 'query');
    const answered = new AbortController();
    const vectors = await Promise.race([request, sleep(providerTimeoutMs, answered.signal)]).finally(() =>
      answered.abort(),
    );
    // A late request is not aborted, since Ollama would stop loading the model. Its answer prompts one more search.
    const fingerprint = fingerprintOf(model);
    if (vectors) this.#overdue.delete(fingerprint);
    else if (!this.#overdue.has(fingerprint)) {
      this.#overdue.add(fingerprint);
      request.then(
        () => bus.send({ type: 'search-improved' }),
        () => {},
      );
    }
    return vectors?.[0];
  }

  #localModel(model: ChosenModel): Loadable<Embedder> {
    const load = async (): Promise<Embedder> => {
      const embedder = this.#ports.models(model, undefined);
      await embedder.embed(['ready'], 'query');
      return embedder;
    };
    return remembered(this.#localModels, fingerprintOf(model), () => this.#loadable(load));
  }

  /** If the model has crashed, this search runs without cards, and the next one restarts the model. */
  async #embedSentence(text: string): Promise<Vector | undefined> {
    try {
      return await this.#ports.queryModel.embed(text);
    } catch (error) {
      if (hasCode(error, 'worker-crashed', 'asset-unavailable')) return undefined;
      throw error;
    }
  }

  async #loadMatrices(corpus: Corpus, scanner: Scanner): Promise<void> {
    const { store, fingerprints } = this.#ports;
    const isMissing = ({ segment }: CorpusPart): boolean => !this.#matrices.has(segment.id);
    const load = async (part: CorpusPart): Promise<void> => {
      const { id } = part.segment;
      const matrix = isMissing(part) && (await readAsStored(store, vectorsKey(fingerprints.chunks, id)));
      if (matrix && isMissing(part)) this.#matrices.set(id, scanner.load(matrix));
    };
    await Promise.all(corpus.parts.filter(isMissing).map((part) => this.#loads(load, part)));
  }

  /** Returns the vectors of a chosen model, or else the built-in model's cards. */
  #vectorsOf(corpus: Corpus, repos: readonly RepoRecord[], scanner: Scanner, model?: ChosenModel): KeyedMatrix {
    const fingerprint = model ? fingerprintOf(model) : this.#ports.fingerprints.cards;
    const served = repos.filter(
      ({ servingModel }) => !model || (servingModel && fingerprintOf(servingModel) === fingerprint),
    );
    const stamp = JSON.stringify(
      served.map(({ index, modelWork }) => [
        index?.builtAt,
        model
          ? modelWork?.done
          : index && [Math.ceil(index.cardsPending / Math.ceil(index.files * REBUILD_SHARE)), index.cardsLostAt],
      ]),
    );
    return this.#keyed.of(corpus, fingerprint, stamp, scanner, async () => {
      if (!model || embedsCards(model))
        return corpus.files.map(({ path, content: { doc } }) =>
          doc.chunkCount > 0 ? cardKey(fingerprint, path, doc) : undefined,
        );
      const hashes = await Promise.all(corpus.parts.map(({ segment }) => this.#reader.hashes(segment)));
      return corpus.parts.flatMap(({ base }, part) =>
        Array.from(hashes[part], (hash, i) =>
          corpus.docOfChunk[base + i] < 0 ? undefined : chunkKey(fingerprint, hash),
        ),
      );
    });
  }

  /** Sends 'search-improved' after the value is in place, so that the search that follows finds the value. */
  #loadable<T>(load: () => Promise<T>): Loadable<T> {
    return new Loadable(() =>
      load().finally(() => setTimeout(() => this.#ports.bus.send({ type: 'search-improved' }))),
    );
  }
}

function unavailable(model: string, problem: string | undefined): string {
  return problem ? `Keywords only: ${model} is not available. ${problem}` : `Keywords only, while ${model} loads.`;
}

export function withoutCards(problem: string | undefined): string {
  return problem
    ? `File summaries are not used: their model is not available. ${problem}`
    : 'File summaries are not used yet, while their model loads.';
}
