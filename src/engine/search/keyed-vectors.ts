/** Matrices of vectors that are stored one by one: cards, and all that a chosen model makes. They load in the background. */
import { remembered } from '../../core/collections';
import type { Corpus } from '../../core/rank/corpus';
import { matrixOf, type ScannableMatrix, type Vector } from '../../core/vector/vectors';
import type { Scanner, SearchPorts } from '../ports';

export interface KeyedMatrix {
  /** Undefined until any of its vectors has loaded. */
  matrix: ScannableMatrix | undefined;
  loading: Promise<void>;
  /** By row; undefined for a row that gets no vector. */
  keys: (string | undefined)[];
  stamp: string;
}

export class KeyedVectors {
  readonly #ports: SearchPorts;
  readonly #matrices = new WeakMap<Corpus, Map<string, KeyedMatrix>>();
  #vectors = new Map<string, Vector>();

  constructor(ports: SearchPorts) {
    this.#ports = ports;
  }

  /** `stamp` changes whenever more vectors may have been stored. */
  of(corpus: Corpus, name: string, stamp: string, scanner: Scanner, keysOf: () => KeyedMatrix['keys']): KeyedMatrix {
    const byName = remembered(this.#matrices, corpus, () => new Map<string, KeyedMatrix>());
    const keyed = remembered(
      byName,
      name,
      (): KeyedMatrix => ({ keys: keysOf(), matrix: undefined, stamp: '', loading: Promise.resolve() }),
    );
    if (keyed.stamp === stamp) return keyed;
    const assemble = (): void => {
      const rows = keyed.keys.map((key) => (key === undefined ? undefined : this.#vectors.get(key)));
      const width = rows.find(Boolean)?.values.length;
      keyed.matrix = width
        ? scanner.load(
            matrixOf(
              width,
              rows.map((row) => (row?.values.length === width ? row : undefined)),
            ),
          )
        : undefined;
    };
    if (!keyed.matrix) assemble();
    keyed.stamp = stamp;
    const read = async (): Promise<void> => {
      const hadNone = !keyed.matrix;
      await this.#read(keyed.keys);
      assemble();
      if (hadNone && keyed.matrix) this.#ports.bus.send({ type: 'search-improved' });
    };
    keyed.loading = keyed.loading.then(read).catch(() => {
      keyed.stamp = '';
    });
    return keyed;
  }

  async #read(keys: KeyedMatrix['keys']): Promise<void> {
    const { store } = this.#ports;
    const stored = new Set(await store.keys('cards'));
    const unread = [...new Set(keys)].flatMap((key) =>
      key && stored.has(key) && !this.#vectors.has(key) ? [key] : [],
    );
    const vectors = await store.getMany('cards', unread);
    this.#vectors = new Map([...this.#vectors].filter(([key]) => stored.has(key)));
    vectors.forEach((vector, i) => {
      if (vector) this.#vectors.set(unread[i], vector);
    });
  }
}
