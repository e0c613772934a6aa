import type { Span } from './highlight';

/** The first row of the `count` lines that show the most different matches. */
export function excerptStart(text: string, highlights: readonly Span[], count: number): number {
  const lines = text.split('\n');
  const matches = highlights.map(([start, end]) => ({
    row: text.slice(0, start).split('\n').length - 1,
    word: text.slice(start, end).toLowerCase(),
  }));
  let best = { start: 0, worth: 0 };
  for (const { row } of matches) {
    const start = Math.max(0, Math.min(count > 1 && lines[row - 1]?.trim() ? row - 1 : row, lines.length - count));
    const shown = matches.filter((match) => start <= match.row && match.row < start + count);
    const worth = new Set(shown.map(({ word }) => word)).size;
    if (worth > best.worth) best = { start, worth };
  }
  return best.start;
}
