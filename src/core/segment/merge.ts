/** Merges small segments and drops unused docs, without reading any source file again. */
import { sum } from '../collections';
import { mapIndexes, mapRecords, type SegmentData } from './format';
import { mergePostings } from './postings';
import type { Segment } from './reader';
import { type Doc, type DocKey, makeColumns } from './segment';

/** This limit, in chunks, balances a search's one read per term and segment against the memory of a merge. */
const LARGEST = 32_768;
/** A segment is full if it has either. */
const FULL = { chunks: LARGEST / 2, bytes: 4_000_000 };
const SMALL_SEGMENTS_ALLOWED = 6;
const BACKLOG = { segments: 16, bytes: 250_000 };
const LEAST_LIVE_SHARE = 0.8;
/** A round of merges rewrites this share of an index, which is stored twice until the next collection. */
const ROUND_SHARE = 0.04;

const bytesIn = (segments: readonly Segment[]): number => sum(segments.map(({ size }) => size));
const weigh = (docs: readonly Doc[]): number => sum(docs.map((doc) => Math.max(1, doc.chunkCount)));

/**
 * Returns groups of segments to merge. Segments of similar size are merged, so a chunk is rarely rewritten.
 * With `purges`, every segment that has an unused doc is rewritten.
 */
export function planMerges(segments: readonly Segment[], live: ReadonlySet<DocKey>, purges = false): Segment[][] {
  const sized = segments
    .map((segment) => ({
      segment,
      total: weigh(segment.docs),
      size: weigh(segment.docs.filter((doc) => live.has(doc.key))),
    }))
    .sort((a, b) => a.size - b.size);
  const hasRoom = ({ segment, size }: (typeof sized)[number]): boolean =>
    size < FULL.chunks && segment.size < FULL.bytes;
  const crowded = sized.filter(hasRoom).length > SMALL_SEGMENTS_ALLOWED;
  const groups: { parts: Segment[]; size: number; bytes: number; isUseful: boolean }[] = [];
  let smallerTogether = 0;
  sized.forEach(({ segment, size, total }, place) => {
    const sparse = size < (purges ? 1 : LEAST_LIVE_SHARE) * total;
    const small =
      crowded && hasRoom(sized[place]) && (place < SMALL_SEGMENTS_ALLOWED / 2 || size <= 2 * smallerTogether);
    if (!sparse && !small) return;
    smallerTogether += size;
    const open = groups.at(-1);
    const bytes = (segment.size * size) / total;
    if (open && open.bytes < FULL.bytes && open.size + size <= LARGEST) {
      open.parts.push(segment);
      open.size += size;
      open.bytes += bytes;
      open.isUseful = true;
    } else groups.push({ parts: [segment], size, bytes, isUseful: sparse });
  });
  // A small segment that is left alone would only be written again as it is.
  return groups.filter(({ isUseful }) => isUseful).map(({ parts }) => parts);
}

/** Whether so many updates have followed one another that no merge in the background could end between two of them. */
export const hasBacklog = (segments: readonly Segment[]): boolean =>
  segments.filter(({ size }) => size < BACKLOG.bytes).length >= BACKLOG.segments;

/** The first of the groups that `planMerges` gave for the segments, as many as may be stored twice at one time. */
export function firstRound(groups: readonly Segment[][], segments: readonly Segment[]): Segment[][] {
  let room = ROUND_SHARE * bytesIn(segments);
  return groups.filter((group, place) => {
    room -= bytesIn(group);
    return place === 0 || room >= 0;
  });
}

/** Where a merged segment's chunk or doc came from. */
export type Origin = [part: number, number: number];

/** If several parts hold a doc, the first searchable copy is kept. `origins` has one entry for each new chunk. */
export function mergeSegments(
  parts: readonly SegmentData[],
  live: ReadonlySet<DocKey>,
): { segment: SegmentData; origins: Origin[] } {
  const chosen = new Map<DocKey, Doc>();
  for (const doc of parts.flatMap(({ docs }) => docs))
    if (live.has(doc.key) && (!chosen.has(doc.key) || chosen.get(doc.key)?.isUnsearchable)) chosen.set(doc.key, doc);
  const [origins, docOrigins]: Origin[][] = [[], []];
  const numbers = parts.map(({ docs, hashes }, part) => {
    const renumbered = { chunks: new Int32Array(hashes.length).fill(-1), docs: new Int32Array(docs.length).fill(-1) };
    let first = 0;
    docs.forEach((doc, ordinal) => {
      if (chosen.get(doc.key) === doc) {
        renumbered.docs[ordinal] = docOrigins.push([part, ordinal]) - 1;
        for (let chunk = first; chunk < first + doc.chunkCount; chunk++)
          renumbered.chunks[chunk] = origins.push([part, chunk]) - 1;
      }
      first += doc.chunkCount;
    });
    return renumbered;
  });
  const segment: SegmentData = {
    docs: docOrigins.map(([part, ordinal]) => parts[part].docs[ordinal]),
    columns: makeColumns(
      (column) => new Uint32Array(origins.map(([part, chunk]) => parts[part].columns[column][chunk])),
    ),
    hashes: new Float64Array(origins.map(([part, chunk]) => parts[part].hashes[chunk])),
    ...mapIndexes((index) =>
      mergePostings(
        parts.map((part, i) => ({
          postings: part[index],
          renumbered: numbers[i][index === 'terms' ? 'chunks' : 'docs'],
        })),
      ),
    ),
    ...mapRecords((section) => docOrigins.map(([part, ordinal]) => parts[part][section][ordinal])),
  };
  return { segment, origins };
}
