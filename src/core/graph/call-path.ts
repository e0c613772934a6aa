/** Finds a chain of calls from one symbol to another. */
import type { Edge } from './graph';
import type { Relations } from './relations';
import { type CodeSymbol, isSymbol, type Use } from './scopes';
import { isConstructor } from './semantics';

export const MOST_VISITED = 5000;

export interface Step extends Edge<CodeSymbol> {
  /** The place where the previous step's symbol uses this one. */
  use?: Use;
  previous?: Step;
}

/** Finds a shortest path, preferring certain edges. `steps` is empty if there is none or the search gave up. */
export async function callPath(
  relations: Relations,
  from: readonly CodeSymbol[],
  to: readonly CodeSymbol[],
): Promise<{ steps: Step[]; gaveUp: boolean }> {
  const goals = new Set(to);
  let gaveUp = false;
  for (const onlyCertain of [true, false]) {
    const visited = new Map<CodeSymbol, Step>(from.map((node) => [node, { node, resolved: true }]));
    for (const step of visited.values()) {
      gaveUp = visited.size > MOST_VISITED;
      if (gaveUp) break;
      for (const next of await stepsFrom(relations, step, onlyCertain)) {
        if (onlyCertain && !next.resolved) continue;
        if (goals.has(next.node)) return { steps: stepsTo(next), gaveUp: false };
        if (!visited.has(next.node)) visited.set(next.node, next);
      }
    }
  }
  return {
    steps: from
      .filter((node) => goals.has(node))
      .slice(0, 1)
      .map((node) => ({ node, resolved: true })),
    gaveUp,
  };
}

async function stepsFrom(relations: Relations, previous: Step, onlyCertain: boolean): Promise<Step[]> {
  const { node, use } = previous;
  // Making an instance runs its constructor, and not every method.
  if (node.role === 'type' && use) {
    const members = use.kind === 'call' ? [...(node.members?.names?.values() ?? [])].flat() : [];
    return members
      .filter(isSymbol)
      .filter(isConstructor)
      .map((made) => ({ node: made, resolved: true, use, previous }));
  }
  const overrides = use && !onlyCertain ? await relations.hierarchy.implementations(node) : [];
  return [
    ...(await relations.usedBy(node)).map((edge) => ({ ...edge, previous })),
    ...overrides.map((override) => ({ node: override.node, resolved: false, use, previous })),
  ];
}

const stepsTo = (step: Step): Step[] => [...(step.previous ? stepsTo(step.previous) : []), step];
