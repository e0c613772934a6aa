/** The lines that differ between two texts, as `git diff` finds them. */
import { changedLines } from './myers';
import { BLANK, placeSliders } from './sliders';

const DEEPEST_INDENT = 200;
const TAIL_BLOCK = 1024;

/** The `removed` lines from row `before` are replaced by the `added` lines from row `after`. Rows count from 0. */
export interface Hunk {
  before: number;
  removed: number;
  after: number;
  added: number;
}

export function rowsOf(text: string): string[] {
  const rows = text.split('\n');
  if (rows.at(-1) === '') rows.pop();
  return rows;
}

/** Numbers the lines of a file's versions, so that each version is hashed once however often it is compared. */
export class LineTable {
  readonly #numbers = new Map<string, number>();
  readonly #rows: string[] = [];
  readonly #indents: number[] = [];

  numbered(text: string): Int32Array {
    const rows = rowsOf(text);
    // A last line without its line end differs from the same line with one.
    if (rows.length > 0 && !text.endsWith('\n')) rows[rows.length - 1] += '\n';
    const lines = new Int32Array(rows.length);
    for (let i = 0; i < rows.length; i++) {
      let number = this.#numbers.get(rows[i]);
      if (number === undefined) {
        number = this.#indents.push(indentOf(rows[i])) - 1;
        // The row is copied, since a substring would keep the whole text alive.
        this.#rows.push(` ${rows[i]}`.slice(1));
        this.#numbers.set(this.#rows[number], number);
      }
      lines[i] = number;
    }
    return lines;
  }

  /** Drops the common tail in 1 KB blocks, as git does for a diff without context. It changes which lines pair up. */
  withoutTail(before: Int32Array, after: Int32Array): [Int32Array, Int32Array] {
    const fromEnd = (lines: Int32Array, count: number): string | undefined =>
      this.#rows[lines[lines.length - 1 - count]];
    let [same, bytes] = [0, 0];
    for (
      const most = Math.min(before.length, after.length);
      same < most && before.at(-1 - same) === after.at(-1 - same);
      same++
    )
      bytes += (fromEnd(before, same) as string).length + 1;
    const [was, is] = [before, after].map((lines) => fromEnd(lines, same)?.concat('\n') ?? '');
    let partly = 0;
    while (partly < Math.min(was.length, is.length) && was.at(-1 - partly) === is.at(-1 - partly)) partly++;
    const dropped = bytes + partly - ((bytes + partly) % TAIL_BLOCK);
    // The line in which the dropped blocks begin is kept.
    while (same > 0 && bytes >= dropped) bytes -= (fromEnd(before, --same) as string).length + 1;
    return [before.subarray(0, before.length - same), after.subarray(0, after.length - same)];
  }

  /** `byIndent` is git's indent heuristic, which `git log -L` does not use. */
  diff(before: Int32Array, after: Int32Array, { byIndent = true } = {}): Hunk[] {
    const [removed, added] = changedLines(before, after);
    placeSliders(before, removed, added, byIndent ? (row) => this.#indents[before[row]] : undefined);
    placeSliders(after, added, removed, byIndent ? (row) => this.#indents[after[row]] : undefined);
    const hunks: Hunk[] = [];
    for (let i = 0, j = 0; i < before.length || j < after.length; i++, j++) {
      if (!removed[i] && !added[j]) continue;
      const start = { before: i, after: j };
      while (removed[i]) i++;
      while (added[j]) j++;
      hunks.push({ ...start, removed: i - start.before, added: j - start.after });
    }
    return hunks;
  }
}

export function diffTexts(before: string, after: string): Hunk[] {
  const table = new LineTable();
  return table.diff(table.numbered(before), table.numbered(after));
}

function indentOf(row: string): number {
  let indent = 0;
  for (const character of row) {
    if (character === ' ') indent++;
    else if (character === '\t') indent += 8 - (indent % 8);
    else if (character !== '\r' && character !== '\n') return indent;
    if (indent >= DEEPEST_INDENT) return DEEPEST_INDENT;
  }
  return BLANK;
}

/** Maps new rows, given in ascending order, to old rows. A changed row maps to the start of its hunk. */
export function rowsBefore(hunks: readonly Hunk[]): (row: number) => { row: number; isChanged: boolean } {
  let [next, shift] = [0, 0];
  return (row) => {
    for (; next < hunks.length && hunks[next].after + hunks[next].added <= row; next++)
      shift += hunks[next].removed - hunks[next].added;
    const isChanged = next < hunks.length && hunks[next].after <= row;
    return { row: isChanged ? hunks[next].before : row + shift, isChanged };
  };
}
