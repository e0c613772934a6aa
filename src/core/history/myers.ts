/**
 * Myers' diff in linear space, with git's heuristics and tie-breaking, since line counts and blame must match git's.
 * Each line is given as a number, and equal lines have equal numbers.
 */

/** A very frequent line is not matched if most of its neighbours, within this many lines, have no match. */
const SCAN_WINDOW = 100;
const LEAST_COST_LIMIT = 256;
const [UNMATCHED, MATCHED, FREQUENT] = [0, 1, 2];

/** A power of two near the square root. */
function roughRoot(n: number): number {
  let root = 1;
  for (let left = n; left > 0; left >>= 2) root <<= 1;
  return root;
}

/** Returns a flag for each line of each side: 1 if it is removed or added. Each array ends in an extra 0. */
export function changedLines(a: Int32Array, b: Int32Array): [Uint8Array, Uint8Array] {
  const changed: [Uint8Array, Uint8Array] = [new Uint8Array(a.length + 1), new Uint8Array(b.length + 1)];
  const shorter = Math.min(a.length, b.length);
  let [head, tail] = [0, 0];
  while (head < shorter && a[head] === b[head]) head++;
  while (tail < shorter - head && a[a.length - 1 - tail] === b[b.length - 1 - tail]) tail++;
  const rows = [rowsToMatch(a, b, head, a.length - tail), rowsToMatch(b, a, head, b.length - tail)];
  changed[0].fill(1, head, a.length - tail);
  changed[1].fill(1, head, b.length - tail);
  const [x, y] = [rows[0].map((row) => a[row]), rows[1].map((row) => b[row])];
  align(x, y, (i, j) => {
    changed[0][rows[0][i]] = 0;
    changed[1][rows[1][j]] = 0;
  });
  return changed;
}

function rowsToMatch(own: Int32Array, other: Int32Array, from: number, to: number): Int32Array {
  let highest = 0;
  for (let row = from; row < to; row++) if (own[row] > highest) highest = own[row];
  const counts = new Int32Array(highest + 1);
  for (const line of other) if (line <= highest) counts[line]++;
  const many = Math.min(1024, roughRoot(own.length));
  const kinds = own
    .slice(from, to)
    .map((line) => (counts[line] === 0 ? UNMATCHED : counts[line] < many ? MATCHED : FREQUENT));
  const run = (start: number, step: number): { unmatched: number; frequent: number } => {
    let [unmatched, frequent] = [0, 1];
    for (let i = start + step; Math.abs(i - start) <= SCAN_WINDOW && (kinds[i] ?? MATCHED) !== MATCHED; i += step)
      if (kinds[i] === UNMATCHED) unmatched++;
      else frequent++;
    return { unmatched, frequent };
  };
  const isStray = (i: number): boolean => {
    const above = run(i, -1);
    const below = above.unmatched > 0 ? run(i, 1) : above;
    return below.unmatched > 0 && 3 * (above.frequent + below.frequent) < above.unmatched + below.unmatched;
  };
  const rows: number[] = [];
  for (let i = 0; i < kinds.length; i++)
    if (kinds[i] === MATCHED || (kinds[i] === FREQUENT && !isStray(i))) rows.push(from + i);
  return Int32Array.from(rows);
}

/** A rectangle of the edit graph. Unless `isExact` is set, the search in it may accept a non-minimal path. */
type Box = [left: number, right: number, top: number, bottom: number, isExact: boolean];

function align(x: Int32Array, y: Int32Array, onMatch: (i: number, j: number) => void): void {
  const diagonals = x.length + y.length + 3;
  const reach = { forward: new Int32Array(diagonals), backward: new Int32Array(diagonals), zero: y.length + 1 };
  const costLimit = Math.max(LEAST_COST_LIMIT, roughRoot(diagonals));
  for (const boxes: Box[] = [[0, x.length, 0, y.length, false]]; boxes.length > 0; ) {
    let [left, right, top, bottom, isExact] = boxes.pop() as Box;
    while (left < right && top < bottom && x[left] === y[top]) onMatch(left++, top++);
    while (left < right && top < bottom && x[right - 1] === y[bottom - 1]) onMatch(--right, --bottom);
    if (left === right || top === bottom) continue;
    const limit = isExact ? Number.POSITIVE_INFINITY : costLimit;
    const { i, j, guessed } = middle(x, y, [left, right, top, bottom, isExact], reach, limit);
    boxes.push([left, i, top, j, guessed !== 'before'], [i, right, j, bottom, guessed !== 'after']);
  }
}

/** Finds where the forward and backward paths meet. Past `costLimit`, it takes the end of the longer path. */
function middle(
  x: Int32Array,
  y: Int32Array,
  [left, right, top, bottom]: Box,
  { forward, backward, zero }: { forward: Int32Array; backward: Int32Array; zero: number },
  costLimit: number,
): { i: number; j: number; guessed?: 'before' | 'after' } {
  const [lowest, highest] = [zero + left - bottom, zero + right - top];
  let [forwardLow, backwardLow] = [zero + left - top, zero + right - bottom];
  let [forwardHigh, backwardHigh] = [forwardLow, backwardLow];
  const isOdd = (forwardLow - backwardLow) % 2 !== 0;
  forward[forwardLow] = left;
  backward[backwardLow] = right;
  for (let cost = 1; cost <= costLimit; cost++) {
    if (forwardLow > lowest) forward[--forwardLow - 1] = -1;
    else forwardLow++;
    if (forwardHigh < highest) forward[++forwardHigh + 1] = -1;
    else forwardHigh--;
    for (let k = forwardHigh; k >= forwardLow; k -= 2) {
      let i = Math.max(forward[k - 1] + 1, forward[k + 1]);
      let j = i - k + zero;
      for (; i < right && j < bottom && x[i] === y[j]; j++) i++;
      forward[k] = i;
      if (isOdd && backwardLow <= k && k <= backwardHigh && backward[k] <= i) return { i, j };
    }
    if (backwardLow > lowest) backward[--backwardLow - 1] = 2 ** 30;
    else backwardLow++;
    if (backwardHigh < highest) backward[++backwardHigh + 1] = 2 ** 30;
    else backwardHigh--;
    for (let k = backwardHigh; k >= backwardLow; k -= 2) {
      let i = Math.min(backward[k - 1], backward[k + 1] - 1);
      let j = i - k + zero;
      for (; i > left && j > top && x[i - 1] === y[j - 1]; j--) i--;
      backward[k] = i;
      if (!isOdd && forwardLow <= k && k <= forwardHigh && i <= forward[k]) return { i, j };
    }
  }
  const furthest = (
    low: number,
    high: number,
    columnOn: (k: number) => number,
    sign: number,
  ): { i: number; j: number } => {
    let best = { i: columnOn(high), j: columnOn(high) - high + zero };
    for (let k = high - 2; k >= low; k -= 2) {
      const [i, j] = [columnOn(k), columnOn(k) - k + zero];
      if (sign * (i + j) > sign * (best.i + best.j)) best = { i, j };
    }
    return best;
  };
  const ahead = furthest(forwardLow, forwardHigh, (k) => Math.min(forward[k], right, bottom + k - zero), 1);
  const behind = furthest(backwardLow, backwardHigh, (k) => Math.max(backward[k], left, top + k - zero), -1);
  return right + bottom - behind.i - behind.j < ahead.i + ahead.j - left - top
    ? { ...ahead, guessed: 'after' }
    : { ...behind, guessed: 'before' };
}
