import type { Stats } from 'node:fs';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { CLOCK_TICK_MS } from '../folder/folder';

/** This many checks take about a millisecond. The loop then yields, so that searches can run. */
const CHECKS_PER_YIELD = 100;

/** Remembers what each path looked like when it was first read, to tell later which have changed. */
export class Observations {
  readonly #stillHolds = new Map<string, () => boolean>();

  /** Only the first observation of a path is recorded, since data derived from it may still be in use. */
  observe<T>(path: string, look: () => T, comparer: (seen: T) => (now: T) => boolean): T {
    if (this.#stillHolds.has(path)) return look();
    // If `look` throws, the path stays marked as changed.
    this.distrust(path);
    const seen = look();
    const isSame = comparer(seen);
    this.#stillHolds.set(path, () => isSame(look()));
    return seen;
  }

  distrust(path: string): void {
    this.#stillHolds.set(path, () => false);
  }

  /** Returns the changed paths, and stops tracking them until they are observed again. */
  async changed(): Promise<string[]> {
    const changed: string[] = [];
    let looks = 0;
    for (const [path, stillHolds] of [...this.#stillHolds]) {
      if (++looks % CHECKS_PER_YIELD === 0) await yieldToOthers();
      try {
        if (stillHolds()) continue;
      } catch {
        // The path counts as changed, so the next scan hits the same error and reports it.
      }
      this.#stillHolds.delete(path);
      changed.push(path);
    }
    return changed;
  }
}

/** A file that was just written can change again without its times changing, so it always counts as changed. */
export function fileComparer(seen: Stats | undefined): (now: Stats | undefined) => boolean {
  if (!seen?.isFile()) return (now) => !now?.isFile();
  const { ino, size, mtimeMs, ctimeMs } = seen;
  const isSettled = Math.abs(Date.now() - ctimeMs) > CLOCK_TICK_MS;
  return (now) =>
    isSettled && now?.ino === ino && now.size === size && now.mtimeMs === mtimeMs && now.ctimeMs === ctimeMs;
}
