/** Compares what the platform says of a file without reading it, and packs that to pass between threads. */
import { CLOCK_TICK_MS, type FileFacts, type Period } from './folder';

/** These are the facts of a file that could not be examined. They equal no others. */
export const UNKNOWN_FACTS: FileFacts = { size: Number.NaN, modified: Number.NaN };

const NONE = -1;
const COLUMNS = 5;

export function isSameFile(a: FileFacts | undefined, b: FileFacts | undefined): boolean {
  return (
    a?.size === b?.size &&
    a?.modified === b?.modified &&
    a?.inode?.id === b?.inode?.id &&
    a?.inode?.changed === b?.inode?.changed
  );
}

/** A file that was written at about the time when it was seen can be written again without its times changing. */
export function isSettled(writtenAt: number, { from, until }: Period): boolean {
  return writtenAt < from - CLOCK_TICK_MS || writtenAt > until + CLOCK_TICK_MS;
}

export function packFacts(files: readonly (FileFacts | undefined)[]): Float64Array {
  const packed = new Float64Array(files.length * COLUMNS).fill(NONE);
  files.forEach((file, i) => {
    const at = i * COLUMNS;
    if (!file) return;
    packed[at] = file.size;
    packed[at + 1] = file.modified;
    packed[at + 4] = Number(file.isLinked === true);
    if (!file.inode) return;
    packed[at + 2] = file.inode.id;
    packed[at + 3] = file.inode.changed;
  });
  return packed;
}

export function unpackFacts(packed: Float64Array): (FileFacts | undefined)[] {
  const files: (FileFacts | undefined)[] = [];
  for (let at = 0; at < packed.length; at += COLUMNS) {
    const inode = packed[at + 2] === NONE ? undefined : { id: packed[at + 2], changed: packed[at + 3] };
    files.push(
      packed[at] === NONE
        ? undefined
        : { size: packed[at], modified: packed[at + 1], inode, isLinked: packed[at + 4] === 1 },
    );
  }
  return files;
}
