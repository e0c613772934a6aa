import type { Stats } from 'node:fs';
import { remembered } from '../../core/collections';
import { isSameFile, isSettled, UNKNOWN_FACTS } from '../folder/file-facts';
import type { FileFacts, Period } from '../folder/folder';
import { factsOf } from './disk-reads';

interface Kind<T> {
  unknown: T;
  /** It must be false whenever one side is `unknown`. */
  isSame(a: T, b: T): boolean;
  folderOf(path: string): string;
  /** Whether it can change without an event in its folder. */
  isUnreported(seen: T): boolean;
}

/** Remembers what each path looked like when it was first read, to tell later which have changed. */
export class Observations<T> {
  size = 0;
  /** By the folder in which a change of the path would be reported. */
  readonly #seen = new Map<string, Map<string, T>>();
  /** These are looked at by the next check, whatever a watcher says. A new observation can be older than the last event. */
  #doubted = new Set<string>();
  readonly #folderOf: (path: string) => string;
  readonly #isUnreported: (seen: T) => boolean;
  readonly #unknown: T;
  readonly #isSame: (a: T, b: T) => boolean;

  constructor({ unknown, isSame, folderOf, isUnreported }: Kind<T>) {
    this.#folderOf = folderOf;
    this.#isUnreported = isUnreported;
    this.#unknown = unknown;
    this.#isSame = isSame;
  }

  /** Only the first observation of a path is recorded, since data derived from it may still be in use. */
  record(path: string, seen: T): void {
    if (!this.#inFolderOf(path).has(path)) this.#set(path, seen);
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
    this.#set(path, this.#unknown);
  }

  /**
   * Returns the changed paths, and stops tracking them until they are observed again. Calls must not overlap.
   * `isQuiet` tells the folders in which nothing has happened since the last call.
   */
  async changed(peek: (paths: string[]) => Promise<T[]>, isQuiet: (folder: string) => boolean): Promise<string[]> {
    const doubted = this.#doubted;
    this.#doubted = new Set();
    for (const [folder, seen] of this.#seen) if (!isQuiet(folder)) for (const path of seen.keys()) doubted.add(path);
    const paths = [...doubted].filter((path) => this.#inFolderOf(path).has(path));
    const now = await peek(paths);
    return paths.filter((path, i) => {
      const seen = this.#inFolderOf(path);
      const hasChanged = !this.#isSame(seen.get(path) as T, now[i]);
      if (hasChanged) this.size -= Number(seen.delete(path));
      else if (this.#isUnreported(now[i])) this.#doubted.add(path);
      return hasChanged;
    });
  }

  #inFolderOf(path: string): Map<string, T> {
    return remembered(this.#seen, this.#folderOf(path), () => new Map());
  }

  #set(path: string, seen: T): void {
    const inFolder = this.#inFolderOf(path);
    this.size += Number(!inFolder.has(path));
    inFolder.set(path, seen);
    this.#doubted.add(path);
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
