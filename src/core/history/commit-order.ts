/** Orders commits as git does, and finds merge bases. */
import { ancestry, type Commit, type CommitGraph } from '../freshness/distance';

/** A priority queue that yields the newest commit first. Commits with equal times keep their insertion order. */
export class DateQueue<T extends { commit: Commit }> {
  readonly #items: T[] = [];

  push(item: T): void {
    const later = this.#items.findLastIndex(({ commit }) => commit.time < item.commit.time);
    this.#items.splice(later + 1, 0, item);
  }

  /** Items that are pushed during the iteration are yielded too. */
  *drain(): Generator<T> {
    while (this.#items.length > 0) yield this.#items.pop() as T;
  }
}

/** Sorts as `git log --topo-order` does. Every commit must be an ancestor of the first. */
export function inTopologicalOrder<T extends Commit>(commits: readonly T[]): T[] {
  const byId = new Map(commits.map((commit) => [commit.id, { commit, children: 0 }]));
  const parentsOf = ({ parents }: Commit) => parents.flatMap((id) => byId.get(id) ?? []);
  for (const commit of commits) for (const parent of parentsOf(commit)) parent.children++;
  const ordered: T[] = [];
  for (const ready = commits.slice(0, 1); ready.length > 0; ) {
    const commit = ready.pop() as T;
    ordered.push(commit);
    for (const parent of parentsOf(commit)) if (--parent.children === 0) ready.push(parent.commit);
  }
  return ordered;
}

/** Finds the newest common ancestor that is no ancestor of another. `onlyInHead` is `git rev-list base..head`. */
export function mergeBaseOf(graph: CommitGraph, head: string, onlyInHead: readonly Commit[]): string | undefined {
  const own = new Set(onlyInHead.map(({ id }) => id));
  const shared = new Set([head, ...onlyInHead.flatMap(({ parents }) => parents)].filter((id) => !own.has(id)));
  const older = ancestry(graph, ...[...shared].flatMap((id) => graph.get(id)?.parents ?? []));
  const timeOf = (id: string): number => graph.get(id)?.time ?? 0;
  return [...shared].filter((id) => !older.has(id)).sort((a, b) => timeOf(b) - timeOf(a))[0];
}
