import { shared } from '../../core/async';
import { remembered } from '../../core/collections';
import { type KeyedFile, Listing } from '../../core/segment/listing';
import type { Segment, SegmentReader, StoredDoc } from '../../core/segment/reader';
import type { DocKey, Recipe, SegmentId } from '../../core/segment/segment';
import type { MerkleTree } from '../../core/snapshot/merkle';
import type { Store } from '../ports';
import { damaged, unlessDamaged } from './read';
import type { IndexVersion } from './records';
import type { Snapshots } from './snapshots';

export interface StoredFile extends KeyedFile {
  doc: StoredDoc;
}

export type DocLocator = (key: DocKey) => StoredDoc | undefined;

/** Which docs are stored, and in which segment. A segment never changes, so it is opened once. */
export class Catalog {
  readonly #store: Store;
  readonly #reader: SegmentReader;
  readonly #snapshots: Snapshots;
  readonly #opened = new Map<SegmentId, Promise<Segment>>();
  /** The copies of each doc in the opened segments. */
  readonly #copies = new Map<DocKey, StoredDoc[]>();
  /** The last listing. The next is derived from it, since they usually differ little. */
  #listing: Listing | undefined;

  constructor(store: Store, reader: SegmentReader, snapshots: Snapshots) {
    this.#store = store;
    this.#reader = reader;
    this.#snapshots = snapshots;
  }

  /** Rejects with 'storage-damaged' if it is lost. */
  open(id: SegmentId, reader = this.#reader): Promise<Segment> {
    return shared(this.#opened, id, async () => {
      const segment = await reader.open(id);
      for (const doc of segment.docs) this.#copies.set(doc.key, [...(this.#copies.get(doc.key) ?? []), doc]);
      return segment;
    });
  }

  /** Opens the given segments, or all segments, skipping any that are missing from storage or damaged. */
  async stored(among?: Iterable<SegmentId>): Promise<Segment[]> {
    const ids = new Set(await this.#store.keys('segmentFiles'));
    const wanted = [...new Set(among ?? ids)].filter((id) => ids.has(id));
    const segments = await Promise.all(wanted.map((id) => this.open(id).catch(unlessDamaged)));
    return segments.filter((segment) => segment !== undefined);
  }

  /** Returns stored segments that cover these docs. This catalog simply returns all of them. */
  holding(_keys: readonly DocKey[]): Promise<Segment[]> {
    return this.stored();
  }

  /** Closes all other segments. A locator that is in use no longer finds their docs. */
  keepOnly(ids: ReadonlySet<SegmentId>): void {
    const close = ({ docs }: Segment): void => {
      for (const doc of docs) {
        const others = this.#copies.get(doc.key)?.filter((copy) => copy !== doc);
        if (others?.length) this.#copies.set(doc.key, others);
        else this.#copies.delete(doc.key);
      }
    };
    for (const [id, opening] of this.#opened)
      if (!ids.has(id) && this.#opened.delete(id)) opening.then(close, () => {});
  }

  /** A doc that several of these opened segments hold is taken from the first. */
  locator(segments: readonly Segment[], { searchable = true } = {}): DocLocator {
    const ranks = new Map<Segment, number>();
    for (const segment of segments) remembered(ranks, segment, () => ranks.size);
    return (key) => {
      let [best, bestRank]: [StoredDoc | undefined, number] = [undefined, ranks.size];
      for (const doc of this.#copies.get(key) ?? []) {
        const rank = ranks.get(doc.segment) ?? bestRank;
        if (rank >= bestRank || (searchable && doc.isUnsearchable)) continue;
        best = doc;
        bestRank = rank;
      }
      return best;
    };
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
    return { listed, found: locateFiles(listed, this.locator(stored)) };
  }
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
