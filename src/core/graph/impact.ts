/** Finds the symbols and files that a change could affect. */
import { type Edge, type GraphNode, isSymbolNode } from './graph';
import type { GraphFile } from './links';
import type { Relations } from './relations';
import { semanticsOf } from './semantics';

const FURTHEST = 4;
export const MOST_AFFECTED = 1000;

export interface Reached extends Edge {
  distance: number;
}

export interface Impact {
  /** The nearest come first. */
  reached: Reached[];
  /** The limit that stopped the search, if any. More may be affected beyond it. */
  stoppedBy?: 'distance' | 'count';
}

/** `alsoChanged` are files in which something other than a symbol has changed. */
export async function impactOf(
  relations: Relations,
  changed: readonly GraphNode[],
  { furthest = FURTHEST, alsoChanged = [] }: { furthest?: number; alsoChanged?: readonly GraphFile[] } = {},
): Promise<Impact> {
  const { graph, dependencies } = relations;
  const reached = new Map<GraphNode, Reached>(changed.map((node) => [node, { node, distance: 0, resolved: true }]));
  const isOfSymbols = changed.some(isSymbolNode);
  const unexplained = new Set(alsoChanged);
  let stoppedBy: Impact['stoppedBy'];
  for (const { node, distance, resolved } of reached.values()) {
    // A file whose top-level code uses a changed symbol is affected, but the search stops there.
    if (distance > 0 && isOfSymbols && !isSymbolNode(node)) continue;
    if (distance === furthest || (distance > 0 && reached.size > changed.length + MOST_AFFECTED)) {
      stoppedBy ??= distance === furthest ? 'distance' : 'count';
      continue;
    }
    // In these languages every dependency is an import, so no file has to be parsed.
    const callers: Edge[] =
      distance > 0 && !isSymbolNode(node) && semanticsOf(node).isDynamic && semanticsOf(node).sees === 'nothing'
        ? (await dependencies.importersOf(node)).map((importer) => ({ node: importer.node, resolved: true }))
        : await relations.callers(node);
    if (distance === 0 && callers.length === 0 && isSymbolNode(node)) unexplained.add(graph.fileOf(node));
    for (const caller of callers) {
      const known = reached.get(caller.node);
      const edge = { node: caller.node, distance: distance + 1, resolved: resolved && caller.resolved };
      if (!known || (known.distance === edge.distance && edge.resolved)) reached.set(caller.node, edge);
    }
    await graph.source.pace();
  }

  const found = [...reached.values()].filter(({ distance }) => distance > 0);
  const files = new Set(found.map(({ node }) => graph.fileOf(node)));
  for (const file of unexplained)
    for (const { node } of await dependencies.importersOf(file))
      if (files.size < files.add(node).size) found.push({ node, distance: 1, resolved: false, isImporter: true });
  return { reached: found.sort((a, b) => a.distance - b.distance), stoppedBy };
}
