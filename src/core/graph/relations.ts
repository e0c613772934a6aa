/** Who uses a symbol or a file, what it uses, and how far a change to it could reach. */
import { remembered } from '../collections';
import type { CodeSymbol, Graph, Use } from './graph';
import { type GraphFile, referencesIn } from './links';

/** A name with more possible targets says nothing about any of them. */
const MOST_GUESSES = 3;
const FURTHEST = 4;
const MOST_AFFECTED = 1000;

/** Code at the top level of a file belongs to the file. */
export type GraphNode = CodeSymbol | GraphFile;

export interface Edge<Node = GraphNode> {
  node: Node;
  resolved: boolean;
}

export const isSymbol = (node: GraphNode): node is CodeSymbol => 'file' in node;
export const fileOf = (node: GraphNode): GraphFile => (isSymbol(node) ? node.file : node);

export class Relations {
  readonly graph: Graph;
  readonly #dependencies = new Map<GraphFile, Edge<GraphFile>[]>();
  #dependents: Map<GraphFile, Edge<GraphFile>[]> | undefined;

  constructor(graph: Graph) {
    this.graph = graph;
  }

  referencesTo(symbol: CodeSymbol): (Use & { resolved: boolean; rivals: number })[] {
    return this.graph.usesOf(symbol.name).flatMap((use) => {
      const { targets, resolved } = this.graph.resolve(use);
      return targets.includes(symbol) ? [{ ...use, resolved, rivals: resolved ? 1 : targets.length }] : [];
    });
  }

  callers(node: GraphNode): Edge[] {
    if (!isSymbol(node)) return this.#dependentsOf(node);
    const uses = this.referencesTo(node).filter(({ rivals }) => rivals <= MOST_GUESSES);
    return distinct(
      uses.map(({ file, line, resolved }) => ({ node: this.graph.symbolAround(file, line) ?? file, resolved })),
      node,
    );
  }

  callees(node: GraphNode): Edge[] {
    if (!isSymbol(node)) return this.dependencies(node);
    return distinct(this.usedBetween(node.file, node.startLine, node.endLine), node);
  }

  usedBetween(file: GraphFile, first: number, last: number): (Edge<CodeSymbol> & { use: Use })[] {
    return referencesIn(file)
      .filter(({ line }) => first <= line && line <= last)
      .flatMap((reference) => {
        const use = { ...reference, file };
        const { targets, resolved } = this.graph.resolve(use);
        return resolved || targets.length <= MOST_GUESSES ? targets.map((node) => ({ node, resolved, use })) : [];
      });
  }

  /** The files that it imports or certainly refers to. An import of a whole package counts for the files that are used. */
  dependencies(file: GraphFile): Edge<GraphFile>[] {
    return remembered(this.#dependencies, file, () => {
      const used = this.usedBetween(file, 1, Number.POSITIVE_INFINITY).flatMap(({ node, resolved }) =>
        resolved ? node.file : [],
      );
      const imported = (file.links?.imports ?? []).flatMap(({ source, names }) => {
        const modules = this.graph.modules.resolve(file, source);
        const named = modules.filter((module) =>
          names.some(([name]) => module.definitions.some((defined) => defined.name === name && !defined.container)),
        );
        const submodules = names.flatMap(([name]) => this.graph.submodule(file, source, name));
        const isWhole =
          modules.length === 1 || (file.language === 'go' && !modules.some((module) => used.includes(module)));
        return [...(isWhole ? modules : /^c(pp)?$/.test(file.language) ? modules.slice(0, 1) : named), ...submodules];
      });
      return distinct(
        [...imported, ...used].map((node) => ({ node, resolved: true })),
        file,
      );
    });
  }

  /** What depends on these, nearest first. */
  impact(changed: readonly GraphNode[]): (Edge & { distance: number })[] {
    const reached = new Map(changed.map((node) => [node, { node, distance: 0, resolved: true }]));
    for (const { node, distance, resolved } of reached.values()) {
      // Top-level code that uses a symbol is affected by it; the files that import that file are not, as such.
      const isEnd = distance > 0 && !isSymbol(node) && changed.some(isSymbol);
      if (distance === FURTHEST || reached.size > changed.length + MOST_AFFECTED || isEnd) continue;
      for (const caller of this.callers(node)) {
        if (!reached.has(caller.node))
          reached.set(caller.node, {
            node: caller.node,
            distance: distance + 1,
            resolved: resolved && caller.resolved,
          });
      }
    }
    return [...reached.values()].filter(({ distance }) => distance > 0);
  }

  #dependentsOf(wanted: GraphFile): Edge<GraphFile>[] {
    if (!this.#dependents) {
      this.#dependents = new Map();
      for (const file of this.graph.files.values()) {
        for (const { node, resolved } of this.dependencies(file))
          remembered(this.#dependents, node, () => []).push({ node: file, resolved });
      }
    }
    return this.#dependents.get(wanted) ?? [];
  }
}

function distinct<Node>(edges: readonly Edge<Node>[], except: GraphNode): Edge<Node>[] {
  const resolved = new Map<Node, boolean>();
  for (const edge of edges)
    if (edge.node !== except) resolved.set(edge.node, edge.resolved || (resolved.get(edge.node) ?? false));
  return [...resolved].map(([node, resolved]) => ({ node, resolved }));
}
