/** A run of changed lines can often slide up or down and mean the same. This puts each where git would. */

const FURTHEST_SLIDE = 100;
const MOST_BLANKS = 20;
export const BLANK = -1;

/** A run of changed lines, possibly empty. The nth run of one side corresponds to the nth run of the other. */
class Run {
  start = 0;
  end = 0;
  readonly #changed: Uint8Array;

  constructor(changed: Uint8Array) {
    this.#changed = changed;
    while (changed[this.end]) this.end++;
  }

  get size(): number {
    return this.end - this.start;
  }

  next(): boolean {
    if (this.end === this.#changed.length - 1) return false;
    this.start = ++this.end;
    while (this.#changed[this.end]) this.end++;
    return true;
  }

  previous(): void {
    this.end = --this.start;
    while (this.#changed[this.start - 1]) this.start--;
  }

  /** The run merges with any run that it reaches. */
  slideUp(lines: Int32Array): boolean {
    if (this.start === 0 || lines[this.start - 1] !== lines[this.end - 1]) return false;
    this.#changed[--this.start] = 1;
    this.#changed[--this.end] = 0;
    while (this.#changed[this.start - 1]) this.start--;
    return true;
  }

  slideDown(lines: Int32Array): boolean {
    if (this.end === lines.length || lines[this.start] !== lines[this.end]) return false;
    this.#changed[this.start++] = 0;
    this.#changed[this.end++] = 1;
    while (this.#changed[this.end]) this.end++;
    return true;
  }
}

/** Slides each run in place: opposite a change on the other side if possible, else by indentation, else down. */
export function placeSliders(
  lines: Int32Array,
  changed: Uint8Array,
  changedOpposite: Uint8Array,
  indentAt: ((row: number) => number) | undefined,
): void {
  const [run, opposite] = [new Run(changed), new Run(changedOpposite)];
  do {
    if (run.size === 0) continue;
    let [size, highestEnd, canFaceChange] = [0, 0, false];
    while (size !== run.size) {
      size = run.size;
      while (run.slideUp(lines)) opposite.previous();
      [highestEnd, canFaceChange] = [run.end, opposite.size > 0];
      while (run.slideDown(lines) && opposite.next()) canFaceChange ||= opposite.size > 0;
    }
    if (run.end === highestEnd) continue;
    const end = canFaceChange || !indentAt ? run.end : bestEnd(run, highestEnd, lines.length, indentAt);
    while (canFaceChange ? opposite.size === 0 : run.end > end) {
      run.slideUp(lines);
      opposite.previous();
    }
  } while (run.next() && opposite.next());
}

function bestEnd(
  { end: lowest, size }: Run,
  highest: number,
  length: number,
  indentAt: (row: number) => number,
): number {
  let best: { end: number; indent: number; penalty: number } | undefined;
  for (let end = Math.max(highest, lowest - size - 1, lowest - FURTHEST_SLIDE); end <= lowest; end++) {
    const [above, below] = [splitAt(end - size, length, indentAt), splitAt(end, length, indentAt)];
    const [indent, penalty] = [above.indent + below.indent, above.penalty + below.penalty];
    if (!best || 60 * Math.sign(indent - best.indent) + penalty - best.penalty <= 0) best = { end, indent, penalty };
  }
  return best?.end ?? lowest;
}

/** Scores a split above `row`; lower is better. The weights are those of git's indent heuristic. */
function splitAt(row: number, length: number, indentAt: (row: number) => number): { indent: number; penalty: number } {
  const nearestCode = (step: number): { blanks: number; indent: number } => {
    let blanks = 0;
    for (let at = row + step; at >= 0 && at < length; at += step) {
      if (indentAt(at) !== BLANK) return { blanks, indent: indentAt(at) };
      if (++blanks === MOST_BLANKS) return { blanks, indent: 0 };
    }
    return { blanks, indent: BLANK };
  };
  const [before, after, own] = [nearestCode(-1), nearestCode(1), row < length ? indentAt(row) : BLANK];
  const blanksBelow = own === BLANK ? 1 + after.blanks : 0;
  const blanks = before.blanks + blanksBelow;
  const indent = own === BLANK ? after.indent : own;
  let penalty = Number(row === 0) + (row >= length ? 21 : 0) - 30 * blanks + 6 * blanksBelow;
  if (indent === BLANK || before.indent === BLANK || indent === before.indent) return { indent, penalty };
  if (indent > before.indent) penalty += blanks > 0 ? 10 : -4;
  else penalty += blanks > 0 ? 17 : after.indent > indent ? 24 : 23;
  return { indent, penalty };
}
