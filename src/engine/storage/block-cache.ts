import { LRUCache } from 'lru-cache';
import { joinBytes } from '../../core/collections';
import type { Section } from '../../core/segment/format';
import { SegmentReader } from '../../core/segment/reader';
import type { SegmentId } from '../../core/segment/segment';
import type { SearchStats } from '../api';
import type { Store } from '../ports';
import { damaged } from './read';
import { PAGE_BYTES } from './records';

const BLOCK = PAGE_BYTES.segmentFiles;
/** These sections bypass the cache, since their readers keep them in decoded form. */
const UNCACHED: (Section | undefined)[] = [undefined, 'directory', 'columns', 'hashes'];

export type ReadStats = Pick<SearchStats, 'reads' | 'bytesRead'>;
/** Cache sizes in bytes. Terms have their own budget, so that a scan of the texts does not evict them. */
export type Budgets = Record<'terms' | 'rest', number>;

/** Keeps the blocks of segment files that were read last. */
export class BlockCache {
  readonly budgets: Budgets;
  readonly #store: Pick<Store, 'read'>;
  readonly #blocks: Record<keyof Budgets, LRUCache<string, Promise<Uint8Array>>>;

  constructor(store: Pick<Store, 'read'>, budgets: Budgets) {
    this.budgets = budgets;
    this.#store = store;
    this.#blocks = {
      terms: new LRUCache({ max: Math.ceil(budgets.terms / BLOCK) }),
      rest: new LRUCache({ max: Math.ceil(budgets.rest / BLOCK) }),
    };
  }

  /** The reader counts its cache misses in `stats`. */
  reader(stats: ReadStats = { reads: 0, bytesRead: 0 }): SegmentReader {
    return new SegmentReader(async (id, offset, length, section) => {
      if (length === 0) return new Uint8Array();
      const bytes = await (UNCACHED.includes(section)
        ? this.#fetch(id, offset, length, stats)
        : this.#throughBlocks(id, offset, length, section === 'terms' ? 'terms' : 'rest', stats));
      if (bytes.length < length) throw damaged();
      return bytes;
    });
  }

  /** Evicts the blocks of a segment of `size` bytes. */
  drop(id: SegmentId, size: number): void {
    for (let block = 0; block * BLOCK < size; block++)
      for (const cache of Object.values(this.#blocks)) cache.delete(`${id}/${block}`);
  }

  async #throughBlocks(
    id: SegmentId,
    offset: number,
    length: number,
    kind: keyof Budgets,
    stats: ReadStats,
  ): Promise<Uint8Array> {
    const cache = this.#blocks[kind];
    const [first, end] = [Math.floor(offset / BLOCK), Math.ceil((offset + length) / BLOCK)];
    const blocks: Promise<Uint8Array>[] = [];
    for (let block = first; block < end; ) {
      const cached = cache.get(`${id}/${block}`);
      if (cached) {
        blocks.push(cached);
        block++;
        continue;
      }
      // Missing blocks that follow one another are one read.
      let runEnd = block + 1;
      while (runEnd < end && !cache.has(`${id}/${runEnd}`)) runEnd++;
      const run = this.#fetch(id, block * BLOCK, (runEnd - block) * BLOCK, stats);
      for (let at = 0; block < runEnd; block++, at += BLOCK) {
        const key = `${id}/${block}`;
        // Each block is copied, since a view would keep the whole run in memory.
        const bytes = run.then((all) =>
          all.length > BLOCK ? new Uint8Array(all.subarray(at, at + BLOCK)) : all.subarray(at),
        );
        bytes.catch(() => cache.delete(key));
        cache.set(key, bytes);
        blocks.push(bytes);
      }
    }
    const from = offset - first * BLOCK;
    if (blocks.length === 1) return (await blocks[0]).subarray(from, from + length);
    const pieces = await Promise.all(blocks);
    return joinBytes(pieces.map((piece, i) => piece.subarray(i === 0 ? from : 0, from + length - i * BLOCK)));
  }

  async #fetch(id: SegmentId, offset: number, length: number, stats: ReadStats): Promise<Uint8Array> {
    const bytes = await this.#store.read('segmentFiles', id, offset, length);
    if (!bytes) throw damaged();
    stats.reads++;
    stats.bytesRead += bytes.length;
    return bytes;
  }
}
