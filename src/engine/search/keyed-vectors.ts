/** Vectors that are stored one by one: cards, and all that a chosen model makes. A segment has a matrix for each model. */
import { inGroupsOf, remembered } from '../../core/collections';
import { type Matrix, matrixOf, rowOf, type Vector } from '../../core/vector/vectors';
import type { LiveSegment } from '../../core/view/live-segment';
import type { OpenSegment } from '../../core/view/open-segment';
import type { Store } from '../ports';

/** The store's thread also serves other clients. */
const KEYS_PER_READ = 500;

/** By file or by chunk; undefined for one that gets no vector. */
type Keys = (string | undefined)[];

export interface KeyedMatrix {
  matrix: Matrix | undefined;
  /** The row of each key, or -1 if its vector is not stored. */
  rows: Int32Array;
  isComplete: boolean;
}

/** A segment's matrix outlasts the updates that change some of its files, so those read only their new keys. */
interface Loaded {
  rows: Map<string, number>;
  matrix: Matrix | undefined;
}

export class KeyedVectors {
  readonly #store: Store;
  readonly #bySegment = new WeakMap<OpenSegment, Map<string, Loaded>>();
  readonly #byPart = new WeakMap<LiveSegment, Map<string, { stamp: string; reading: Promise<KeyedMatrix> }>>();

  constructor(store: Store) {
    this.#store = store;
  }

  /** `stamp` changes whenever more vectors may have been stored. */
  of(part: LiveSegment, fingerprint: string, stamp: string, keysOf: () => Promise<Keys>): Promise<KeyedMatrix> {
    const byModel = remembered(this.#byPart, part, () => new Map());
    const last = byModel.get(fingerprint);
    if (last?.stamp === stamp) return last.reading;
    const read = async (): Promise<KeyedMatrix> => {
      const before = await last?.reading.catch(() => undefined);
      return before?.isComplete ? before : this.#read(part.open, fingerprint, await keysOf());
    };
    const reading = read();
    byModel.set(fingerprint, { stamp, reading });
    reading.catch(() => byModel.delete(fingerprint));
    return reading;
  }

  async #read(open: OpenSegment, fingerprint: string, keys: Keys): Promise<KeyedMatrix> {
    const byModel = remembered(this.#bySegment, open, () => new Map<string, Loaded>());
    const known = byModel.get(fingerprint);
    const vectors = new Map<string, Vector>();
    const unread = new Set<string>();
    for (const key of keys) {
      const row = key === undefined ? undefined : known?.rows.get(key);
      if (row !== undefined) vectors.set(key as string, rowOf(known?.matrix as Matrix, row));
      else if (key !== undefined) unread.add(key);
    }
    const knownCount = vectors.size;
    for (const group of inGroupsOf(KEYS_PER_READ, [...unread]))
      (await this.#store.getMany('cards', group)).forEach((vector, i) => {
        if (vector) vectors.set(group[i], vector);
      });
    const loaded = known && vectors.size === knownCount ? known : assembled(vectors);
    byModel.set(fingerprint, loaded);
    if (loaded.matrix) open.matrices.set(fingerprint, loaded.matrix);
    return {
      matrix: loaded.matrix,
      rows: Int32Array.from(keys, (key) => (key === undefined ? -1 : (loaded.rows.get(key) ?? -1))),
      isComplete: vectors.size === knownCount + unread.size,
    };
  }
}

/** A provider can change its model's width under the same name. The vectors that were read last decide. */
function assembled(vectors: ReadonlyMap<string, Vector>): Loaded {
  const width = [...vectors.values()].at(-1)?.values.length;
  const fitting = [...vectors].filter(([, { values }]) => values.length === width);
  return {
    rows: new Map(fitting.map(([key], row) => [key, row])),
    matrix: width
      ? matrixOf(
          width,
          fitting.map(([, vector]) => vector),
        )
      : undefined,
  };
}
