import type { Stats } from 'node:fs';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { CLOCK_TICK_MS } from '../folder/folder';

/** About a millisecond's worth, so that a search can run meanwhile. */
const LOOKS_PER_TURN = 100;

/** Remembers what each path looked like when it was first read, to tell later which have changed. */
export class Observations {
  readonly #stillHolds = new Map<string, () => boolean>();

  /** A later look does not replace the first, since what was learnt from the first may still be in use. */
  observe<T>(path: string, look: () => T, comparer: (seen: T) => (now: T) => boolean): T {
    if (this.#stillHolds.has(path)) return look();
    // It stays so if the look fails.
    this.distrust(path);
    const seen = look();
    const isSame = comparer(seen);
    this.#stillHolds.set(path, () => isSame(look()));
    return seen;
  }

  distrust(path: string): void {
    this.#stillHolds.set(path, () => false);
  }

  /** They are forgotten until they are observed again. */
  async changed(): Promise<string[]> {
    const changed: string[] = [];
    let looks = 0;
    for (const [path, stillHolds] of [...this.#stillHolds]) {
      if (++looks % LOOKS_PER_TURN === 0) await yieldToOthers();
      try {
        if (stillHolds()) continue;
      } catch {
        // The scan that follows meets the same failure, and reports it.
      }
      this.#stillHolds.delete(path);
      changed.push(path);
    }
    return changed;
  }
}

/** A file that was written a moment ago can change again and keep its times, so it never counts as the same. */
export function fileComparer(seen: Stats | undefined): (now: Stats | undefined) => boolean {
  if (!seen?.isFile()) return (now) => !now?.isFile();
  const { ino, size, mtimeMs, ctimeMs } = seen;
  const isSettled = Math.abs(Date.now() - ctimeMs) > CLOCK_TICK_MS;
  return (now) =>
    isSettled && now?.ino === ino && now.size === size && now.mtimeMs === mtimeMs && now.ctimeMs === ctimeMs;
}
