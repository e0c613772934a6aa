import type { Doc, DocKey, SegmentId } from '../../core/segment/segment';
import { docKeyOf } from '../../core/segment/segment';
import { listFiles, type TreeFile } from '../../core/snapshot/merkle';
import type { Store } from '../ports';
import { readRecord } from './read';
import type { Shelf } from './records';

export interface Placed {
  doc: Doc;
  segment: SegmentId;
}

/** Which docs are stored, and in which segment. Segments never change, so each is read once. */
export class Catalog {
  readonly #store: Store;
  #docs = new Map<SegmentId, Doc[]>();

  constructor(store: Store) {
    this.#store = store;
  }

  async segments(): Promise<Map<SegmentId, Doc[]>> {
    const ids = await this.#store.keys('segments');
    const known = this.#docs;
    const docs = await Promise.all(ids.map((id) => known.get(id) ?? this.#store.get('segmentDocs', id)));
    this.#docs = new Map(ids.flatMap((id, i) => (docs[i] ? [[id, docs[i]] as const] : [])));
    return this.#docs;
  }

  forget(): void {
    this.#docs = new Map();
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
    const [{ tree }, placed] = await Promise.all([
      readRecord(this.#store, 'snapshots', shelf.snapshot),
      this.place(shelf.segments),
    ]);
    return listFiles(tree).flatMap((file) => {
      const found = placed.get(docKeyOf(file, shelf.recipe));
      return found ? [{ ...file, ...found }] : [];
    });
  }
}
