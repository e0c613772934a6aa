/** A corpus's posting lists, read from its segments as they are asked for. */
import { remembered } from '../collections';
import { decodeList, itemOf, type PostingList, valueIn } from '../segment/postings';
import type { SegmentReader } from '../segment/reader';
import type { Corpus, CorpusPart } from './corpus';

/** A term's postings in the live chunks of each part that has some. */
export type TermLists = Map<CorpusPart, PostingList>;

export class TermIndex {
  readonly corpus: Corpus;
  readonly #reader: SegmentReader;

  constructor(corpus: Corpus, reader: SegmentReader) {
    this.corpus = corpus;
    this.#reader = reader;
  }

  async listsOf(term: string): Promise<TermLists> {
    const { parts } = this.corpus;
    const each = await Promise.all(parts.map(({ segment }) => this.#reader.list(segment, 'terms', term)));
    const lists: TermLists = new Map();
    parts.forEach((part, i) => {
      const entries = inLiveChunks(part, each[i]);
      if (entries.length > 0) lists.set(part, entries);
    });
    return lists;
  }

  /** Finds the wanted terms with this prefix that occur in a live chunk, with their posting lists. */
  async startingWith(prefix: string, isWanted = (_term: string): boolean => true): Promise<Map<string, TermLists>> {
    const found = new Map<string, TermLists>();
    const readPart = async (part: CorpusPart): Promise<void> => {
      for (const [term, encoded] of await this.#reader.listsStartingWith(part.segment, 'terms', prefix)) {
        const entries = isWanted(term) && inLiveChunks(part, decodeList(encoded));
        if (entries && entries.length > 0) remembered(found, term, () => new Map()).set(part, entries);
      }
    };
    await Promise.all(this.corpus.parts.map(readPart));
    return found;
  }
}

/** Drops the entries of dead chunks, in place. */
function inLiveChunks({ live, segment }: CorpusPart, entries: PostingList): PostingList {
  if (live.totals.chunks === segment.chunkCount) return entries;
  const [{ ordinals }, { isLive }] = [live.open, live];
  let kept = 0;
  for (let i = 0; i < entries.length; i++) if (isLive[ordinals[itemOf(entries[i])]]) entries[kept++] = entries[i];
  return entries.subarray(0, kept);
}

export function countChunks(lists: TermLists): number {
  let count = 0;
  for (const { length } of lists.values()) count += length;
  return count;
}

/** Maps each chunk in the lists to its entry's value. */
export function entriesIn(each: readonly TermLists[]): Map<number, number> {
  const found = new Map<number, number>();
  for (const lists of each)
    for (const [{ base }, entries] of lists)
      for (const entry of entries) found.set(base + itemOf(entry), valueIn(entry));
  return found;
}
