/** The cards that one index lacks, in the order in which they are made: source files first, and then large files. */
import { groupBy } from '../../core/collections';
import { ROLES } from '../../core/inclusion/role';
import { type Card, countPending } from '../build/pending-cards';
import type { LiveIndex } from '../storage/records';

const docsOf = ({ snapshot, segments }: LiveIndex): string => `${snapshot} ${segments}`;

/** After it is built, no step takes time that grows with the files. */
export class CardQueue {
  readonly counts: ReturnType<typeof countPending>;
  readonly #docs: string;
  /** Several files can have one card. */
  readonly #byKey: Map<string, Card[]>;
  readonly #order: string[];
  /** The cards before this place in the order are made. */
  #first = 0;

  constructor(index: LiveIndex, cards: readonly Card[]) {
    const sorted = cards.toSorted(
      (a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || b.doc.chunkCount - a.doc.chunkCount,
    );
    this.counts = countPending(cards);
    this.#docs = docsOf(index);
    this.#byKey = groupBy(sorted, ({ key }) => key);
    this.#order = [...this.#byKey.keys()];
  }

  isOf(index: LiveIndex): boolean {
    return docsOf(index) === this.#docs;
  }

  /** Returns those of these cards that are still to make, each once. */
  among(keys: readonly string[]): Card[] {
    return [...new Set(keys)].flatMap((key) => this.#byKey.get(key)?.[0] ?? []);
  }

  next(count: number): Card[] {
    const [order, keys] = [this.#order, [] as string[]];
    while (this.#first < order.length && !this.#byKey.has(order[this.#first])) this.#first++;
    for (let at = this.#first; at < order.length && keys.length < count; at++)
      if (this.#byKey.has(order[at])) keys.push(order[at]);
    return this.among(keys);
  }

  remove(made: readonly Card[]): void {
    const { cardsPending, sourceCardsPending } = countPending(made.flatMap(({ key }) => this.#byKey.get(key) ?? []));
    this.counts.cardsPending -= cardsPending;
    this.counts.sourceCardsPending -= sourceCardsPending;
    for (const { key } of made) this.#byKey.delete(key);
  }
}
