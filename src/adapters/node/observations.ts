import type { Stats } from 'node:fs';
import { isSameFile, isSettled, UNKNOWN_FACTS } from '../folder/file-facts';
import type { FileFacts, Period } from '../folder/folder';
import { factsOf } from './disk-reads';

/** Remembers what each path looked like when it was first read, to tell later which have changed. */
export class Observations<T> {
  readonly #seen = new Map<string, T>();
  readonly #unknown: T;
  readonly #isSame: (a: T, b: T) => boolean;

  /** `isSame` must be false whenever one side is `unknown`. */
  constructor(unknown: T, isSame: (a: T, b: T) => boolean) {
    this.#unknown = unknown;
    this.#isSame = isSame;
  }

  /** Only the first observation of a path is recorded, since data derived from it may still be in use. */
  record(path: string, seen: T): void {
    if (!this.#seen.has(path)) this.#seen.set(path, seen);
  }

  /** Records the `summary` of what `look` gives. If it throws, the path counts as changed. */
  observe<Seen>(path: string, look: () => Seen, summary: (seen: Seen) => T): Seen {
    try {
      const seen = look();
      this.record(path, summary(seen));
      return seen;
    } catch (error) {
      this.distrust(path);
      throw error;
    }
  }

  distrust(path: string): void {
    this.#seen.set(path, this.#unknown);
  }

  /** Returns the changed paths, and stops tracking them until they are observed again. Calls must not overlap. */
  async changed(peek: (paths: string[]) => Promise<T[]>): Promise<string[]> {
    const paths = [...this.#seen.keys()];
    const now = await peek(paths);
    const changed = paths.filter((path, i) => !this.#isSame(this.#seen.get(path) as T, now[i]));
    for (const path of changed) this.#seen.delete(path);
    return changed;
  }
}

/** A file that was just written can change again without its times changing, so it always counts as changed. */
export const ifSettled = (facts: FileFacts | undefined, seen: Period): FileFacts | undefined =>
  !facts?.inode || isSettled(facts.inode.changed, seen) ? facts : UNKNOWN_FACTS;

/** Returns a test of whether a file is still as it has just been seen. */
export function fileComparer(seen: Stats | undefined): (now: Stats | undefined) => boolean {
  const facts = ifSettled(factsOf(seen), { from: Date.now(), until: Date.now() });
  return (now) => isSameFile(facts, factsOf(now));
}
