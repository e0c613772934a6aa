/** The definitions and references of one snapshot. They are resolved lazily, as a query needs them. */
import { remembered } from '../collections';
import { ROLES, roleOf } from '../inclusion/role';
import { languageOfPath } from '../languages';
import { escapeRegex } from '../query/pattern';
import type { Resolution } from './guesser';
import type { GraphFile } from './links';
import { symbolsNamed, usesNamed } from './positions';
import { Resolver } from './resolver';
import type { CodeSymbol, FileScopes, Use } from './scopes';
import { type GraphSource, mapUntilLoaded, retryUntilLoaded } from './source';

export interface Reference {
  use: Use;
  /** This is false if the reference is only likely. */
  resolved: boolean;
}

/** Code at the top level of a file belongs to the file. */
export type GraphNode = CodeSymbol | GraphFile;

export interface Edge<Node = GraphNode> {
  node: Node;
  resolved: boolean;
  /** No use of the symbol is known; the edge exists only because `node` imports the symbol's file. */
  isImporter?: boolean;
}

export const isSymbolNode = (node: GraphNode): node is CodeSymbol => 'definition' in node;

/** This is a sort key: 0 for source code, and higher for files that matter less. */
export function roleRank({ path }: Pick<GraphFile, 'path'>): number {
  return ROLES.indexOf(roleOf(path, languageOfPath(path)));
}

/** Matches a whole word, as `git grep -w` does. */
export const wordPattern = (word: string): RegExp => new RegExp(`(?<!\\w)${escapeRegex(word)}(?!\\w)`, 'g');

export class Graph {
  readonly source: GraphSource;
  readonly resolver: Resolver;
  readonly #named = new Map<string, Promise<CodeSymbol[]>>();
  readonly #holders = new Map<string, Promise<GraphFile[]>>();
  readonly #uses = new Map<string, Promise<Use[]>>();
  readonly #references = new Map<string, Promise<Map<CodeSymbol, Reference[]>>>();

  constructor(source: GraphSource) {
    this.source = source;
    this.resolver = new Resolver(source);
  }

  fileOf(node: GraphNode): GraphFile {
    return isSymbolNode(node) ? this.resolver.lookup.fileOf(node.file) : node;
  }

  resolve(uses: readonly Use[]): Promise<Resolution[]> {
    return mapUntilLoaded(this.source, uses, this.resolver.resolve);
  }

  named(name: string): Promise<CodeSymbol[]> {
    return remembered(this.#named, name, async () => {
      const homes = await this.parseAll(await retryUntilLoaded(() => this.source.filesDefining(name)));
      return homes.flatMap((file) => symbolsNamed(file, name));
    });
  }

  /** HTML and generated code are parsed last, so they are the ones skipped if the parse limit is reached. */
  async parseAll(files: readonly GraphFile[]): Promise<FileScopes[]> {
    const parsed = new Map<GraphFile, FileScopes | undefined>();
    const ranked = files.map((file) => ({ file, rank: file.language === 'html' ? ROLES.length : roleRank(file) }));
    for (const { file } of ranked.sort((a, b) => a.rank - b.rank)) parsed.set(file, await this.source.parse(file));
    return files.flatMap((file) => parsed.get(file) ?? []);
  }

  /** Finds the files that contain `word` as a whole word. */
  holders(word: string): Promise<GraphFile[]> {
    return remembered(this.#holders, word, () => this.source.filesMatching(word, wordPattern(word)));
  }

  /** Finds every use of this name, and of the aliases that imports and exports give it. */
  usesOf(name: string): Promise<Use[]> {
    return remembered(this.#uses, name, async () => {
      const uses = new Set<Use>();
      const sought = new Map<string, { word: string; files: () => Promise<readonly GraphFile[]> }>();
      sought.set(name, { word: name, files: () => this.holders(name) });
      // C# lets `[Cached]` stand for `CachedAttribute`.
      if (/.Attribute$/.test(name))
        sought.set('', { word: name, files: () => this.holders(name.replace(/Attribute$/, '')) });
      for (const { word, files } of sought.values())
        for (const file of await this.parseAll(await files())) {
          const words = new Set([word]);
          for (const known of words) {
            for (const use of usesNamed(file, known)) uses.add(use);
            const defaultExport =
              known === 'default' && file.exports.names?.has(known) ? [{ to: known, isExported: true }] : [];
            for (const { to, isExported } of [...file.renames.filter(({ from }) => from === known), ...defaultExport]) {
              if (to !== 'default' && to !== '_') words.add(to);
              const key = `${file.path} ${to}`;
              if (isExported && to !== '_' && !sought.has(key))
                sought.set(key, { word: to, files: () => this.#possibleImporters(file, to) });
            }
          }
        }
      return [...uses];
    });
  }

  async referencesTo(symbol: CodeSymbol): Promise<Reference[]> {
    const bySymbol = await remembered(this.#references, symbol.name, async () => {
      const uses = await this.usesOf(symbol.name);
      const found = new Map<CodeSymbol, Reference[]>();
      for (const [i, { targets, certainty }] of (await this.resolve(uses)).entries())
        for (const target of targets)
          remembered(found, target, () => []).push({ use: uses[i], resolved: certainty === 'certain' });
      return found;
    });
    return bySymbol.get(symbol) ?? [];
  }

  /** Finds the files that may import `name` from `exporter`. */
  async #possibleImporters(exporter: FileScopes, name: string): Promise<GraphFile[]> {
    const { modules } = this.source;
    const files = name === 'default' ? await this.source.filesImportingDefaults() : await this.holders(name);
    const links = await this.source.linksOf(files);
    const isExporter = (file: GraphFile, source: string): boolean =>
      (modules.resolve(file, source)[0] ?? modules.guess(file, source)[0])?.path === exporter.path;
    // A short alias occurs in most files, so it counts only in those that import it or its exporter.
    return files.filter((file, i) =>
      links[i]?.imports.some(({ source, names }) =>
        name === 'default'
          ? isExporter(file, source)
          : names.some(([imported]) => imported === name) || name.length > 3 || isExporter(file, source),
      ),
    );
  }
}
