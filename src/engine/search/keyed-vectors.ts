/** Matrices of vectors that are stored one by one: cards, and all that a chosen model makes. They load in the background. */
import { memoiseAsync } from '../../core/async';
import { remembered } from '../../core/collections';
import type { Corpus } from '../../core/rank/corpus';
import { matrixOf, type ScannableMatrix, type Vector } from '../../core/vector/vectors';
import type { Scanner, SearchPorts } from '../ports';

export interface KeyedMatrix {
  /** Undefined until any of its vectors has loaded. */
  matrix: ScannableMatrix | undefined;
  /** Resolves once `matrix` has the vectors that were already in memory. */
  assembled: Promise<void>;
  /** Resolves once `matrix` has all the stored vectors. */
  loading: Promise<void>;
  stamp: string;
}

/** By row; undefined for a row that gets no vector. */
type Keys = (string | undefined)[];

interface Entry {
  keyed: KeyedMatrix;
  keys(): Promise<Keys>;
}

export class KeyedVectors {
  readonly #ports: SearchPorts;
  readonly #matrices = new WeakMap<Corpus, Map<string, Entry>>();
  readonly #loaded = new Map<ScannableMatrix, { corpus: Corpus; keyed: KeyedMatrix }>();
  #vectors = new Map<string, Vector>();

  constructor(ports: SearchPorts) {
    this.#ports = ports;
  }

  /** No search may be running. WebAssembly memory never shrinks, so matrices are freed without waiting for GC. */
  releaseUnused(isOpen: (corpus: Corpus) => boolean): void {
    for (const [matrix, { corpus, keyed }] of this.#loaded)
      if ((keyed.matrix !== matrix || !isOpen(corpus)) && this.#loaded.delete(matrix)) matrix.release();
  }

  /** `stamp` changes whenever more vectors may have been stored. */
  of(corpus: Corpus, name: string, stamp: string, scanner: Scanner, keysOf: () => Promise<Keys>): KeyedMatrix {
    const byName = remembered(this.#matrices, corpus, () => new Map<string, Entry>());
    const { keyed, keys } = remembered(byName, name, () => {
      const [done, keys] = [Promise.resolve(), memoiseAsync(keysOf)];
      return { keys, keyed: { matrix: undefined, stamp: '', assembled: done, loading: done } };
    });
    if (keyed.stamp === stamp) return keyed;
    keyed.stamp = stamp;
    const assemble = async (): Promise<void> => {
      if (this.#vectors.size === 0) return;
      const rows = (await keys()).map((key) => (key === undefined ? undefined : this.#vectors.get(key)));
      const width = rows.find(Boolean)?.values.length;
      const sameWidth = rows.map((row) => (row?.values.length === width ? row : undefined));
      keyed.matrix = width ? scanner.load(matrixOf(width, sameWidth)) : undefined;
      if (keyed.matrix) this.#loaded.set(keyed.matrix, { corpus, keyed });
    };
    const read = async (): Promise<void> => {
      const hadNone = !keyed.matrix;
      await this.#read(keys);
      await assemble();
      if (hadNone && keyed.matrix) this.#ports.bus.send({ type: 'search-improved' });
    };
    const tryAgainLater = (): void => {
      keyed.stamp = '';
    };
    if (!keyed.matrix) keyed.assembled = assemble().catch(tryAgainLater);
    keyed.loading = Promise.all([keyed.assembled, keyed.loading]).then(read).catch(tryAgainLater);
    return keyed;
  }

  async #read(keys: () => Promise<Keys>): Promise<void> {
    const { store } = this.#ports;
    const stored = new Set(await store.keys('cards'));
    const unread = [...new Set(stored.size > 0 ? await keys() : [])].flatMap((key) =>
      key && stored.has(key) && !this.#vectors.has(key) ? [key] : [],
    );
    const vectors = await store.getMany('cards', unread);
    this.#vectors = new Map([...this.#vectors].filter(([key]) => stored.has(key)));
    vectors.forEach((vector, i) => {
      if (vector) this.#vectors.set(unread[i], vector);
    });
  }
}
