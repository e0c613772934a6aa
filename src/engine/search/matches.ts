/** Converts scored chunks and matching lines into the ranges of files that become hits. */
import { MAX_CHUNK, TARGET_CHUNK } from '../../core/chunking/chunks';
import type { Lines } from '../../core/chunking/lines';
import type { Definition } from '../../core/chunking/outline';
import { joinOverlapping, type Span } from '../../core/keyword/highlight';
import { type Corpus, type CorpusFile, compareFiles } from '../../core/rank/corpus';
import type { Contribution, RankedChunk, Ranking } from '../../core/rank/rank';
import { cutAround } from '../../core/wording';
import type { Hit } from '../api';
import type { FileLines } from './filter';

export interface ChunkMatch extends RankedChunk {
  startLine: number;
  endLine: number;
  start: number;
  end: number;
  /** A match that no `Ranking` has scored brings the parts of its score, and may name its definition. */
  why?: Contribution[];
  definition?: Definition;
  origin?: Hit['origin'];
}

export interface LineMatch extends RankedChunk {
  line: number;
  inFile: FileLines;
}

export type Match = ChunkMatch | LineMatch;

/** Chunks of plain text overlap. One that overlaps a better hit extends that hit. */
export function chunkMatches(corpus: Corpus, ranked: readonly RankedChunk[], limit: number): ChunkMatch[] {
  const matches: ChunkMatch[] = [];
  for (const hit of ranked) {
    const [start, end, startLine, endLine] = (['start', 'end', 'startLine', 'endLine'] as const).map((column) =>
      corpus.column(column, hit.chunk),
    );
    const overlapped =
      hit.earlier === 0
        ? []
        : matches.filter((match) => match.file === hit.file && match.start < end && start < match.end);
    if (overlapped.length === 0) {
      const { file, chunk, score, earlier } = hit;
      if (matches.push({ file, chunk, score, earlier, start, end, startLine, endLine }) > limit) break;
      continue;
    }
    const [match] = overlapped;
    // Joining two hits, or growing past a chunk's limit, would bury the match; the better hit stands for it.
    if (overlapped.length > 1 || Math.max(end, match.end) - Math.min(start, match.start) > 2 * MAX_CHUNK) continue;
    Object.assign(match, start < match.start ? { start, startLine } : { end, endLine });
  }
  return matches;
}

/** Lists matching lines file by file. All of a file's lines get the score of its best chunk that has a match. */
export function lineMatches(corpus: Corpus, found: ReadonlyMap<CorpusFile, FileLines>, ranking: Ranking): LineMatch[] {
  const files = [...found].map(([file, inFile]) => {
    const { first, end } = file.content;
    // A file of blank lines has no chunks.
    let best = { file, inFile, chunk: -1, score: first < end ? Number.NEGATIVE_INFINITY : ranking.score(file, -1) };
    for (let [chunk, at] = [first, 0]; chunk < end && at < inFile.lines.length; chunk++) {
      const lastLine = chunk + 1 < end ? corpus.column('endLine', chunk) : Number.POSITIVE_INFINITY;
      if (inFile.lines[at] > lastLine) continue;
      while (inFile.lines[at] <= lastLine) at++;
      const score = ranking.score(file, chunk);
      if (score > best.score) best = { file, inFile, chunk, score };
    }
    return best;
  });
  return files
    .sort((a, b) => a.inFile.round - b.inFile.round || b.score - a.score || compareFiles(a.file, b.file))
    .flatMap(({ file, inFile, chunk, score }) =>
      inFile.lines.map((line) => ({ file, chunk, score, earlier: 0, line, inFile })),
    );
}

/** Returns a line's text and matches. A long line is cut to a window around its first match. */
export function lineExcerpt(lines: Lines, { line, inFile }: LineMatch): { text: string; matches: Span[] } {
  const whole = lines.row(line - 1);
  const found = inFile.matches.flatMap(([matcher, matched]) =>
    matched.has(line) ? (matched.get(line) ?? matcher.spansIn(matcher.pattern.seeksCr ? `${whole}\r` : whole)) : [],
  );
  // The carriage return of a line end is not shown.
  const spans = joinOverlapping(
    found.map(([start, end]) => [Math.min(start, whole.length), Math.min(end, whole.length)]),
  );
  if (whole.length <= MAX_CHUNK) return { text: whole, matches: spans };
  const wholeCharacters = (at: number): number => ((whole.codePointAt(at - 1) ?? 0) > 0xffff ? at + 1 : at);
  const [start, end] = spans[0] ?? [0, 0];
  // A long match from the line's start, as for `.*word`, has the interesting part at its end.
  const from = wholeCharacters(
    Math.min(
      whole.length - TARGET_CHUNK,
      Math.max(0, (end - start > TARGET_CHUNK && start === 0 ? end : start) - TARGET_CHUNK / 5),
    ),
  );
  const text = whole.slice(from, wholeCharacters(from + TARGET_CHUNK));
  const clipped = spans.map(([a, b]): Span => [Math.max(0, a - from), Math.min(text.length, b - from)]);
  return { text, matches: clipped.filter(([a, b]) => a < b) };
}

export function linesAround(lines: Lines, line: number, count: number): Record<'before' | 'after', string[]> {
  const rows = (from: number, to: number): string[] =>
    Array.from({ length: Math.max(0, to - from) }, (_, i) => cutAround(lines.row(from + i), 0, MAX_CHUNK));
  return {
    before: rows(Math.max(0, line - 1 - count), line - 1),
    after: rows(line, Math.min(lines.count, line + count)),
  };
}
