/** Converts a segment to and from plain arrays, the layout of index files and of database version 1. */

import { assembleSegment, type SegmentData, unpackLinks } from './format';
import { unpackFrames } from './frames';
import { unpackOutline } from './outline-record';
import { decodeList, itemOf, listsIn, PostingsWriter, valueIn } from './postings';
import type { ChunkColumns, Doc, DocContent } from './segment';

export interface FlatChunks {
  columns: ChunkColumns;
  hashes: Float64Array;
  postings: {
    /** Every term, sorted and joined. Term `i` spans `termStarts[i]` to `termStarts[i + 1]`. */
    terms: string;
    termStarts: Uint32Array;
    /** Term `i` owns the entries from `listStarts[i]` to `listStarts[i + 1]` of the two arrays below. */
    listStarts: Uint32Array;
    chunks: Uint16Array;
    counts: Uint8Array;
  };
}

export function fromFlat(
  docs: readonly Doc[],
  contents: readonly DocContent[],
  { columns, hashes, postings }: FlatChunks,
): SegmentData {
  const { terms, termStarts, listStarts, chunks, counts } = postings;
  const entries = new Uint32Array(chunks).map((chunk, at) => (chunk << 8) | counts[at]);
  const writer = new PostingsWriter();
  for (let i = 0; i + 1 < termStarts.length; i++)
    writer.add(terms.slice(termStarts[i], termStarts[i + 1]), entries, listStarts[i], listStarts[i + 1]);
  return assembleSegment(docs, contents, { columns, hashes, terms: writer.finish() });
}

export function toFlat(data: SegmentData): FlatChunks & { contents: DocContent[] } {
  const lists = [...listsIn(data.terms.bytes)].map(([term, list]) => ({ term, entries: decodeList(list) }));
  const [termStarts, listStarts] = [new Uint32Array(lists.length + 1), new Uint32Array(lists.length + 1)];
  lists.forEach(({ term, entries }, i) => {
    termStarts[i + 1] = termStarts[i] + term.length;
    listStarts[i + 1] = listStarts[i] + entries.length;
  });
  const all = new Uint32Array(listStarts[lists.length]);
  for (const [i, { entries }] of lists.entries()) all.set(entries, listStarts[i]);
  return {
    columns: data.columns,
    hashes: data.hashes,
    postings: {
      terms: lists.map(({ term }) => term).join(''),
      termStarts,
      listStarts,
      chunks: new Uint16Array(all.map(itemOf)),
      counts: new Uint8Array(all.map(valueIn)),
    },
    contents: data.docs.map((_, i) => ({
      text: unpackFrames(data.texts[i]),
      ...unpackOutline(data.outlines[i]),
      links: unpackLinks(data.links[i]),
    })),
  };
}
