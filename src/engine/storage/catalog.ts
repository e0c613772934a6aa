import { LRUCache } from 'lru-cache';
import { type KeyedFile, Listing } from '../../core/segment/listing';
import type { Doc, DocKey, Recipe, SegmentId } from '../../core/segment/segment';
import type { MerkleTree, TreeFile } from '../../core/snapshot/merkle';
import type { Snapshot } from '../../core/snapshot/snapshot';
import type { Store, Write } from '../ports';
import { damaged } from './read';
import type { Shelf } from './records';

export interface Placed {
  doc: Doc;
  segment: SegmentId;
}

/** Which docs are stored, and in which segment. Segments and snapshots never change, so each is read once. */
export class Catalog {
  readonly #store: Store;
  readonly #snapshots = new LRUCache<string, Snapshot>({ max: 3 });
  #docs = new Map<SegmentId, Doc[]>();
  /** The last one, which the next is nearly always much like. */
  #listing: Listing | undefined;

  constructor(store: Store) {
    this.#store = store;
  }

  async segments(): Promise<Map<SegmentId, Doc[]>> {
    const [bodies, lists] = await Promise.all([this.#store.keys('segments'), this.#store.keys('segmentDocs')]);
    const hasList = new Set(lists);
    const ids = bodies.filter((id) => hasList.has(id));
    const known = this.#docs;
    const docs = await Promise.all(ids.map((id) => known.get(id) ?? this.#store.get('segmentDocs', id)));
    this.#docs = new Map(ids.flatMap((id, i) => (docs[i] ? [[id, docs[i]] as const] : [])));
    return this.#docs;
  }

  forget(): void {
    this.#docs = new Map();
  }

  async snapshot(id: string): Promise<Snapshot | undefined> {
    const snapshot = this.#snapshots.get(id) ?? (await this.#store.get('snapshots', id));
    this.#snapshots.set(id, snapshot);
    return snapshot;
  }

  list(tree: MerkleTree, recipe: Recipe): KeyedFile[] {
    this.#listing = Listing.of(tree, recipe, this.#listing);
    return this.#listing.files();
  }

  /** The write that stores a snapshot. */
  writeOf(snapshot: Snapshot): Write {
    this.#snapshots.set(snapshot.id, snapshot);
    return { table: 'snapshots', key: snapshot.id, value: snapshot };
  }

  /** A doc that several of these segments hold is placed in the first. */
  async place(segments: Iterable<SegmentId>): Promise<Map<DocKey, Placed>> {
    const stored = await this.segments();
    const placed = new Map<DocKey, Placed>();
    for (const segment of new Set(segments)) {
      for (const doc of stored.get(segment) ?? []) if (!placed.has(doc.key)) placed.set(doc.key, { doc, segment });
    }
    return placed;
  }

  /** The shelf's files that have their doc. */
  async filesOf(shelf: Shelf): Promise<(TreeFile & Placed)[]> {
    const [snapshot, placed] = await Promise.all([this.snapshot(shelf.snapshot), this.place(shelf.segments)]);
    if (!snapshot) throw damaged();
    return placeFiles(this.list(snapshot.tree, shelf.recipe), placed);
  }
}

/** Those that have their doc. */
export function placeFiles(files: readonly KeyedFile[], placed: ReadonlyMap<DocKey, Placed>): (TreeFile & Placed)[] {
  const found: (TreeFile & Placed)[] = [];
  for (const { path, blob, key } of files) {
    const place = placed.get(key);
    if (place) found.push({ path, blob, doc: place.doc, segment: place.segment });
  }
  return found;
}
