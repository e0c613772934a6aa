/**
 * Spares the parser most of a C file when only its outline is wanted. A block that is too small to be cut and defines
 * nothing adds only its comments to an outline, and the lines in a run of plain `#define`s all add the same.
 */
import type { Range } from 'web-tree-sitter';
import { MAX_CHUNK } from '../../core/chunking/chunks';
import { Lines } from '../../core/chunking/lines';
import type { Outline } from '../../core/chunking/outline';
import { rangesOf } from './embedded';

/** The lexer searches the list of ranges from its start at each gap, so a larger file gets only larger gaps. */
const MOST_GAPS = 2000;

const COMMENT = String.raw`/\*.*?(?:\*/|$)|//(?:\\.|[^\n])*`;
const STRING = String.raw`"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?`;
const TOKEN = new RegExp(`[{}]|${COMMENT}|${STRING}|#(?:${COMMENT}|${STRING}|\\\\\r?.|[^\n])*|typedef\\b`, 'gs');
/** Matches at a brace that opens statements or values. `struct __aligned(8) {` opens a type. */
const OPENS_CODE = /(?<=(?:[=,{(;:]|\belse|\bdo|\)(?<!\b(?:struct|union|enum)\s+(?:\w+\s+)?\w+\s*\([^;{}]{0,80}))\s*)/y;
/** Matches a constant whose value is on its line, with no comment or string, and the empty lines after it. */
const PLAIN_DEFINE = /(?<=\n)#define[ \t]+(\w{2,200})[ \t]+[^\s\\/"'][^\n\\/"']*\n+/y;

interface Span {
  start: number;
  end: number;
}

/** The lines between the first and the last of a run are left out. `like` is the offset of the last. */
interface Run {
  skipped: { name: string; start: number }[];
  like: number;
}

export interface Shortcuts {
  /** What the parser must read. */
  ranges: Range[];
  /** Adds what the parser has not read to the outline of the rest. */
  complete(outline: Outline): Outline;
}

export function shortcutsInC(text: string): Shortcuts {
  const smallestGap = text.length / MOST_GAPS;
  const [gaps, comments, runs, open]: [Span[], Span[], Run[], number[]] = [[], [], [], []];
  /** The offset of the last token that may define something, or that the preprocessor reads. */
  let defining = -1;
  TOKEN.lastIndex = 0;
  for (let token = TOKEN.exec(text); token; token = TOKEN.exec(text)) {
    const { index } = token;
    const first = text[index];
    if (first === '/') comments.push({ start: index, end: TOKEN.lastIndex });
    else if (first === '{') {
      open.push(index);
      OPENS_CODE.lastIndex = index;
      if (!OPENS_CODE.test(text)) defining = index;
    } else if (first === '}') {
      const brace = open.pop() ?? -1;
      if (brace <= defining || index + 1 - brace > MAX_CHUNK || index - brace - 1 <= smallestGap) continue;
      while ((gaps.at(-1)?.start ?? 0) > brace) gaps.pop();
      gaps.push({ start: brace + 1, end: index });
    } else if (first === '#' || first === 't') {
      defining = index;
      // Within an enum or a list of values, each directive is an error, and the parser's recovery depends on them all.
      const defines = open.length === 0 ? plainDefinesFrom(text, index) : [];
      const like = defines.at(-1)?.start ?? index;
      if (defines.length > 1) TOKEN.lastIndex = text.indexOf('\n', like);
      if (defines.length < 3 || like - defines[1].start <= smallestGap) continue;
      runs.push({ skipped: defines.slice(1, -1), like });
      gaps.push({ start: defines[1].start, end: like });
    }
  }
  const starts = [0, ...gaps.map(({ end }) => end)];
  const lines = new Lines(text);
  return {
    ranges: rangesOf(
      lines,
      starts.map((start, i) => [start, gaps[i]?.start ?? text.length]),
    ),
    complete: (outline) => ({
      ...withRuns(outline, runs, lines),
      comments: outline.comments.concat(within(comments, gaps)).sort((a, b) => a.start - b.start),
    }),
  };
}

function plainDefinesFrom(text: string, start: number): Run['skipped'] {
  const defines: Run['skipped'] = [];
  PLAIN_DEFINE.lastIndex = start;
  for (let match = PLAIN_DEFINE.exec(text); match; match = PLAIN_DEFINE.exec(text))
    defines.push({ name: match[1], start: match.index });
  return defines;
}

/** Both lists are in source order. */
function within(spans: readonly Span[], gaps: readonly Span[]): Span[] {
  let gap = 0;
  return spans.filter(({ start }) => {
    while (gap < gaps.length && gaps[gap].end <= start) gap++;
    return gap < gaps.length && gaps[gap].start <= start;
  });
}

/** Gives each line that was left out the definition and the seam that the last line of its run has. */
function withRuns(outline: Outline, runs: readonly Run[], lines: Lines): Outline {
  if (runs.length === 0) return outline;
  const rowOf = (offset: number): number => lines.positionOf(offset).row;
  const before = new Map(
    runs.map(({ like, skipped }) => [rowOf(like), skipped.map(({ name, start }) => ({ name, row: rowOf(start) }))]),
  );
  const [definitions, seams]: [Outline['definitions'], Outline['seams']] = [[], []];
  for (const last of outline.definitions) {
    for (const { name, row } of before.get(last.line - 1) ?? [])
      definitions.push({ ...last, name, line: row + 1, startLine: row + 1, endLine: row + 1 });
    definitions.push(last);
  }
  for (const last of outline.seams) {
    for (const { row } of before.get(last.row) ?? []) seams.push({ ...last, row });
    seams.push(last);
  }
  return { ...outline, definitions, seams };
}
