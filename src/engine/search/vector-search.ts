/** What the models say about a query: the closeness of chunks, and of file cards. */
import { groupBy } from '../../core/collections';
import { toFailure } from '../../core/errors';
import { type ChosenModel, chunkKey, embedsCards, fingerprintOf, isRemote } from '../../core/models/choice';
import type { Words } from '../../core/query/words';
import type { Corpus, CorpusFile, CorpusPart } from '../../core/rank/corpus';
import { type RankInput, zScores } from '../../core/rank/rank';
import { type Retriever, retrieverOf, retrieverOver } from '../../core/rank/retriever';
import { allCosines, shortlistBySigns, someCosines, type VectorQuery } from '../../core/rank/vector-retriever';
import type { SegmentReader } from '../../core/segment/reader';
import { cardKey } from '../../core/vector/card';
import type { AnyMatrix, Scanner } from '../../core/vector/scanner';
import { cosineOf, type Vector } from '../../core/vector/vectors';
import { lacksManyCards, type WantedCard } from '../build/pending-cards';
import { noticesOnUnfilled, shortlistIn } from '../external/shortlist';
import type { SearchPorts } from '../ports';
import { damaged } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import { hasIndexMoved } from '../storage/repo-table';
import type { Secrets } from '../storage/secrets';
import { ChunkVectors } from './chunk-vectors';
import { type KeyedMatrix, KeyedVectors } from './keyed-vectors';
import { QueryModels } from './query-models';

export interface Closeness extends Pick<RankInput, 'vectors' | 'cards' | 'scoreCardsOf'> {
  notices: string[];
  /** Some chunks cannot be found by meaning. */
  isDegraded: boolean;
}

interface Scope {
  corpus: Corpus;
  repos: readonly RepoRecord[];
}

type KeyedParts = [CorpusPart, KeyedMatrix][];

/** Brings a chosen model's cosines, whose range is its own, to the range of the word table's. */
const COSINE_PER_Z = 0.15;
/** Below this many chunks, computing every cosine takes only a few milliseconds. */
const EXACT_BELOW_CHUNKS = 100_000;
/** A stored model loads within this time, and a ranking without it would only have to be replaced. */
const MODEL_PATIENCE_MS = 3000;
/** While many cards are pending, this many of a search's best files are compared by their cards. */
const BEST_FILES = 50;
/** While cards are being made, they are read again each time this share of the files has got one. */
const REREAD_SHARE = 1 / 128;

export class VectorSearch {
  readonly chunks: ChunkVectors;
  readonly #ports: SearchPorts;
  readonly #reader: SegmentReader;
  readonly #models: QueryModels;
  readonly #keyed: KeyedVectors;
  /** The cards that the last searches' best files lacked. */
  #wanted: WantedCard[] = [];
  /** Whether a search waits for models to load. If not, it waits a little, and an event follows a slower load. */
  waitsForModels = false;

  constructor(ports: SearchPorts, secrets: Secrets, reader: SegmentReader) {
    this.#reader = reader;
    this.#ports = ports;
    this.#models = new QueryModels(ports, secrets);
    this.#keyed = new KeyedVectors(ports.store);
    this.chunks = new ChunkVectors(ports);
  }

  takeWantedCards(): WantedCard[] {
    return this.#wanted.splice(0);
  }

  /** Loads what a search by meaning needs, except the transformer, which loads when a query is a sentence. */
  async prepare(scope: Scope): Promise<void> {
    await this.#loadModels(scope);
    const scanner = this.#models.table.value?.scanner;
    if (!scanner) return;
    const { parts, live } = scope.corpus;
    const load = ({ live: { open } }: CorpusPart): Promise<unknown> =>
      live.chunks < EXACT_BELOW_CHUNKS ? this.chunks.whole(open) : this.chunks.sketch(open, scanner);
    await Promise.all([...parts.map(load), this.#allCards(scope)]);
  }

  /** `isAlone` says that no keywords rank beside it, so that an estimate of a cosine would not be good enough. */
  async evidence(
    scope: Scope & { allRepos: readonly RepoRecord[] },
    words: Words,
    isAlone: boolean,
  ): Promise<Closeness> {
    const { corpus, repos } = scope;
    const [{ external }, { transformer }] = [this.#ports, this.#models];
    if (this.waitsForModels) await this.#loadModels(scope);
    // During a build the list changes anyway, and a model may still have to be downloaded.
    const patience = repos.some(({ index }) => index?.embedded !== index?.chunks || !index) ? 0 : MODEL_PATIENCE_MS;
    const loadingTable = this.#models.table.within(patience);
    const keyed = words.identifier ? undefined : await this.#allCards(scope);
    const hasCards = keyed?.some(([, { matrix }]) => matrix);
    if (hasCards) await (this.waitsForModels ? transformer.load() : transformer.within(patience));
    const table = await loadingTable;
    if (!table) return { notices: [unavailable('the model', this.#models.table.problem?.message)], isDegraded: true };
    const { scanner } = table;

    const withChosenModel = repos.filter(({ servingModel }) => servingModel);
    const isExact = withChosenModel.length > 0 || corpus.live.chunks < EXACT_BELOW_CHUNKS;
    // The repos that lack some vectors. Once the notices are made, another such repo is an error.
    const lacking = { repos: new Set<string>(), isKnown: false };
    const noting =
      <Kind>(load: (part: CorpusPart) => Promise<Kind | undefined>) =>
      async (part: CorpusPart): Promise<Kind | undefined> => {
        const matrix = await load(part);
        if (matrix || lacking.repos.has(part.repoId)) return matrix;
        if (lacking.isKnown && repos.some((repo) => repo.id === part.repoId && isEmbedded(repo))) throw damaged();
        return void lacking.repos.add(part.repoId);
      };
    const query = { corpus, scanner, vector: table.embedder.embed(words.text) };
    const whole: VectorQuery<AnyMatrix> = { ...query, matrixOf: noting(({ live }) => this.chunks.whole(live.open)) };
    const sketched = { ...query, matrixOf: noting(({ live }) => this.chunks.sketch(live.open, scanner)) };
    // The sentence is started first, so that the transformer works while this thread scans.
    const [sentence, found, unfilled = []] = await Promise.all([
      hasCards ? this.#models.embedSentence(words.text) : undefined,
      external ? shortlistIn(external, scope, query.vector) : isExact ? allCosines(whole) : shortlistBySigns(sketched),
      external && noticesOnUnfilled(external, repos),
    ]);
    const cosines = found instanceof Float32Array ? found : undefined;
    const vectors: Retriever =
      found instanceof Float32Array
        ? retrieverOver(found)
        : retrieverOf(found, someCosines(isExact || isAlone ? whole : sketched));
    const cards = new Float32Array(words.identifier && withChosenModel.length === 0 ? 0 : corpus.size.files);
    if (sentence && keyed) zScores(cosinesIn(keyed, scanner, sentence, 'fileBase', cards));

    const notices = repos.filter((repo) => lacking.repos.has(repo.id) && isEmbedded(repo)).map(lostVectors);
    lacking.isKnown = true;
    const byModel = groupBy(withChosenModel, ({ servingModel }) => fingerprintOf(servingModel as ChosenModel));
    for (const group of byModel.values())
      if (cosines) await this.#overlay({ cosines, cards, notices }, { corpus, repos }, group, words, scanner);
    const isDegraded = notices.length > 0;
    // Vectors that were collected after a merge are not lost. This error makes the searcher retry on the new pointer.
    for (const repo of isDegraded ? repos : []) if (await hasIndexMoved(this.#ports.store, repo)) throw damaged();
    const usesFewCards = !words.identifier && !keyed;
    if (((hasCards && !sentence) || (usesFewCards && transformer.problem)) && !isDegraded)
      notices.push(withoutCards(transformer.problem?.message));
    let scoring: Promise<void> | undefined;
    return {
      vectors,
      cards: cards.length > 0 ? cards : undefined,
      ...(usesFewCards && { scoreCardsOf: (best) => (scoring ??= this.#scoreFewCards(best, repos, words, cards)) }),
      notices: [...notices, ...unfilled],
      isDegraded,
    };
  }

  async #loadModels({ repos }: Scope): Promise<void> {
    await this.#models.table.load();
    for (const { servingModel: model } of repos)
      if (model && !isRemote(model)) await this.#models.localModel(model).load();
  }

  /** Returns undefined while a repo lacks many cards. */
  #allCards(scope: Scope): Promise<KeyedParts> | undefined {
    if (scope.repos.some(({ index }) => lacksManyCards(this.#ports, index))) return undefined;
    return this.#vectorsOf(scope);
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
    const { transformer } = this.#models;
    await (this.waitsForModels ? transformer.load() : transformer.within(MODEL_PATIENCE_MS));
    const sentence = await this.#models.embedSentence(words.text);
    if (!sentence) return;
    const cosines = Float32Array.from(cards, (card) => (card ? cosineOf(sentence, card) : 0));
    for (const [i, score] of zScores(cosines).entries()) scores[best[i].index] = score;
  }

  /** Replaces the built-in scores with a chosen model's for the repos that it serves, as comparable z-scores. */
  async #overlay(
    { cosines, cards, notices }: { cosines: Float32Array; cards: Float32Array; notices: string[] },
    scope: Scope,
    served: RepoRecord[],
    words: Words,
    scanner: Scanner,
  ): Promise<void> {
    const model = served[0].servingModel as ChosenModel;
    const keyed = await this.#vectorsOf({ ...scope, repos: served }, model);
    const [base, length] = embedsCards(model)
      ? (['fileBase', cards.length] as const)
      : (['base', cosines.length] as const);
    let scores: Float32Array | undefined;
    let problem: string | undefined;
    try {
      const query = keyed.some(([, { matrix }]) => matrix) && (await this.#models.embedWith(model, words.text));
      if (query) scores = zScores(cosinesIn(keyed, scanner, query, base, new Float32Array(length)));
      if (!isRemote(model)) problem = this.#models.localModel(model).problem?.message;
    } catch (error) {
      problem = toFailure(error).message;
    }
    if (!scores) notices.push(unavailable(model.name, problem));
    for (const [{ base, fileBase, segment, live }] of keyed) {
      if (!scores || embedsCards(model))
        for (let file = fileBase; file < fileBase + live.paths.length; file++) cards[file] = scores?.[file] ?? 0;
      if (!scores || !embedsCards(model))
        for (let chunk = base; chunk < base + segment.chunkCount; chunk++)
          cosines[chunk] = COSINE_PER_Z * (scores?.[chunk] ?? 0);
    }
  }

  /** Returns the vectors of a chosen model, or else the built-in model's cards, for the parts of these repos. */
  #vectorsOf({ corpus, repos }: Scope, model?: ChosenModel): Promise<KeyedParts> {
    const fingerprint = model ? fingerprintOf(model) : this.#ports.fingerprints.cards;
    const stampOf = ({ index, modelWork }: RepoRecord): string => {
      const pending = index && Math.ceil(index.cardsPending / Math.ceil(index.files * REREAD_SHARE));
      return String([index?.builtAt, model ? modelWork?.done : [pending, index?.cardsLostAt]]);
    };
    const stamps = new Map(repos.map((repo) => [repo.id, stampOf(repo)]));
    const keysOf = async ({ segment, live }: CorpusPart): Promise<(string | undefined)[]> => {
      if (model && !embedsCards(model))
        return Array.from(await this.#reader.hashes(segment), (hash, chunk) =>
          live.isLive[live.open.ordinals[chunk]] ? chunkKey(fingerprint, hash) : undefined,
        );
      return live.paths.map((path, file) => {
        const doc = segment.docs[live.docOfFile[file]];
        return doc.chunkCount > 0 ? cardKey(fingerprint, path, doc) : undefined;
      });
    };
    const read = async (part: CorpusPart): Promise<KeyedParts[number]> => [
      part,
      await this.#keyed.of(part.live, fingerprint, stamps.get(part.repoId) as string, () => keysOf(part)),
    ];
    return Promise.all(corpus.parts.filter(({ repoId }) => stamps.has(repoId)).map(read));
  }
}

/** `base` says whether the keys are those of chunks or of files. One without a vector keeps 0. */
function cosinesIn(
  keyed: KeyedParts,
  scanner: Scanner,
  query: Vector,
  base: 'base' | 'fileBase',
  into: Float32Array,
): Float32Array {
  for (const [part, { matrix, rows }] of keyed) {
    const cosines = matrix && scanner.cosines(matrix, query);
    if (cosines) for (let i = 0; i < rows.length; i++) if (rows[i] >= 0) into[part[base] + i] = cosines[rows[i]];
  }
  return into;
}

const isEmbedded = ({ index }: RepoRecord): boolean => index !== null && index.embedded === index.chunks;

function lostVectors({ name }: RepoRecord): string {
  return `${name}: some vectors are missing from storage, so parts can be found by keywords only. An update repairs it.`;
}

function unavailable(model: string, problem: string | undefined): string {
  return problem ? `Keywords only: ${model} is not available. ${problem}` : `Keywords only, while ${model} loads.`;
}

function withoutCards(problem: string | undefined): string {
  return problem
    ? `File summaries are not used: their model is not available. ${problem}`
    : 'File summaries are not used yet, while their model loads.';
}
