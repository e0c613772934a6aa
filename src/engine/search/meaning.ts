/** The model's side of a search: cosines of the query with every chunk and every card that is there to compare. */
import { remembered } from '../../core/collections';
import { hasCode } from '../../core/errors';
import type { Words } from '../../core/query/words';
import type { Corpus } from '../../core/rank/corpus';
import { type RankInput, zScores } from '../../core/rank/rank';
import type { Segment } from '../../core/segment/segment';
import { cardKey } from '../../core/vector/card';
import { matrixOf, type ScannableMatrix, type Vector } from '../../core/vector/vectors';
import { Loadable } from '../loadable';
import type { Scanner, SearchPorts } from '../ports';
import { type RepoRecord, vectorsKey } from '../storage/records';

interface Cards {
  /** By file; undefined for a file that gets none. */
  keys: (string | undefined)[];
  matrix: ScannableMatrix | undefined;
  /** Changes whenever more cards may have been stored. */
  stamp: string;
  loading: Promise<void>;
}

export class Meaning {
  readonly #ports: SearchPorts;
  readonly #table: Loadable<{ embedder: { embed(text: string): Vector }; scanner: Scanner }>;
  readonly #transformer: Loadable<Vector>;
  readonly #matrices = new WeakMap<Segment, ScannableMatrix>();
  readonly #cards = new WeakMap<Corpus, Cards>();
  #cardVectors = new Map<string, Vector>();

  constructor(ports: SearchPorts) {
    this.#ports = ports;
    const announced = <T>(load: () => Promise<T>): Loadable<T> =>
      // After the value is in place, so that a search that follows the news finds it.
      new Loadable(() => load().finally(() => setTimeout(() => ports.bus.send({ type: 'search-improved' }))));
    this.#table = announced(async () => {
      const [embedder, scanner] = await Promise.all([ports.loadWordEmbedder(), ports.loadScanner()]);
      return { embedder, scanner };
    });
    this.#transformer = announced(() => ports.queryModel.embed('ready'));
  }

  /** Why meaning plays no part just now, if it does not. */
  get notice(): string | undefined {
    if (this.#table.value) return undefined;
    const { problem } = this.#table;
    return problem
      ? `Keywords only: the model is not available. ${problem.message}`
      : 'Keywords only, while the model loads.';
  }

  /** Waits for what `evidence` would do without. */
  async prepare(corpus: Corpus, repos: readonly RepoRecord[], fully: boolean): Promise<void> {
    await this.#table.settle();
    const scanner = this.#table.value?.scanner;
    if (!scanner) return;
    await this.#loadMatrices(corpus, scanner);
    if (fully) await Promise.all([this.#transformer.settle(), this.#cardsOf(corpus, repos, scanner).loading]);
  }

  async evidence(
    corpus: Corpus,
    repos: readonly RepoRecord[],
    words: Words,
  ): Promise<Pick<RankInput, 'cosines' | 'cards'> | undefined> {
    const table = this.#table.peek();
    if (!table) return undefined;
    const cards = this.#cardsOf(corpus, repos, table.scanner).matrix;
    // Started first, so that the transformer works while this thread scans.
    const sentence =
      this.#transformer.peek() && cards && !words.identifier ? this.#embedSentence(words.text) : undefined;
    await this.#loadMatrices(corpus, table.scanner);
    const query = table.embedder.embed(words.text);
    const cosines = new Float32Array(corpus.docOfChunk.length);
    for (const { segment, base } of corpus.parts) cosines.set(this.#matrices.get(segment)?.cosines(query) ?? [], base);
    const vector = await sentence;
    return { cosines, cards: vector && cards && zScores(cards.cosines(vector)) };
  }

  /** A crashed model costs this search its cards; the next one starts the model again. */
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
    for (const { segment } of corpus.parts) {
      if (this.#matrices.has(segment)) continue;
      const matrix = await store.get('vectors', vectorsKey(fingerprints.chunks, segment.id));
      if (matrix && !this.#matrices.has(segment)) this.#matrices.set(segment, scanner.load(matrix));
    }
  }

  #cardsOf(corpus: Corpus, repos: readonly RepoRecord[], scanner: Scanner): Cards {
    const stamp = JSON.stringify(repos.map(({ index }) => [index?.builtAt, index?.cardsPending]));
    const cards = remembered(this.#cards, corpus, (): Cards => {
      const keys = corpus.files.map(({ path, content: { doc } }) =>
        doc.chunkCount > 0 ? cardKey(this.#ports.fingerprints.cards, path, doc.summaryHash) : undefined,
      );
      return { keys, matrix: undefined, stamp: '', loading: Promise.resolve() };
    });
    if (cards.stamp === stamp) return cards;
    const assemble = (): void => {
      const rows = cards.keys.map((key) => (key === undefined ? undefined : this.#cardVectors.get(key)));
      const width = rows.find(Boolean)?.values.length;
      cards.matrix = width ? scanner.load(matrixOf(width, rows)) : undefined;
    };
    if (!cards.matrix) assemble();
    cards.stamp = stamp;
    const read = async (): Promise<void> => {
      const hadNone = !cards.matrix;
      await this.#readCards(cards.keys);
      assemble();
      if (hadNone && cards.matrix) this.#ports.bus.send({ type: 'search-improved' });
    };
    cards.loading = cards.loading.then(read).catch(() => {
      cards.stamp = '';
    });
    return cards;
  }

  async #readCards(keys: Cards['keys']): Promise<void> {
    const { store } = this.#ports;
    const stored = new Set(await store.keys('cards'));
    const unread = [...new Set(keys)].flatMap((key) =>
      key && stored.has(key) && !this.#cardVectors.has(key) ? [key] : [],
    );
    const vectors = await store.getMany('cards', unread);
    this.#cardVectors = new Map([...this.#cardVectors].filter(([key]) => stored.has(key)));
    vectors.forEach((vector, i) => {
      if (vector) this.#cardVectors.set(unread[i], vector);
    });
  }
}
