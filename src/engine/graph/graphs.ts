/** Opens the graph of a list of files. It is derived from stored outlines each time, so it is exactly as fresh as the index. */
import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import type { SegmentReader } from '../../core/segment/reader';
import type { Recipe, SegmentId } from '../../core/segment/segment';
import type { MerkleTree } from '../../core/snapshot/merkle';
import type { IndexViews } from '../search/index-views';
import { locateFiles, locatorOf } from '../storage/catalog';
import { damaged } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import { StoredGraph } from './stored-graph';

/** A tree and how its docs were stored. */
export interface Version {
  tree: MerkleTree;
  recipe: Recipe;
  /** The segments of the repo's index. A baseline's docs can also be in other segments. */
  segments: SegmentId[];
}

export class Graphs {
  readonly #views: IndexViews;
  readonly #reader: SegmentReader;
  readonly #opened = new LRUCache<string, Promise<StoredGraph>>({ max: 4 });
  readonly #ofDrafts = new LRUCache<string, Promise<StoredGraph>>({ max: 1, ttl: 60_000, ttlAutopurge: true });

  constructor(views: IndexViews, reader: SegmentReader) {
    this.#views = views;
    this.#reader = reader;
  }

  of({ tree, recipe, segments }: Version): Promise<StoredGraph> {
    const { catalog } = this.#views;
    return shared(this.#opened, `${tree.hash} ${recipe} ${segments}`, async () => {
      const listed = catalog.list(tree, recipe);
      const own = await catalog.stored(segments);
      let files = locateFiles(listed, locatorOf(own, { searchable: false }));
      if (files.length < listed.length) {
        const found = new Set(files.map(({ key }) => key));
        const others = await catalog.holding(listed.flatMap(({ key }) => (found.has(key) ? [] : key)));
        files = locateFiles(listed, locatorOf([...own, ...others], { searchable: false }));
      }
      if (files.length < listed.length) throw damaged();
      return StoredGraph.open(files, this.#reader);
    });
  }

  /** It has every listed file. One that is not stored yet has no doc. */
  ofDraft(repo: RepoRecord): Promise<StoredGraph> {
    const { snapshot, gates, segments } = repo.draft ?? {};
    return shared(this.#ofDrafts, JSON.stringify([repo.id, snapshot, gates, segments]), async () => {
      const files = (await this.#views.of(repo))?.files() ?? [];
      return StoredGraph.open(
        files.filter(({ doc }) => !doc?.skip),
        this.#reader,
      );
    });
  }

  /** Call this when a segment that a graph reads may have been collected. */
  clear(): void {
    this.#opened.clear();
    this.#ofDrafts.clear();
  }
}
