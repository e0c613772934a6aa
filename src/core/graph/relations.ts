/** Who uses a symbol or a file, and what it uses. */
import { isMinor } from '../chunking/outline';
import { Dependencies } from './dependencies';
import { type Edge, Graph, type GraphNode, isSymbolNode, type Reference } from './graph';
import { Hierarchy } from './hierarchy';
import { enclosingSymbolOf, symbolsNamed, usesBetween } from './positions';
import { type CodeSymbol, isSymbol } from './scopes';
import { isConstructor, semanticsOf } from './semantics';
import type { GraphSource } from './source';

export class Relations {
  readonly graph: Graph;
  readonly hierarchy: Hierarchy;
  readonly dependencies: Dependencies;

  constructor(source: GraphSource) {
    this.graph = new Graph(source);
    this.hierarchy = new Hierarchy(this.graph);
    this.dependencies = new Dependencies(this.graph);
  }

  /** Uses of a member that the symbol overrides count as likely references, since such calls can dispatch to it. */
  async references(symbol: CodeSymbol): Promise<Reference[]> {
    const references = await this.graph.referencesTo(symbol);
    const all = new Map(references.map((reference) => [reference.use, reference]));
    for (const base of await this.hierarchy.overridden(symbol))
      for (const { use } of await this.graph.referencesTo(base))
        if (!all.has(use) && !use.isKey && use.of?.op !== 'bases') all.set(use, { use, resolved: false });
    return [...all.values()];
  }

  async callers(node: GraphNode): Promise<Edge[]> {
    if (!isSymbolNode(node))
      return (await this.dependencies.dependentsOf(node)).map((file) => ({ node: file, resolved: true }));
    return distinct(await this.callSites(node), node);
  }

  /** Returns every use except imports, each with the symbol or file that contains it. */
  async callSites(symbol: CodeSymbol): Promise<(Edge & Reference)[]> {
    const references = await this.references(symbol);
    const { owner } = symbol;
    // A constructor is called by its class's name.
    if (isConstructor(symbol) && owner && symbol.name !== owner.name && isSymbol(owner))
      references.push(
        ...(await this.graph.referencesTo(owner)).filter(({ use }) => /^(call|inherits)$/.test(use.kind)),
      );
    return references
      .filter(({ use }) => use.kind !== 'import' && use.kind !== 'implements')
      .map(({ use, resolved }) => ({
        node: enclosingSymbolOf(use) ?? this.graph.resolver.lookup.fileOf(use.scope.file),
        resolved,
        use,
      }));
  }

  /** For a symbol with no known caller, finds the importers of its file that could use it in an unresolved way. */
  async possibleCallers(symbol: CodeSymbol): Promise<Edge[]> {
    const uses = await this.graph.usesOf(symbol.name);
    const resolutions = await this.graph.resolve(uses);
    const unsure = new Set(
      uses.filter((_, i) => resolutions[i].certainty === 'ambiguous').map(({ scope }) => scope.file.path),
    );
    const { isDynamic } = semanticsOf(symbol.file);
    return (await this.dependencies.importersOf(this.graph.fileOf(symbol)))
      .filter(({ node, isWhole }) => unsure.has(node.path) || (isWhole && isDynamic))
      .map(({ node }) => ({ node, resolved: false, isImporter: true }));
  }

  async callees(node: GraphNode): Promise<Edge[]> {
    if (!isSymbolNode(node))
      return (await this.dependencies.of(node)).map((one) => ({ node: one.node, resolved: true }));
    return distinct(await this.usedBy(node), node);
  }

  /** Finds the symbols that this one uses, except fields and variables that it only reads or writes. */
  async usedBy({ file, definition }: CodeSymbol): Promise<(Edge<CodeSymbol> & Reference)[]> {
    const uses = usesBetween(file, definition.startLine, definition.endLine).filter(
      ({ kind }) => kind !== 'implements',
    );
    return (await this.graph.resolve(uses)).flatMap(({ targets, certainty }, i) =>
      targets
        .filter((target) => !isMinor(target.definition) || uses[i].kind === 'call')
        .map((node) => ({ node, resolved: certainty === 'certain', use: uses[i] })),
    );
  }
}

/** Finds the declarations that make one symbol: overload signatures, a getter and setter, or an interface's parts. */
export function declarationsOfSymbol(symbol: CodeSymbol): CodeSymbol[] {
  if (symbol.signature && semanticsOf(symbol.file).hasOverloads) return [symbol];
  return symbolsNamed(symbol.file, symbol.name).filter(
    (other) =>
      other === symbol ||
      (other.owner?.members === symbol.owner?.members &&
        (symbol.owner || !(symbol.definition.container ?? other.definition.container))),
  );
}

function distinct<Node>(edges: readonly Edge<Node>[], except: GraphNode): Edge<Node>[] {
  const resolved = new Map<Node, boolean>();
  for (const edge of edges)
    if (edge.node !== except) resolved.set(edge.node, edge.resolved || (resolved.get(edge.node) ?? false));
  return [...resolved].map(([node, resolved]) => ({ node, resolved }));
}
