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

/** These are on the scale of `SIZE_COST`, which is 1 for an empty chunk or one of the maximum size. */
const SEAM_COST: Record<Seam['kind'], number> = { section: -0.8, block: 0, statement: 0.3, attached: 8 };
const COST_PER_DEPTH = 0.12;
const COST_OFF_SEAM = 4;

/** The cost of a chunk by its size. */
const SIZE_COST = Float64Array.from({ length: MAX_CHUNK + 1 }, (_, size) => {
  const off = (size - TARGET_CHUNK) / TARGET_CHUNK;
  return off * off;
});

/** Finds the cheapest set of cuts. A cut costs more the more syntax it breaks. */
export function chunkAlongSeams(lines: Lines, seams: readonly Seam[]): Chunk[] {
  const cutCost = new Float64Array(lines.count).fill(COST_OFF_SEAM);
  for (const { row, depth, kind } of seams) {
    // A little noise from the line's own text keeps later cuts in place when an earlier line is edited.
    const noise = (quickHash(lines.row(row)) % 61) / 400;
    cutCost[row] = SEAM_COST[kind] + COST_PER_DEPTH * Math.min(depth, 6) + noise;
  }
  const cutBefore = cheapestCuts(lines, cutCost);
  const ranges: Rows[] = [];
  for (let end = lines.count; end > 0; end = cutBefore[end]) ranges.push([cutBefore[end], end - 1]);
  return ranges.reverse().flatMap((rows) => chunksOfRows(lines, rows));
}

/** Gives, for the first n rows, the row at which the last of their cheapest chunks starts. */
function cheapestCuts(lines: Lines, cutCost: Float64Array): Uint32Array {
  const cutBefore = new Uint32Array(lines.count + 1);
  // These are the rows at which the last chunk may start: each one's number, offset, and the cost of all before it.
  const [rows, starts, costs] = [
    new Int32Array(lines.count),
    new Int32Array(lines.count),
    new Float64Array(lines.count),
  ];
  for (let last = 0, from = 0, to = 0, best = 0; last < lines.count; last++) {
    const cost = best + cutCost[last];
    // A size costs at most 1, so a row that costs more than that above a later row is never chosen again.
    while (to > from && costs[to - 1] > cost + 1) to--;
    rows[to] = last;
    starts[to] = lines.start(last);
    costs[to++] = cost;
    const end = lines.end(last);
    while (from < to - 1 && end - starts[from] > MAX_CHUNK) from++;
    best = Number.POSITIVE_INFINITY;
    let chosen = 0;
    for (let i = to - 1; i >= from; i--) {
      const total = costs[i] + SIZE_COST[Math.min(end - starts[i], MAX_CHUNK)];
      if (total >= best) continue;
      best = total;
      chosen = i;
    }
    cutBefore[last + 1] = rows[chosen];
  }
  return cutBefore;
}

/** Chunks text that has no grammar. Chunks overlap, so that a phrase across a cut is whole in one of them. */
export function chunkByLines(lines: Lines, { target = TARGET_CHUNK, overlap = OVERLAP } = {}): Chunk[] {
  const ranges: Rows[] = [];
  for (let first = 0; first < lines.count; ) {
    let last = first;
    while (last + 1 < lines.count && lines.size(first, last) < target && lines.size(first, last + 1) <= MAX_CHUNK) {
      last++;
    }
    ranges.push([first, last]);
    let next = last + 1;
    while (
      last + 1 < lines.count &&
      next - 1 > first &&
      lines.size(next - 1, last) <= overlap &&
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
