/** Searches and compares trees as raw bytes. A history has tens of thousands, and few of their entries matter. */
import type { GitTreeEntry } from './objects';
import { parseTree } from './pack-format';

const ID_BYTES = 20;

/** Returns the offset of each entry, followed by the offset of the tree's end. */
function entryStarts(tree: Uint8Array): number[] {
  const starts = [0];
  for (let at = 0; at < tree.length; starts.push(at)) {
    while (at < tree.length && tree[at] !== 0) at++;
    at += 1 + ID_BYTES;
  }
  return starts;
}

function isSameRun(a: Uint8Array, from: number, b: Uint8Array, at: number, length: number): boolean {
  for (let i = 0; i < length; i++) if (a[from + i] !== b[at + i]) return false;
  return true;
}

/** `name` must be UTF-8 with a space before it and a NUL after it, as it appears in a tree. */
export function entryNamed(tree: Uint8Array, name: Uint8Array): GitTreeEntry | undefined {
  for (let start = 0, at = 0; at < tree.length; start = at) {
    while (at < tree.length && tree[at] !== 32) at++;
    if (isSameRun(tree, at, name, 0, name.length))
      return parseTree(tree.subarray(start, at + name.length + ID_BYTES))[0];
    while (at < tree.length && tree[at] !== 0) at++;
    at += 1 + ID_BYTES;
  }
  return undefined;
}

/** Returns the entries of both trees, without their common prefix and suffix. */
export function unsharedEntries(a: Uint8Array, b: Uint8Array): [GitTreeEntry[], GitTreeEntry[]] {
  const [x, y] = [entryStarts(a), entryStarts(b)];
  const isSame = (i: number, j: number): boolean => isSameRun(a, x[i], b, y[j], x[i + 1] - x[i]);
  let [first, i, j] = [0, x.length - 1, y.length - 1];
  while (first < i && first < j && isSame(first, first)) first++;
  for (; i > first && j > first && isSame(i - 1, j - 1); j--) i--;
  return [parseTree(a.subarray(x[first], x[i])), parseTree(b.subarray(y[first], y[j]))];
}
