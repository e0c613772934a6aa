import type { Span } from '../../core/keyword/highlight';

export const EXCERPT_LINES = 6;

/** The first row of the few lines that show the most different matches. */
export function excerptStart(text: string, highlights: readonly Span[]): number {
  const lines = text.split('\n');
  const matches = highlights.map(([start, end]) => ({
    row: text.slice(0, start).split('\n').length - 1,
    word: text.slice(start, end).toLowerCase(),
  }));
  let best = { start: 0, worth: 0 };
  for (const { row } of matches) {
    const start = Math.max(0, Math.min(lines[row - 1]?.trim() ? row - 1 : row, lines.length - EXCERPT_LINES));
    const shown = matches.filter((match) => start <= match.row && match.row < start + EXCERPT_LINES);
    const worth = new Set(shown.map(({ word }) => word)).size;
    if (worth > best.worth) best = { start, worth };
  }
  return best.start;
}
