import { LRUCache } from 'lru-cache';
import { remembered } from '../../core/collections';
import { type KeyedFile, Listing } from '../../core/segment/listing';
import type { Segment, SegmentReader, StoredDoc } from '../../core/segment/reader';
import type { DocKey, Recipe, SegmentId } from '../../core/segment/segment';
import type { MerkleTree } from '../../core/snapshot/merkle';
import type { Store } from '../ports';
import { damaged, unlessDamaged } from './read';
import type { IndexVersion } from './records';
import type { Snapshots } from './snapshots';
import { WeakCache } from './weak-cache';

/** The segments of the largest repo that can be indexed stay open from one build to the next. */
const DOCS_KEPT = 600_000;
/** An open segment takes as much memory as this many docs, besides its own. */
const SEGMENT_WEIGHT = 10;

/** A doc's key starts with its blob id, of which this takes 28 bits. */
const digestOf = (key: DocKey): number => Number.parseInt(key.slice(0, 7), 16) | 0;

export interface StoredFile extends KeyedFile {
  doc: StoredDoc;
}

export type DocLocator = (key: DocKey) => StoredDoc | undefined;

/** Which docs are stored, and in which segment. A segment never changes, so it is opened once. */
export class Catalog {
  readonly #store: Store;
  readonly #reader: SegmentReader;
  readonly #snapshots: Snapshots;
  readonly #opened = new WeakCache<SegmentId, Segment>();
  readonly #kept = new LRUCache<SegmentId, Segment>({
    maxSize: DOCS_KEPT,
    sizeCalculation: ({ docs }) => Math.min(DOCS_KEPT, docs.length + SEGMENT_WEIGHT),
  });
  /** The digests of each segment's keys, by which docs are found without keeping all segments open. */
  readonly #digests = new Map<SegmentId, Int32Array>();
  /** The last listing. The next is derived from it, since they usually differ little. */
  #listing: Listing | undefined;

  constructor(store: Store, reader: SegmentReader, snapshots: Snapshots) {
    this.#store = store;
    this.#reader = reader;
    this.#snapshots = snapshots;
  }

  /** Rejects with 'storage-damaged' if it is lost. */
  async open(id: SegmentId, reader = this.#reader): Promise<Segment> {
    const segment = await this.#opened.get(id, () => reader.open(id));
    this.#kept.set(id, segment);
    return segment;
  }

  /** The segment is freed once nothing else holds it. */
  close(id: SegmentId): void {
    this.#kept.delete(id);
  }

  /** Opens these segments, skipping any that are missing from storage or damaged. */
  async stored(among: Iterable<SegmentId>): Promise<Segment[]> {
    const ids = await this.#storedIds();
    const wanted = [...new Set(among)].filter((id) => ids.has(id));
    const segments = await Promise.all(wanted.map((id) => this.open(id).catch(unlessDamaged)));
    return segments.filter((segment) => segment !== undefined);
  }

  /** Opens the stored segments that may have one of these docs. */
  async holding(keys: readonly DocKey[]): Promise<Segment[]> {
    if (keys.length === 0) return [];
    const [wanted, found] = [new Set(keys.map(digestOf)), [] as Segment[]];
    for (const id of await this.#storedIds()) {
      if (this.#digests.get(id)?.every((digest) => !wanted.has(digest))) continue;
      const segment = await this.#opened.get(id, () => this.#reader.open(id)).catch(unlessDamaged);
      if (!segment) continue;
      const digests = remembered(this.#digests, id, () => Int32Array.from(segment.docs, ({ key }) => digestOf(key)));
      if (digests.some((digest) => wanted.has(digest))) found.push(segment);
    }
    return found;
  }

  /** Also forgets the segments that have been deleted. */
  async #storedIds(): Promise<Set<SegmentId>> {
    const ids = new Set(await this.#store.keys('segmentFiles'));
    for (const known of [this.#kept, this.#digests])
      for (const id of [...known.keys()]) if (!ids.has(id)) known.delete(id);
    return ids;
  }

  list(tree: MerkleTree, recipe: Recipe): KeyedFile[] {
    this.#listing = Listing.of(tree, recipe, this.#listing);
    return this.#listing.files();
  }

  /** Lists a version's files, skipping any whose doc is lost. */
  async filesOf(version: IndexVersion): Promise<StoredFile[]> {
    return (await this.#locate(version)).found;
  }

  /** Lists a version's files. Rejects with 'storage-damaged' if any file's doc is lost. */
  async allFilesOf(version: IndexVersion): Promise<StoredFile[]> {
    const { listed, found } = await this.#locate(version);
    if (found.length < listed.length) throw damaged();
    return found;
  }

  async #locate(version: IndexVersion): Promise<{ listed: KeyedFile[]; found: StoredFile[] }> {
    const [{ tree }, stored] = await Promise.all([this.#snapshots.get(version), this.stored(version.segments)]);
    const listed = this.list(tree, version.recipe);
    return { listed, found: locateFiles(listed, locatorOf(stored)) };
  }
}

/** A doc that several of the segments have is taken from the first. */
export function locatorOf(segments: readonly Segment[], { searchable = true } = {}): DocLocator {
  const docs = new Map<DocKey, StoredDoc>();
  for (const segment of segments.toReversed())
    for (const doc of segment.docs) if (!(searchable && doc.isUnsearchable)) docs.set(doc.key, doc);
  return (key) => docs.get(key);
}

/** Pairs files with their docs, skipping any whose doc is not found. */
export function locateFiles(files: readonly KeyedFile[], locate: DocLocator): StoredFile[] {
  const found: StoredFile[] = [];
  for (const { path, blob, key } of files) {
    const doc = locate(key);
    if (doc) found.push({ path, blob, key, doc });
  }
  return found;
}

export function segmentsOf(files: readonly StoredFile[]): Segment[] {
  const segments = new Set<Segment>();
  for (const { doc } of files) segments.add(doc.segment);
  return [...segments];
}
