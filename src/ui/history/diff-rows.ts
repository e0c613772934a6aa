/** Lays out a diff: its changed lines, a few around them, and gaps for the rest. */
import { type Hunk, rowsOf } from '../../core/history/diff';
import type { FileDiff } from '../../engine/api';

const CONTEXT = 3;

/** `before` and `after` count from 0. A changed line has a `partner` if its hunk adds as many lines as it removes. */
export type DiffRow =
  | { kind: 'same'; before: number; after: number }
  | { kind: 'changed'; before?: number; after?: number; partner?: number }
  | { kind: 'gap'; after: number; length: number };

interface Layout {
  isSplit: boolean;
  /** Whether to show an unchanged line that would otherwise be folded into a gap. */
  isShown(before: number, after: number): boolean;
}

export function diffRows(hunks: readonly Hunk[], rowsAfter: number, { isSplit, isShown }: Layout): DiffRow[] {
  const rows: DiffRow[] = [];
  let [before, after] = [0, 0];
  const unchanged = (end: number, hasNext: boolean): void => {
    const start = rows.length > 0 ? after : Number.NEGATIVE_INFINITY;
    // A gap takes up a row itself, so folding a single line saves nothing.
    const isShort = end - after <= 2 * CONTEXT + 1;
    for (; after < end; before++, after++) {
      const last = rows.at(-1);
      if (isShort || after < start + CONTEXT || (hasNext && after >= end - CONTEXT) || isShown(before, after))
        rows.push({ kind: 'same', before, after });
      else if (last?.kind === 'gap') last.length++;
      else rows.push({ kind: 'gap', after, length: 1 });
    }
  };
  for (const { after: start, removed, added } of hunks) {
    unchanged(start, true);
    const partner = (row: number): number | undefined => (removed === added ? row : undefined);
    if (isSplit) {
      for (let i = 0; i < Math.max(removed, added); i++)
        rows.push({
          kind: 'changed',
          before: i < removed ? before + i : undefined,
          after: i < added ? after + i : undefined,
        });
    } else {
      for (let i = 0; i < removed; i++) rows.push({ kind: 'changed', before: before + i, partner: partner(after + i) });
      for (let i = 0; i < added; i++) rows.push({ kind: 'changed', after: after + i, partner: partner(before + i) });
    }
    before += removed;
    after += added;
  }
  unchanged(rowsAfter, false);
  return rows;
}

/** Returns the span between the prefix and suffix that a line shares with `other`, unless it is most of the line. */
export function editedPart(line: string, other: string): [start: number, end: number] | undefined {
  const most = Math.min(line.length, other.length);
  let [start, tail] = [0, 0];
  while (start < most && line[start] === other[start]) start++;
  while (tail < most - start && line.at(-1 - tail) === other.at(-1 - tail)) tail++;
  const [from, to] = [
    line.slice(0, start).search(/\w*$/),
    line.length - tail + line.slice(line.length - tail).search(/\W|$/),
  ];
  return from < to && to - from < 0.7 * line.trim().length ? [from, to] : undefined;
}

/** Whether a hunk starts or ends with a line that reads the same on both sides. */
export function looksUnchanged(diff: FileDiff): boolean {
  const [was, is] = [rowsOf(diff.before), rowsOf(diff.after)];
  const isSame = (before: number, after: number): boolean => was[before] === is[after] && /\S/.test(is[after]);
  return diff.hunks.some(
    ({ before, removed, after, added }) =>
      removed > 0 && added > 0 && (isSame(before, after) || isSame(before + removed - 1, after + added - 1)),
  );
}
