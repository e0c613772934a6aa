/** Keeps a repo's segments few and dense, without ever reading a file again. */
import { sum } from '../collections';
import { PostingsBuilder } from '../keyword/postings';
import {
  type Doc,
  type DocKey,
  docsWithChunks,
  makeColumns,
  type Segment,
  type SegmentId,
  segmentIdOf,
} from './segment';

/** Bounds the cost of one merge, and keeps chunk numbers within 16 bits. */
const LARGEST = 16_384;
const FULL = LARGEST / 2;
const SMALL_SEGMENTS_ALLOWED = 6;
const LEAST_LIVE_SHARE = 0.8;

const weigh = (docs: readonly Doc[]): number => sum(docs.map((doc) => Math.max(1, doc.chunkCount)));

/** Groups of segments to rewrite as one each. A segment joins those near its own size, so a chunk is rewritten rarely. */
export function planMerges(segments: ReadonlyMap<SegmentId, readonly Doc[]>, live: ReadonlySet<DocKey>): SegmentId[][] {
  const sized = [...segments]
    .map(([id, docs]) => ({ id, total: weigh(docs), size: weigh(docs.filter((doc) => live.has(doc.key))) }))
    .sort((a, b) => a.size - b.size);
  const crowded = sized.filter(({ size }) => size < FULL).length > SMALL_SEGMENTS_ALLOWED;
  const groups: { ids: SegmentId[]; size: number }[] = [];
  let smallerTogether = 0;
  sized.forEach(({ id, size, total }, place) => {
    const sparse = size < LEAST_LIVE_SHARE * total;
    const small = crowded && size < FULL && (place < SMALL_SEGMENTS_ALLOWED / 2 || size <= 2 * smallerTogether);
    if (!sparse && !small) return;
    smallerTogether += size;
    const open = groups.at(-1);
    if (open && open.size + size <= LARGEST) {
      open.ids.push(id);
      open.size += size;
    } else groups.push({ ids: [id], size });
  });
  return groups.map(({ ids }) => ids);
}

/** Where a merged segment's chunk came from. */
export type Origin = [part: number, chunk: number];

export function mergeSegments(
  parts: readonly Segment[],
  live: ReadonlySet<DocKey>,
): { segment: Segment; origins: Origin[] } {
  const docs = new Map<DocKey, Doc>();
  const origins: Origin[] = [];
  const postings = new PostingsBuilder();
  parts.forEach((part, index) => {
    const renumbered = new Int32Array(part.hashes.length).fill(-1);
    for (const { doc, first, end } of docsWithChunks(part.docs)) {
      if (!live.has(doc.key) || docs.has(doc.key)) continue;
      docs.set(doc.key, doc);
      for (let chunk = first; chunk < end; chunk++) renumbered[chunk] = origins.push([index, chunk]) - 1;
    }
    postings.include(part.postings, renumbered);
  });
  const segment: Segment = {
    id: segmentIdOf([...docs.values()]),
    docs: [...docs.values()],
    columns: makeColumns((column) => Uint32Array.from(origins, ([part, chunk]) => parts[part].columns[column][chunk])),
    hashes: Float64Array.from(origins, ([part, chunk]) => parts[part].hashes[chunk]),
    postings: postings.build(),
  };
  return { segment, origins };
}
