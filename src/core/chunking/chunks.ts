import { quickHash } from '../hash';
import type { Lines } from './lines';
import type { Seam } from './outline';

export const TARGET_CHUNK = 750;
export const MAX_CHUNK = 1500;
const OVERLAP = 120;

/** Whole lines (from 1, inclusive), or a window of one line that is longer than a chunk. */
export interface Chunk {
  startLine: number;
  endLine: number;
  start: number;
  end: number;
}

type Rows = [first: number, last: number];

/** These are on the scale of `sizeCost`, which is 1 for an empty chunk or one of the maximum size. */
const SEAM_COST: Record<Seam['kind'], number> = { section: -0.8, block: 0, statement: 0.3, attached: 8 };
const COST_PER_DEPTH = 0.12;
const COST_OFF_SEAM = 4;

function sizeCost(size: number): number {
  const off = (size - TARGET_CHUNK) / TARGET_CHUNK;
  return off * off;
}

/** Finds the cheapest set of cuts. A cut costs more the more syntax it breaks. */
export function chunkAlongSeams(lines: Lines, seams: readonly Seam[]): Chunk[] {
  const cutCost = new Float64Array(lines.count).fill(COST_OFF_SEAM);
  for (const { row, depth, kind } of seams) {
    // A little noise from the line's own text keeps later cuts in place when an earlier line is edited.
    const noise = (quickHash(lines.row(row)) % 61) / 400;
    cutCost[row] = SEAM_COST[kind] + COST_PER_DEPTH * Math.min(depth, 6) + noise;
  }
  const best = new Float64Array(lines.count + 1).fill(Number.POSITIVE_INFINITY, 1);
  const cutBefore = new Uint32Array(lines.count + 1);
  for (let last = 0; last < lines.count; last++) {
    for (let first = last; first >= 0; first--) {
      const size = lines.size(first, last);
      if (size > MAX_CHUNK && first < last) break;
      const cost = best[first] + cutCost[first] + sizeCost(Math.min(size, MAX_CHUNK));
      if (cost < best[last + 1]) {
        best[last + 1] = cost;
        cutBefore[last + 1] = first;
      }
    }
  }
  const ranges: Rows[] = [];
  for (let end = lines.count; end > 0; end = cutBefore[end]) ranges.push([cutBefore[end], end - 1]);
  return ranges.reverse().flatMap((rows) => chunksOfRows(lines, rows));
}

/** Chunks text that has no grammar. Chunks overlap, so that a phrase across a cut is whole in one of them. */
export function chunkByLines(lines: Lines): Chunk[] {
  const ranges: Rows[] = [];
  for (let first = 0; first < lines.count; ) {
    let last = first;
    while (
      last + 1 < lines.count &&
      lines.size(first, last) < TARGET_CHUNK &&
      lines.size(first, last + 1) <= MAX_CHUNK
    ) {
      last++;
    }
    ranges.push([first, last]);
    let next = last + 1;
    while (
      last + 1 < lines.count &&
      next - 1 > first &&
      lines.size(next - 1, last) <= OVERLAP &&
      lines.size(next - 1, last + 1) <= MAX_CHUNK
    ) {
      next--;
    }
    first = next;
  }
  return ranges.flatMap((rows) => chunksOfRows(lines, rows));
}

function chunksOfRows(lines: Lines, rows: Rows): Chunk[] {
  let [first, last] = rows;
  while (first <= last && lines.isBlank(first)) first++;
  while (first <= last && lines.isBlank(last)) last--;
  if (first > last) return [];
  const chunks: Chunk[] = [];
  const end = lines.end(last);
  for (let start = lines.start(first); start < end; ) {
    const stop = end - start > MAX_CHUNK ? windowEnd(lines.text, start) : end;
    chunks.push({ startLine: first + 1, endLine: last + 1, start, end: stop });
    start = stop;
  }
  return chunks;
}

/** Ends a window between words if it can, and never inside a surrogate pair. */
function windowEnd(text: string, start: number): number {
  const from = start + TARGET_CHUNK;
  const gap = text.slice(from, start + MAX_CHUNK).search(/[\s,;:(){}[\]"'.，。]/);
  if (gap !== -1) return from + gap + 1;
  return (text.codePointAt(from - 1) ?? 0) > 0xffff ? from + 1 : from;
}
