/** Which lines of a hit to show, for the page, the command and agents alike. */
import { commentRows } from '../chunking/comment-rows';
import { sum } from '../collections';
import { LANGUAGES, type Language } from '../languages';
import type { Highlighter } from './highlight';

/** A line's score is that of a nearby matching line, multiplied by this for each line of distance. */
const DECAY_PER_LINE = 0.6;
const COMMENT_WEIGHT = 0.35;
/** Comment lines beyond this many rank below all the code. */
const MOST_COMMENTS = 2;
/** An excerpt with fewer lines than this shows only the first line of a signature. */
const ROOM_FOR_SIGNATURE = 5;

export interface ExcerptLine {
  line: number;
  text: string;
}

export interface ExcerptSource {
  startLine: number;
  text: string;
  language: Language;
  signature?: ExcerptLine;
}

/** Picks the signature (counted as one line), then the best matches and their neighbours. Blank lines rank last. */
export function excerptLines(hit: ExcerptSource, highlight: Highlighter, most: number): ExcerptLine[] {
  return excerpter(hit, highlight)(most);
}

/** Scores the lines once, and returns an `excerptLines` that can be called with different limits. */
export function excerpter(
  { startLine, text, language, signature }: ExcerptSource,
  highlight: Highlighter,
): (most: number) => ExcerptLine[] {
  const rows = text.split('\n');
  const isComment = LANGUAGES[language].kind === 'code' ? commentRows(rows, language) : [];
  const words = rows.map((row) => new Set(highlight(row).map(([start, end]) => row.slice(start, end).toLowerCase())));
  // A word that is on every line says little about any, and a whole name says more than a part of it.
  const worthOf = (word: string): number =>
    Math.min(3, word.length / 4) / words.filter((own) => own.has(word)).length ** 0.25;
  const matches = words.map((own, i) => sum([...own].map(worthOf)) * (isComment[i] ? COMMENT_WEIGHT : 1));
  const comments = rows
    .flatMap((_, row) => (isComment[row] && matches[row] > 0 ? row : []))
    .sort((a, b) => matches[b] - matches[a]);
  const worth = (row: number): number => {
    if (rows[row].trim() === '') return -2;
    if (isComment[row]) return comments.slice(0, MOST_COMMENTS).includes(row) ? matches[row] : matches[row] / 100 - 1;
    const near = Math.max(...matches.map((match, i) => match * DECAY_PER_LINE ** Math.abs(i - row)));
    return /[\p{L}\p{N}]/u.test(rows[row]) ? near : near / 4;
  };
  const best = rows
    .map((own, row) => ({ line: startLine + row, text: own, worth: worth(row) }))
    .sort((a, b) => b.worth - a.worth || a.line - b.line);
  return (most) => {
    const head = (signature?.text.split('\n', most < ROOM_FOR_SIGNATURE ? 1 : undefined) ?? []).map((own, i) => {
      const line = (signature?.line ?? 0) + i;
      return { line, text: rows[line - startLine] ?? own };
    });
    const chosen = best
      .filter(({ line }) => !head.some((one) => one.line === line))
      .slice(0, signature ? most - 1 : most)
      .map(({ line, text }) => ({ line, text }));
    return [...head, ...chosen].sort((a, b) => a.line - b.line);
  };
}
