/** From scored chunks and matching lines to the places in files that become hits. */
import { MAX_CHUNK, TARGET_CHUNK } from '../../core/chunking/chunks';
import { MATCH_FIELDS } from '../../core/query/pattern';
import type { Corpus, CorpusDoc } from '../../core/rank/corpus';
import { bestFirst, type RankedChunk, type Ranking } from '../../core/rank/rank';
import type { Constrained } from './constraints';

export interface Place extends RankedChunk {
  startLine: number;
  endLine: number;
  start: number;
  /** For a matching line, which is cut out once its text is at hand: where the match starts. */
  matchAt?: number;
  end?: number;
}

/** Chunks of plain text overlap. One that overlaps a better hit extends that hit. */
export function rankedPlaces(corpus: Corpus, ranked: readonly RankedChunk[], limit: number): Place[] {
  const places: (Place & { end: number })[] = [];
  for (const hit of ranked) {
    const [start, end, startLine, endLine] = (['start', 'end', 'startLine', 'endLine'] as const).map((column) =>
      corpus.column(column, hit.chunk),
    );
    const overlapped =
      hit.earlier === 0
        ? []
        : places.filter((place) => place.file === hit.file && place.start < end && start < place.end);
    if (overlapped.length === 0) {
      const { file, chunk, score, earlier } = hit;
      if (places.push({ file, chunk, score, earlier, start, end, startLine, endLine }) > limit) break;
      continue;
    }
    const [place] = overlapped;
    // Joining two hits, or growing past a chunk's limit, would bury the match; the better hit stands for it.
    if (overlapped.length > 1 || Math.max(end, place.end) - Math.min(start, place.start) > 2 * MAX_CHUNK) continue;
    Object.assign(place, start < place.start ? { start, startLine } : { end, endLine });
  }
  return places;
}

/** One for each matching line, scored as the chunk around it. */
export function matchingPlaces(corpus: Corpus, { lines, admitted }: Constrained, ranking: Ranking): Place[] {
  const places: Place[] = [];
  for (const [doc, lists] of lines) {
    const seen = new Set<number>();
    for (const list of lists) {
      let chunk = doc.first;
      for (let at = 0; at < list.length; at += MATCH_FIELDS) {
        const [line, start, matchAt] = [list[at], list[at + 1], list[at + 2]];
        chunk = chunkAt(corpus, doc, matchAt, chunk);
        if (seen.has(line) || admitted.chunk?.(chunk) === false) continue;
        seen.add(line);
        for (const file of doc.files) {
          if (admitted.files[file.index])
            places.push({
              file,
              chunk,
              score: ranking.score(file, chunk),
              earlier: 0,
              startLine: line,
              endLine: line,
              start,
              matchAt,
            });
        }
      }
    }
  }
  return places.sort((a, b) => bestFirst(a, b) || a.startLine - b.startLine);
}

/** A file of blank lines has no chunks, and gets -1. */
function chunkAt(corpus: Corpus, doc: CorpusDoc, offset: number, from: number): number {
  let chunk = from;
  while (chunk + 1 < doc.end && corpus.column('end', chunk) <= offset) chunk++;
  return doc.doc.chunkCount > 0 ? chunk : -1;
}

export function textAt(whole: string, { start, end, matchAt = start }: Place): string {
  if (end !== undefined) return whole.slice(start, end);
  const lineBreak = whole.indexOf('\n', start);
  const lineEnd = lineBreak < 0 ? whole.length : lineBreak;
  if (lineEnd - start <= MAX_CHUNK) return whole.slice(start, lineEnd);
  const from = Math.max(start, matchAt - TARGET_CHUNK / 5);
  return whole.slice(from, Math.min(lineEnd, from + TARGET_CHUNK)).replace(/^\p{Cs}|\p{Cs}$/gu, '');
}
