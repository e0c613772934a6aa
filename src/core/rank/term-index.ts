/** A corpus's posting lists, read from its segments as they are asked for. */
import { decodeList, itemOf, type PostingList } from '../segment/postings';
import type { SegmentReader } from '../segment/reader';
import type { Corpus, CorpusPart } from './corpus';

/** A term's postings in one segment. Some may belong to dead chunks. */
export interface PartList {
  part: CorpusPart;
  entries: PostingList;
}

export class TermIndex {
  readonly corpus: Corpus;
  readonly #reader: SegmentReader;

  constructor(corpus: Corpus, reader: SegmentReader) {
    this.corpus = corpus;
    this.#reader = reader;
  }

  async listsOf(term: string): Promise<PartList[]> {
    const { parts } = this.corpus;
    const lists = await Promise.all(parts.map(({ segment }) => this.#reader.list(segment, 'terms', term)));
    return parts.flatMap((part, i) => (lists[i].length > 0 ? { part, entries: lists[i] } : []));
  }

  /** Finds the wanted terms with this prefix that occur in a live chunk, with their posting lists. */
  async startingWith(prefix: string, isWanted = (_term: string): boolean => true): Promise<Map<string, PartList[]>> {
    const { parts } = this.corpus;
    const each = await Promise.all(
      parts.map(({ segment }) => this.#reader.listsStartingWith(segment, 'terms', prefix)),
    );
    const found = new Map<string, PartList[]>();
    parts.forEach((part, i) => {
      for (const [term, encoded] of each[i]) {
        if (!isWanted(term)) continue;
        const list = { part, entries: decodeList(encoded) };
        if (this.countLive([list]) > 0) found.set(term, [...(found.get(term) ?? []), list]);
      }
    });
    return found;
  }

  countLive(lists: readonly PartList[]): number {
    const { docOfChunk } = this.corpus;
    let live = 0;
    for (const { part, entries } of lists) {
      live += entries.length;
      if (part.deadChunks === 0) continue;
      for (let i = 0; i < entries.length; i++) if (docOfChunk[part.base + itemOf(entries[i])] < 0) live--;
    }
    return live;
  }
}
