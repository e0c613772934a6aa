/** Cosines for a ranking's candidates and cards, read from the store through small caches. No matrix is kept whole. */
import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import { groupBy, inGroupsOf, joinBytes } from '../../core/collections';
import type { Corpus } from '../../core/rank/corpus';
import { cardKey } from '../../core/vector/card';
import { cosineOf, rowOf, type Vector } from '../../core/vector/vectors';
import type { SearchPorts, Store } from '../ports';
import { damaged } from '../storage/read';
import { PAGE_BYTES } from '../storage/records';
import { readVectors, vectorsKey } from '../storage/segment-files';

const PAGE = PAGE_BYTES.vectorFiles;
const PAGES_KEPT = 32;
const CARDS_KEPT = 12_000;
/** The store's thread also serves other clients. */
const CARDS_A_READ = 500;

export class StoredVectors {
  readonly #ports: Pick<SearchPorts, 'store' | 'fingerprints'>;
  readonly #pages = new LRUCache<string, Promise<Uint8Array>>({ max: PAGES_KEPT });
  readonly #cards = new LRUCache<string, Vector>({ max: CARDS_KEPT });
  /** Cards that were not made yet when a search looked for them. */
  readonly #awaitedCards = new LRUCache<string, true>({ max: CARDS_KEPT, ttl: 1000 });

  constructor(ports: Pick<SearchPorts, 'store' | 'fingerprints'>) {
    this.#ports = ports;
  }

  async ofChunks({ docs, docOfChunk }: Corpus, query: Vector, chunks: readonly number[]): Promise<number[]> {
    const cosines = chunks.map(() => 0);
    const byDoc = groupBy(chunks.keys(), (place) => docs[docOfChunk[chunks[place]]]);
    // Docs are read in storage order, so that each page is read once.
    for (const [{ doc, first }, places] of [...byDoc].sort(([a], [b]) => a.first - b.first)) {
      const key = vectorsKey(this.#ports.fingerprints.chunks, doc.segment.id);
      const rows = { first: doc.firstChunk, end: doc.firstChunk + doc.chunkCount };
      const matrix = await readVectors({ read: this.#read }, key, rows);
      if (!matrix) throw damaged();
      for (const place of places) cosines[place] = cosineOf(query, rowOf(matrix, chunks[place] - first));
    }
    return cosines;
  }

  /** Returns each file's card, or undefined for a file that has none yet. */
  async cardsOf({ files }: Corpus): Promise<(Vector | undefined)[]> {
    const { store, fingerprints } = this.#ports;
    const keys = files.map(
      ({ path, content: { doc } }) => doc.chunkCount > 0 && cardKey(fingerprints.cards, path, doc),
    );
    const cards = keys.map((key) => (key ? this.#cards.get(key) : undefined));
    const unread = keys.flatMap((key, file) =>
      key && !cards[file] && !this.#awaitedCards.has(key) ? { key, file } : [],
    );
    for (const group of inGroupsOf(CARDS_A_READ, unread)) {
      const read = await store.getMany(
        'cards',
        group.map(({ key }) => key),
      );
      group.forEach(({ key, file }, i) => {
        // The values are copied, since a view would keep the whole record's buffer alive.
        const card = read[i] && { values: read[i].values.slice(), scale: read[i].scale };
        cards[file] = card;
        if (card) this.#cards.set(key, card);
        else this.#awaitedCards.set(key, true);
      });
    }
    return cards;
  }

  readonly #read: Store['read'] = async (table, key, offset, length) => {
    const parts: Uint8Array[] = [];
    for (let at = offset - (offset % PAGE); at < offset + length; at += PAGE) {
      const read = async (): Promise<Uint8Array> =>
        (await this.#ports.store.read(table, key, at, PAGE)) ?? Promise.reject(damaged());
      const page = await shared(this.#pages, `${key} ${at}`, read);
      parts.push(page.subarray(Math.max(0, offset - at), offset + length - at));
    }
    return joinBytes(parts);
  };
}
