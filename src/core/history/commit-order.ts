/** The orders in which git lists commits, and where two lines of history part. */
import { ancestry, type Commit, type CommitGraph } from '../freshness/distance';

/** Gives the newest first, and those of one time in the order in which they came. */
export class DateQueue<T extends { commit: Commit }> {
  readonly #items: T[] = [];

  push(item: T): void {
    const later = this.#items.findLastIndex(({ commit }) => commit.time < item.commit.time);
    this.#items.splice(later + 1, 0, item);
  }

  /** It sees what is pushed meanwhile. */
  *drain(): Generator<T> {
    while (this.#items.length > 0) yield this.#items.pop() as T;
  }
}

/** As `git log --topo-order`. `commits` are the ancestors of the first. */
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

/** The newest of the common ancestors that no other one descends from. `onlyInHead` is `git rev-list base..head`. */
export function mergeBaseOf(graph: CommitGraph, head: string, onlyInHead: readonly Commit[]): string | undefined {
  const own = new Set(onlyInHead.map(({ id }) => id));
  const shared = new Set([head, ...onlyInHead.flatMap(({ parents }) => parents)].filter((id) => !own.has(id)));
  const older = ancestry(graph, ...[...shared].flatMap((id) => graph.get(id)?.parents ?? []));
  const timeOf = (id: string): number => graph.get(id)?.time ?? 0;
  return [...shared].filter((id) => !older.has(id)).sort((a, b) => timeOf(b) - timeOf(a))[0];
}
