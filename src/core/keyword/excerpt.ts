/** Which lines of a hit to show, for the page, the command and agents alike. */
import { commentRows } from '../chunking/comment-rows';
import { LANGUAGES, type Language } from '../languages';
import type { Highlighter } from './highlight';

/** Of a matching line's worth, what each step away from it keeps. */
const NEARNESS = 0.6;
const IN_COMMENT = 0.35;

export interface ExcerptLine {
  line: number;
  text: string;
}

export interface Excerpted {
  startLine: number;
  text: string;
  language: Language;
  signature?: ExcerptLine;
}

/** In order: the signature, and the lines that match best with those around them. Comments go first, and blank lines before them. */
export function excerptLines(
  { startLine, text, language, signature }: Excerpted,
  highlight: Highlighter,
  most: number,
): ExcerptLine[] {
  const rows = text.split('\n');
  const isComment = LANGUAGES[language].kind === 'code' ? commentRows(rows, language) : [];
  const words = rows.map((row) => new Set(highlight(row).map(([start, end]) => row.slice(start, end).toLowerCase())));
  // A word that is on every line says little about any.
  const rowsWith = (word: string): number => words.filter((own) => own.has(word)).length;
  const matches = words.map(
    (own, i) => [...own].reduce((sum, word) => sum + rowsWith(word) ** -0.5, 0) * (isComment[i] ? IN_COMMENT : 1),
  );
  const worth = (row: number): number => {
    if (startLine + row === signature?.line) return Number.POSITIVE_INFINITY;
    if (rows[row].trim() === '') return -2;
    if (isComment[row]) return matches[row] || -1;
    const near = Math.max(...matches.map((match, i) => match * NEARNESS ** Math.abs(i - row)));
    return /[\p{L}\p{N}]/u.test(rows[row]) ? near : near / 4;
  };
  const outside =
    signature && (signature.line < startLine || signature.line >= startLine + rows.length) ? [signature] : [];
  const chosen = rows
    .map((own, row) => ({ line: startLine + row, text: own, worth: worth(row) }))
    .sort((a, b) => b.worth - a.worth || a.line - b.line)
    .slice(0, Math.max(1, most - outside.length))
    .map(({ line, text }) => ({ line, text }));
  return [...(most > 1 ? outside : []), ...chosen].sort((a, b) => a.line - b.line);
}
