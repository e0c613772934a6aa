/** A file depends on another if it imports it, or certainly uses one of its top-level declarations. */
import { remembered } from '../collections';
import { familyOf, type Language } from '../languages';
import { nameWithoutExtension } from '../paths';
import type { Graph } from './graph';
import type { GraphFile, Import } from './links';
import type { CodeSymbol, Use } from './scopes';
import { isSameLanguageFamily, semanticsOf } from './semantics';

export interface Dependency {
  node: GraphFile;
  /** Its weight in a folder map's layers: 0 if it is type-only, small if the import is deferred, and otherwise 1. */
  weight: number;
  /** A type in the dependent file inherits from one in `node`. */
  isBase: boolean;
  /** The whole module is imported, so any of its names can be looked up at run time. */
  isWhole: boolean;
}

/** For a file with more names than this, going through all files is quicker than looking each name up. */
const MOST_LOOKUPS = 200;
const DEFERRED_WEIGHT = 0.1;

const isTopLevel = ({ owner }: CodeSymbol): boolean =>
  !owner || owner.extended !== undefined || owner.definition?.kind === 'module';

export class Dependencies {
  readonly #graph: Graph;
  readonly #of = new Map<GraphFile, Promise<Dependency[]>>();
  readonly #importers = new Map<Language, Promise<Map<GraphFile, Dependency[]>>>();

  constructor(graph: Graph) {
    this.#graph = graph;
  }

  of(file: GraphFile): Promise<Dependency[]> {
    return remembered(this.#of, file, async () => {
      const [[links], scopes] = await Promise.all([this.#graph.source.linksOf([file]), this.#graph.source.parse(file)]);
      const used = await this.#used(scopes?.uses ?? []);
      const isUsed = new Set(used.map(({ node }) => node));
      const imported = (links?.imports ?? []).flatMap((one) => {
        const files = this.#imported(file, one);
        // Go imports whole packages, so only the files that are used count, if any are.
        return file.language === 'go' && files.some(({ node }) => isUsed.has(node)) ? [] : files;
      });
      // In a dynamic language, the import's weight overrides that of the uses.
      const weights = new Map(
        semanticsOf(file).isDynamic ? merged(imported, file).map(({ node, weight }) => [node, weight]) : [],
      );
      return merged([...imported, ...used], file).map((one) => ({
        ...one,
        weight: weights.get(one.node) ?? one.weight,
      }));
    });
  }

  /** Uses stored imports only, so no file is parsed. In the result, `node` is the importer. */
  async importersOf(file: GraphFile): Promise<Dependency[]> {
    const byFile = await remembered(this.#importers, familyOf(file.language), async () => {
      const { source } = this.#graph;
      const files = [...source.files.values()].filter((other) => isSameLanguageFamily(other, file));
      const importers = new Map<GraphFile, Dependency[]>();
      for (const [i, links] of (await source.linksOf(files)).entries()) {
        const imported = (links?.imports ?? []).flatMap((one) => this.#imported(files[i], one));
        for (const one of merged(imported, files[i]))
          remembered(importers, one.node, () => []).push({ ...one, node: files[i] });
        await source.pace();
      }
      return importers;
    });
    return byFile.get(file) ?? [];
  }

  async dependentsOf(file: GraphFile): Promise<GraphFile[]> {
    const { source } = this.#graph;
    const names = new Set((await source.parse(file))?.symbols.filter(isTopLevel).map(({ name }) => name));
    const importers = (await this.importersOf(file)).map(({ node }) => node);
    const candidates = new Set(names.size > MOST_LOOKUPS ? source.files.values() : []);
    for (const name of names.size > MOST_LOOKUPS ? [] : names)
      for (const holder of await this.#graph.holders(name)) candidates.add(holder);
    const dependents = new Set(file.language === 'go' ? [] : importers);
    for (const other of candidates) {
      if (other === file || dependents.has(other) || !isSameLanguageFamily(other, file)) continue;
      const uses = (await source.parse(other))?.uses.filter(({ name }) => names.has(name)) ?? [];
      if ((await this.#used(uses)).some(({ node }) => node === file)) dependents.add(other);
    }
    for (const other of file.language === 'go' ? importers : [])
      if (!dependents.has(other) && (await this.of(other)).some(({ node }) => node === file)) dependents.add(other);
    return [...dependents];
  }

  async #used(uses: readonly Use[]): Promise<Dependency[]> {
    return (await this.#graph.resolve(uses)).flatMap(({ targets, certainty }, i) => {
      const { kind, scope } = uses[i];
      const isTypeOnly =
        Boolean(semanticsOf(scope.file).isDynamic) &&
        (kind === 'type' || kind === 'import' || uses[i].of !== undefined);
      return (certainty === 'certain' ? targets.filter(isTopLevel) : []).map((target) => ({
        node: this.#graph.fileOf(target),
        weight: Number(!isTypeOnly),
        isBase: kind === 'inherits',
        isWhole: false,
      }));
    });
  }

  #imported(file: GraphFile, { source, names, isTypeOnly, isDeferred }: Import): Dependency[] {
    const { modules } = this.#graph.source;
    const { separator, sees } = semanticsOf(file);
    const resolved = modules.resolve(file, source);
    let files = resolved.length > 0 ? resolved : modules.guess(file, source);
    if (sees === 'everything') files = files.slice(0, 1);
    else if (sees === 'package' && file.language !== 'go' && !source.endsWith('.php'))
      files = files.filter(({ path }) => names.some(([name]) => name === nameWithoutExtension(path)));
    else if (separator && sees === 'nothing') {
      // `from package import module` names a file, not a definition.
      const within = names.map(([name]) =>
        modules.resolve(file, source + (source.endsWith('.') ? '' : separator) + name),
      );
      files = [...(within.every((one) => one.length > 0) ? [] : files), ...within.flat()];
    }
    const isWhole = names.length === 0 || names.some(([name]) => name === '*');
    const weight = isTypeOnly ? 0 : isDeferred ? DEFERRED_WEIGHT : 1;
    return files.map((node) => ({ node, weight, isBase: false, isWhole }));
  }
}

function merged(dependencies: readonly Dependency[], from: GraphFile): Dependency[] {
  const byFile = new Map<GraphFile, Dependency>();
  for (const one of dependencies) {
    const { weight, isBase, isWhole } = byFile.get(one.node) ?? one;
    byFile.set(one.node, {
      node: one.node,
      weight: Math.max(weight, one.weight),
      isBase: isBase || one.isBase,
      isWhole: isWhole || one.isWhole,
    });
  }
  byFile.delete(from);
  return [...byFile.values()];
}
