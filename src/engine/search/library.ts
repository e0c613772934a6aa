/** Holds in memory what searches read: segments, the corpus over them, and file texts. */

import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import { TARGET_CHUNK } from '../../core/chunking/chunks';
import { inGroupsOf, remembered } from '../../core/collections';
import { Corpus } from '../../core/rank/corpus';
import { type KeyedFile, Listing } from '../../core/segment/listing';
import type { DocKey, Segment, SegmentId } from '../../core/segment/segment';
import { diffTrees } from '../../core/snapshot/merkle';
import type { Snapshot } from '../../core/snapshot/snapshot';
import type { Upstream } from '../api';
import { upstreamLookup } from '../freshness/describe';
import type { Store } from '../ports';
import { readRecord, readRecords, readSegment, unlessDamaged } from '../storage/read';
import type { DocText, RepoRecord, Shelf } from '../storage/records';

const CORPORA_KEPT = 4;
const CHARACTERS_KEPT = 48_000_000;
const TEXTS_PER_READ = 200;

/** During a first build, a search covers what is stored so far. */
function searchedShelf({ index, draft }: RepoRecord): Shelf | null {
  return index ?? draft;
}

export class Library {
  readonly #store: Store;
  readonly #segments = new Map<SegmentId, Promise<Segment>>();
  readonly #corpora = new LRUCache<string, Promise<Corpus>>({ max: CORPORA_KEPT });
  readonly #snapshots = new Map<string, Promise<Snapshot>>();
  /** The last one of each repo. */
  readonly #listings = new Map<string, Listing>();
  readonly #upstreams = new WeakMap<RepoRecord, Promise<(path: string) => Upstream>>();
  readonly #texts = new LRUCache<DocKey, DocText>({
    maxSize: CHARACTERS_KEPT,
    sizeCalculation: ({ text }) => text.length + 1,
  });

  constructor(store: Store) {
    this.#store = store;
  }

  /** Lets go of everything that these repos no longer use. Returns the segments that they do use. */
  keepOnly(repos: readonly RepoRecord[]): Set<SegmentId> {
    const used = new Set(repos.flatMap((repo) => searchedShelf(repo)?.segments ?? []));
    const gone = [...this.#segments.keys()].filter((id) => !used.has(id));
    for (const id of gone) this.#segments.delete(id);
    const snapshots = new Set(repos.flatMap((repo) => [searchedShelf(repo)?.snapshot, repo.previous?.snapshot]));
    const outdated = [...this.#snapshots.keys()].filter((id) => !snapshots.has(id));
    for (const id of outdated) this.#snapshots.delete(id);
    for (const repoId of this.#listings.keys())
      if (!repos.some(({ id }) => id === repoId)) this.#listings.delete(repoId);
    if (gone.length + outdated.length > 0) this.#corpora.clear();
    return used;
  }

  corpusOf(repos: readonly RepoRecord[]): Promise<Corpus> {
    const shelves = repos.flatMap((repo) => {
      const shelf = searchedShelf(repo);
      return shelf
        ? [{ repoId: repo.id, snapshot: shelf.snapshot, segments: shelf.segments, recipe: shelf.recipe }]
        : [];
    });
    return shared(this.#corpora, JSON.stringify(shelves), async () => {
      const ids = [...new Set(shelves.flatMap((shelf) => shelf.segments))];
      const [segments, files] = await Promise.all([
        Promise.all(ids.map((id) => shared(this.#segments, id, () => readSegment(this.#store, id)))),
        Promise.all(shelves.map((shelf) => this.#filesOf(shelf.repoId, shelf))),
      ]);
      return new Corpus(segments, files.flat());
    });
  }

  /** A repo whose pointer has moved meanwhile is not damaged: what it pointed at has been collected. */
  async damagedAmong(repos: readonly RepoRecord[]): Promise<RepoRecord[]> {
    const texts = new Set(await this.#store.keys('texts'));
    const damaged: RepoRecord[] = [];
    for (const repo of repos) {
      const corpus = await this.corpusOf([repo]).catch(unlessDamaged);
      if (corpus?.docs.every(({ doc }) => texts.has(doc.key))) continue;
      const now = await this.#store.get('repos', repo.id);
      if (JSON.stringify(now && searchedShelf(now)) === JSON.stringify(searchedShelf(repo))) damaged.push(repo);
    }
    return damaged;
  }

  async texts(keys: readonly DocKey[]): Promise<DocText[]> {
    const found = new Map(keys.map((key) => [key, this.#texts.get(key)]));
    const unread = [...found.keys()].filter((key) => !found.get(key));
    (await readRecords(this.#store, 'texts', unread)).forEach((text, i) => {
      found.set(unread[i], text);
      this.#texts.set(unread[i], text);
    });
    return keys.map((key) => found.get(key) as DocText);
  }

  snapshot(id: string): Promise<Snapshot> {
    return shared(this.#snapshots, id, () => readRecord(this.#store, 'snapshots', id));
  }

  upstreamOf(repo: RepoRecord): Promise<(path: string) => Upstream> {
    return remembered(this.#upstreams, repo, async () =>
      upstreamLookup(repo, repo.check?.changedFiles === 0 ? undefined : await this.#store.get('missing', repo.id)),
    );
  }

  /** A folder's uncommitted files, or else what the last update changed. */
  async changedPaths({ index, previous }: RepoRecord): Promise<Set<string>> {
    if (!index) return new Set();
    const { tree, uncommitted } = await this.snapshot(index.snapshot);
    const before = previous && (await this.snapshot(previous.snapshot));
    const { added, modified } = uncommitted ?? diffTrees(before?.tree ?? tree, tree);
    return new Set([...added, ...modified]);
  }

  /** Reads texts ahead while there is room, since reading them is most of a first search's time. Returns whether all fitted. */
  async readAhead(corpus: Corpus): Promise<boolean> {
    if (corpus.liveChunks * TARGET_CHUNK > CHARACTERS_KEPT) return false;
    const keys = corpus.docs.map(({ doc }) => doc.key).filter((key) => !this.#texts.has(key));
    for (const group of inGroupsOf(TEXTS_PER_READ, keys)) {
      if (this.#texts.calculatedSize > 0.8 * CHARACTERS_KEPT) return false;
      await this.texts(group);
    }
    return true;
  }

  async #filesOf(repoId: string, { snapshot, recipe }: Shelf): Promise<{ repoId: string; listed: KeyedFile }[]> {
    const { tree } = await this.snapshot(snapshot);
    const listing = Listing.of(tree, recipe, this.#listings.get(repoId));
    this.#listings.set(repoId, listing);
    return listing.files().map((listed) => ({ repoId, listed }));
  }
}
