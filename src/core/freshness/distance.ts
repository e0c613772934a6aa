/**
 * Counts commits ahead and behind as `git rev-list --left-right --count` does, in a history that is only partly
 * known. It does not use dates, so clock skew cannot mislead it.
 */

export interface Commit {
  id: string;
  parents: string[];
  subject: string;
  author: string;
  /** The committer date, in seconds since 1970. */
  time: number;
}

export type CommitGraph = ReadonlyMap<string, Commit>;

export interface Distance {
  /** Commits that only the index has. */
  ahead: number;
  /** Commits that only the source has. */
  behind: number;
  /** The commits counted by `behind`, newest first. A long list may be truncated. */
  missing: Commit[];
}

/** Includes the tips, and the ids of parents that the graph does not hold. */
export function ancestry(graph: CommitGraph, ...tips: string[]): Set<string> {
  const reached = new Set(tips);
  for (const id of reached) for (const parent of graph.get(id)?.parents ?? []) reached.add(parent);
  return reached;
}

/** Returns null if commits outside the known graph could change either count. */
export function measureDistance(graph: CommitGraph, indexed: string, head: string): Distance | null {
  const left = ancestry(graph, indexed);
  const right = ancestry(graph, head);
  const onlyLeft = [...left].filter((id) => !right.has(id));
  const onlyRight = [...right].filter((id) => !left.has(id));
  const oneSided = new Set([...onlyLeft, ...onlyRight]);
  const unknown = [...left].filter((id) => !graph.has(id));

  for (const id of oneSided) {
    const commit = graph.get(id);
    if (!commit) return null;
    if (unknown.length === 0 || commit.parents.some((parent) => oneSided.has(parent))) continue;
    // It could be an ancestor of an unknown shared commit, and so shared itself, unless it descends from them all.
    const below = ancestry(graph, id);
    if (!unknown.every((shared) => below.has(shared))) return null;
  }
  const missing = onlyRight.flatMap((id) => graph.get(id) ?? []).sort((a, b) => b.time - a.time);
  return { ahead: onlyLeft.length, behind: missing.length, missing };
}
