import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import type { Segment, SegmentReader, StoredDoc } from '../../core/segment/reader';
import type { DocKey, SegmentId } from '../../core/segment/segment';
import type { Store } from '../ports';
import { Catalog, type DocLocator } from './catalog';
import { unlessDamaged } from './read';
import type { Snapshots } from './snapshots';

const DOCS_KEPT = 10_000;

/** For a store whose docs do not all fit in memory. It keeps only the segments that were used last. */
export class BoundedCatalog extends Catalog {
  readonly #store: Store;
  readonly #reader: SegmentReader;
  readonly #opening = new Map<SegmentId, Promise<Segment>>();
  /** Searches at the same time share a segment for as long as one of them holds it. */
  readonly #inMemory = new Map<SegmentId, WeakRef<Segment>>();
  readonly #kept = new LRUCache<SegmentId, Segment>({
    maxSize: DOCS_KEPT,
    sizeCalculation: ({ docs }) => Math.min(DOCS_KEPT, docs.length + 1),
  });

  constructor(store: Store, reader: SegmentReader, snapshots: Snapshots) {
    super(store, reader, snapshots);
    this.#store = store;
    this.#reader = reader;
  }

  override async open(id: SegmentId, reader = this.#reader): Promise<Segment> {
    const segment =
      this.#inMemory.get(id)?.deref() ??
      (await shared(this.#opening, id, () => reader.open(id).finally(() => this.#opening.delete(id))));
    this.#inMemory.set(id, new WeakRef(segment));
    this.#kept.set(id, segment);
    return segment;
  }

  /** It opens one segment at a time, until all the docs are found. */
  override async holding(keys: readonly DocKey[]): Promise<Segment[]> {
    const [wanted, found] = [new Set(keys), [] as Segment[]];
    for (const id of new Set([...this.#kept.keys(), ...(await this.#store.keys('segmentFiles'))])) {
      if (wanted.size === 0) break;
      const segment = await this.open(id).catch(unlessDamaged);
      if (!segment?.docs.some(({ key }) => wanted.has(key)) || (await this.stored([id])).length === 0) continue;
      found.push(segment);
      for (const { key } of segment.docs) wanted.delete(key);
    }
    return found;
  }

  override keepOnly(ids: ReadonlySet<SegmentId>): void {
    for (const id of this.#inMemory.keys()) if (!ids.has(id) && this.#inMemory.delete(id)) this.#kept.delete(id);
  }

  override locator(segments: readonly Segment[], { searchable = true } = {}): DocLocator {
    const docs = new Map<DocKey, StoredDoc>();
    for (const segment of segments)
      for (const doc of segment.docs)
        if (!docs.has(doc.key) && !(searchable && doc.isUnsearchable)) docs.set(doc.key, doc);
    return (key) => docs.get(key);
  }
}
