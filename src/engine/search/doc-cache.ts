/** What searches have read last: blocks of segments, and the texts, outlines and passages of hits. Each has a fixed size. */

import { LRUCache } from 'lru-cache';
import { shared, sleep } from '../../core/async';
import { TARGET_CHUNK } from '../../core/chunking/chunks';
import type { Definition } from '../../core/chunking/outline';
import type { Passage } from '../../core/chunking/passages';
import { inGroupsOf, sum } from '../../core/collections';
import type { Corpus } from '../../core/rank/corpus';
import type { Section } from '../../core/segment/format';
import type { SegmentReader, StoredDoc } from '../../core/segment/reader';
import type { DocKey } from '../../core/segment/segment';
import type { Store } from '../ports';
import { BlockCache } from '../storage/block-cache';

const KEPT = {
  bytes: { terms: 96 * 2 ** 20, rest: 64 * 2 ** 20 },
  characters: 12_000_000,
  outlines: 4000,
  cutChunks: 1000,
};
const READ_AHEAD = { bytes: 2 ** 20, docs: 200 };

export class DocCache {
  readonly blocks: BlockCache;
  readonly passages = new LRUCache<string, { definitions: Definition[]; passages: Passage[] }>({ max: KEPT.cutChunks });
  readonly #texts = new LRUCache<DocKey, string>({
    maxSize: KEPT.characters,
    sizeCalculation: (text) => text.length + 1,
  });
  readonly #definitions = new LRUCache<DocKey, Promise<Definition[]>>({ max: KEPT.outlines });

  constructor(store: Store) {
    this.blocks = new BlockCache(store, KEPT.bytes);
  }

  async texts(docs: readonly StoredDoc[], reader = this.blocks.reader()): Promise<string[]> {
    const found = new Map(docs.map((doc) => [doc, this.#texts.get(doc.key)]));
    const read = async (doc: StoredDoc): Promise<void> => {
      const text = await reader.text(doc);
      found.set(doc, text);
      this.#texts.set(doc.key, text);
    };
    await Promise.all([...found.keys()].filter((doc) => found.get(doc) === undefined).map(read));
    return docs.map((doc) => found.get(doc) as string);
  }

  excerpt(doc: StoredDoc, start: number, end: number, reader: SegmentReader): Promise<string> | string {
    return this.#texts.get(doc.key)?.slice(start, end) ?? reader.excerpt(doc, start, end);
  }

  definitions(docs: readonly StoredDoc[], reader = this.blocks.reader()): Promise<Definition[][]> {
    const read = async (doc: StoredDoc): Promise<Definition[]> => (await reader.outline(doc)).definitions;
    return Promise.all(docs.map((doc) => shared(this.#definitions, doc.key, () => read(doc))));
  }

  /** Preloads the kinds of section that fit in the cache, in small steps so that searches can run in between. */
  async readAhead({ parts, live }: Corpus): Promise<void> {
    const reader = this.blocks.reader();
    const readIfAllFit = async (sections: Section[], budget: number): Promise<void> => {
      const wanted = sections.flatMap((name) =>
        parts.map(({ segment }) => ({ segment, name, length: segment.contents[name].length })),
      );
      if (sum(wanted.map(({ length }) => length)) > 0.9 * budget) return;
      for (const { segment, name, length } of wanted)
        for (let at = 0; at < length; at += READ_AHEAD.bytes)
          await reader.section(segment, name, at, Math.min(length, at + READ_AHEAD.bytes));
    };
    for (const part of parts) await sleep(0).then(() => part.live.prepare());
    await readIfAllFit(['terms'], this.blocks.budgets.terms);
    await readIfAllFit(['texts', 'outlines', 'trigrams', 'names'], this.blocks.budgets.rest);
    if (live.chunks * TARGET_CHUNK > 0.8 * KEPT.characters || live.docs > KEPT.outlines) return;
    const docs = parts.flatMap((part) => part.segment.docs.filter(({ ordinal }) => part.live.isLive[ordinal]));
    for (const group of inGroupsOf(READ_AHEAD.docs, docs))
      await Promise.all([this.texts(group, reader), this.definitions(group, reader), sleep(0)]);
  }
}
