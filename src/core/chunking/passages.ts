/** Cuts chunks, the unit of the index, into passages, the unit of a hit: one function each, or part of a long one. */
import { LANGUAGES, type Language } from '../languages';
import type { Chunk } from './chunks';
import { commentRows } from './comment-rows';
import { type Definition, definitionAround, isMinor } from './outline';

const MOST_ROWS = 13;
/** A doc comment with more rows becomes its own passage, so that it does not push the code out of a hit. */
const MOST_DOC_ROWS = 6;
const DECORATOR = /^\s*(@|#\[|\[\w)/;

export interface Passage extends Chunk {
  rows: string[];
  /** This has one flag for each of `rows`. */
  isComment: boolean[];
  /** The definitions whose names are in this passage. */
  defined: Definition[];
  /** The definition that this passage is a part of, or documents. */
  around: Definition | undefined;
}

/** Chunks of prose or data are not cut, and nor is a window of one long line. */
export function passagesOf(
  chunk: Chunk,
  text: string,
  all: readonly Definition[],
  language: Language,
  shouldCut = true,
): Passage[] {
  const { startLine } = chunk;
  const rows = text.split('\n');
  const definitions = all.filter((one) => one.endLine >= startLine && one.startLine <= chunk.endLine + 1);
  const isCode = LANGUAGES[language].kind === 'code';
  const isComment = isCode ? commentRows(rows, language) : rows.map(() => false);
  const cuts = isCode && shouldCut ? cutsIn(rows, isComment, definitions, startLine) : [0, rows.length];

  const offsets = [chunk.start];
  for (const row of rows) offsets.push(offsets[offsets.length - 1] + row.length + 1);
  const passages: Passage[] = [];
  for (let i = 1; i < cuts.length; i++) {
    let [first, last] = [cuts[i - 1], cuts[i] - 1];
    while (first < last && rows[first].trim() === '') first++;
    while (first < last && rows[last].trim() === '') last--;
    const own = rows.slice(first, last + 1);
    // A passage of closing brackets alone is dropped.
    if (cuts.length > 2 && !own.some((row) => /[\p{L}\p{N}]/u.test(row) && row.trim() !== 'end')) continue;
    let code = first;
    while (code < rows.length && (isComment[code] || DECORATOR.test(rows[code]))) code++;
    passages.push({
      startLine: startLine + first,
      endLine: startLine + last,
      start: offsets[first],
      end: offsets[last + 1] - 1,
      rows: own,
      isComment: isComment.slice(first, last + 1),
      defined: definitions.filter(({ line }) => startLine + first <= line && line <= startLine + last),
      around: definitionAround(definitions, startLine + code) ?? definitionAround(definitions, startLine + first),
    });
  }
  return passages;
}

/** Returns the first row of each passage, followed by the total number of rows. */
function cutsIn(
  rows: readonly string[],
  isComment: readonly boolean[],
  definitions: readonly Definition[],
  firstLine: number,
): number[] {
  const cuts = new Set([0, rows.length]);
  const cut = (row: number): unknown => row > 0 && row < rows.length && cuts.add(row);
  for (const definition of definitions) {
    let start = definition.startLine - firstLine;
    while (start > 0 && (isComment[start - 1] || DECORATOR.test(rows[start - 1]))) start--;
    // One-line definitions are not cut apart, since a run of them reads as one block.
    if (isMinor(definition) || start === definition.endLine - firstLine) continue;
    cut(start);
    cut(definition.endLine - firstLine + 1);
  }
  for (let row = 0, run = 0; row <= rows.length; row++) {
    if (isComment[row]) run++;
    else {
      if (run > MOST_DOC_ROWS) cut(row);
      run = 0;
    }
  }
  const sorted = [...cuts].sort((a, b) => a - b);
  return sorted.flatMap((row, i) => [row, ...(i + 1 < sorted.length ? evenCuts(rows, row, sorted[i + 1]) : [])]);
}

/** Cuts long code into nearly equal parts, preferring a cut after a blank row or at little indentation. */
function evenCuts(rows: readonly string[], from: number, to: number): number[] {
  const parts = Math.ceil((to - from) / MOST_ROWS);
  const cost = (row: number, aim: number): number =>
    Math.abs(row - aim) +
    (rows[row - 1].trim() === '' ? 0 : 4) +
    (/^\s*([)}\].]|else|end\b|$)/.test(rows[row]) ? 8 : rows[row].search(/\S/) / 2);
  return Array.from({ length: parts - 1 }, (_, i) => {
    const aim = from + Math.round(((i + 1) * (to - from)) / parts);
    return [-2, -1, 0, 1, 2]
      .map((off) => aim + off)
      .reduce((best, row) => (cost(row, aim) < cost(best, aim) ? row : best));
  });
}
