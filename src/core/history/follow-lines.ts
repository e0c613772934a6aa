/** Finds where a range of lines has gone in a later version of the text. */
import { diffTexts, rowsOf } from './diff';

type Lines = [from: number, to: number];

/** Shorter text, such as a closing bracket, could reappear by chance, so it is never treated as moved. */
const LEAST_MOVED_LENGTH = 30;

export function followLines(
  before: string,
  after: string,
  [from, to]: Lines,
): { lines: Lines; change: 'same' | 'changed' | 'removed' } {
  const hunks = diffTexts(before, after);
  // A changed row maps to all the rows that replaced its hunk.
  const newRowsOf = (row: number): { start: number; end: number } => {
    const hunk = hunks.findLast((one) => one.before <= row);
    if (hunk && row < hunk.before + hunk.removed) return { start: hunk.after, end: hunk.after + hunk.added };
    const start = row + (hunk ? hunk.after + hunk.added - hunk.before - hunk.removed : 0);
    return { start, end: start + 1 };
  };
  const [rows, wanted] = [rowsOf(after), rowsOf(before).slice(from - 1, to)];
  const [{ start }, { end }] = [newRowsOf(from - 1), newRowsOf(from - 2 + Math.max(1, wanted.length))];
  const matchesAt = (first: number): boolean => wanted.every((row, i) => rows[first + i] === row);
  const same = (first: number) => ({ lines: [first + 1, first + wanted.length] as Lines, change: 'same' as const });
  if (wanted.length > 0 && end - start === wanted.length && matchesAt(start)) return same(start);

  // A diff reports a moved block as removed, so a unique copy is sought elsewhere.
  const copiesIn = (text: string): number => `\n${text}\n`.split(`\n${wanted.join('\n')}\n`).length - 1;
  const isDistinct = wanted.join('').trim().length >= LEAST_MOVED_LENGTH && copiesIn(before) === 1;
  if (isDistinct && copiesIn(after) === 1) return same(rows.findIndex((_, first) => matchesAt(first)));

  const line = Math.max(1, Math.min(start + 1, rows.length));
  return end > start && wanted.length > 0
    ? { lines: [start + 1, end], change: 'changed' }
    : { lines: [line, line], change: 'removed' };
}
