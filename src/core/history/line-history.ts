/** Traces lines back through the versions of a file, for a blame or for the log of a line range. */
import { LRUCache } from 'lru-cache';
import { remembered } from '../collections';
import { joinOverlapping } from '../keyword/highlight';
import type { Blob, FileVersion, Texts } from './commit';
import { type Hunk, LineTable, rowsBefore } from './diff';
import type { VersionText } from './version-text';

/** Most lines come from recent versions, so the first download is small and later ones grow. */
const VERSIONS_FETCHED = { first: 150, growth: 8 };

/** The version and row that introduced a line. `before` is the position that it replaced in the parent version. */
export interface Origin {
  version: FileVersion;
  row: number;
  before?: { version: FileVersion; row: number };
}

/** The end is exclusive. */
export type RowRange = [start: number, end: number];

export class LineHistory {
  readonly #versions: readonly FileVersion[];
  readonly #places: Map<FileVersion, number>;
  readonly #texts: Texts;
  readonly #table = new LineTable();
  readonly #lines = new LRUCache<string, Int32Array>({ max: 64 });
  #fetched = 0;

  /** `versions` has the newest first. */
  constructor(versions: readonly FileVersion[], texts: Texts) {
    this.#versions = versions;
    this.#places = new Map(versions.map((version, place) => [version, place]));
    this.#texts = texts;
  }

  newest(): Promise<VersionText | undefined> {
    return this.#textOf(this.#versions[0]);
  }

  /** Returns the origin of each row of the newest version. */
  async blame(): Promise<Origin[]> {
    const origins: Origin[] = [];
    const rows = Array.from(await this.#linesOf(this.#versions[0]), (_, row) => ({ final: row, row }));
    await this.#walkBack(rows, async (version, own, pass) => {
      let left = own.sort((a, b) => a.row - b.row);
      const parents = version.parents.filter(({ blob }) => blob);
      const same = parents.find(({ blob }) => blob?.id === version.blob?.id);
      if (same) return pass(same, left);
      const replaced = new Map<number, Origin['before']>();
      for (const parent of parents) {
        if (left.length === 0) break;
        const back = rowsBefore(await this.#diff(parent, version));
        const [kept, changed]: (typeof left)[] = [[], []];
        for (const line of left) {
          const { row, isChanged } = back(line.row);
          if (isChanged && parent === parents[0]) replaced.set(line.final, { version: parent, row });
          if (isChanged) changed.push(line);
          else kept.push({ final: line.final, row });
        }
        pass(parent, kept);
        left = changed;
      }
      for (const { final, row } of left) origins[final] = { version, row, before: replaced.get(final) };
    });
    return origins;
  }

  /** The versions that changed these rows of the newest one, as `git log -L` picks them. */
  async touching(rows: RowRange[]): Promise<Set<FileVersion>> {
    const found = new Set<FileVersion>();
    await this.#walkBack(rows, async (version, own, pass) => {
      const ranges = joinRanges(own);
      const ways = [];
      for (const parent of version.parents.filter(({ blob }) => blob)) {
        const way = { parent, ...rangesBefore(ranges, await this.#diff(parent, version, { byIndent: false })) };
        if (!way.isTouched) return pass(parent, way.ranges);
        ways.push(way);
      }
      found.add(version);
      for (const way of ways) pass(way.parent, way.ranges);
    });
    return found;
  }

  /** Visits versions, newest first. Each visit may pass its items on to parents, and it ends when none are left. */
  async #walkBack<T>(
    first: T[],
    visit: (version: FileVersion, own: T[], pass: (parent: FileVersion, items: T[]) => void) => Promise<void>,
  ): Promise<void> {
    const held = new Map(first.length > 0 ? [[0, first]] : []);
    const pass = (parent: FileVersion, items: T[]): void => {
      const place = this.#places.get(parent) as number;
      if (items.length > 0) held.set(place, remembered(held, place, () => []).concat(items));
    };
    while (held.size > 0) {
      const place = Math.min(...held.keys());
      const own = held.get(place) as T[];
      held.delete(place);
      await visit(this.#versions[place], own, pass);
    }
  }

  async #diff(before: FileVersion, after: FileVersion, options?: { byIndent: boolean }): Promise<Hunk[]> {
    return this.#table.diff(
      ...this.#table.withoutTail(await this.#linesOf(before), await this.#linesOf(after)),
      options,
    );
  }

  async #linesOf(version: FileVersion): Promise<Int32Array> {
    const { id } = version.blob as Blob;
    const known = this.#lines.get(id);
    if (known) return known;
    const read = await this.#textOf(version);
    return remembered(this.#lines, id, () => this.#table.numbered(read?.exact ?? read?.text ?? ''));
  }

  async #textOf(version: FileVersion): Promise<VersionText | undefined> {
    const place = this.#places.get(version) as number;
    if (place >= this.#fetched) {
      const end = Math.max(place + 1, VERSIONS_FETCHED.first, this.#fetched * VERSIONS_FETCHED.growth);
      await this.#texts.fetch(this.#versions.slice(this.#fetched, end).flatMap(({ blob }) => blob ?? []));
      this.#fetched = end;
    }
    return this.#texts.read(version.blob as Blob);
  }
}

/** Maps ranges to the text before a change: their unchanged rows, plus the old rows of every hunk that they touch. */
export function rangesBefore(
  ranges: readonly RowRange[],
  hunks: readonly Hunk[],
): { ranges: RowRange[]; isTouched: boolean } {
  const touching = hunks.filter(({ after, added }) =>
    ranges.some(([start, end]) => after < end && start < after + added),
  );
  const earlier = touching.map(({ before, removed }): RowRange => [before, before + removed]);
  const back = rowsBefore(hunks);
  for (const [start, end] of ranges) {
    for (let at = start; at < end; at++) {
      const { row, isChanged } = back(at);
      if (!isChanged) earlier.push([row, row + 1]);
    }
  }
  return { ranges: joinRanges(earlier), isTouched: touching.length > 0 };
}

const joinRanges = (ranges: readonly RowRange[]): RowRange[] =>
  joinOverlapping(ranges.filter(([start, end]) => start < end));
