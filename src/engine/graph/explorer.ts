/** The questions that people ask of a repo's graph. */
import fuzzysort from 'fuzzysort';
import { TidemarkError } from '../../core/errors';
import { type FolderMap, mapFolder } from '../../core/graph/folder-map';
import type { CodeSymbol, Use } from '../../core/graph/graph';
import { type GraphFile, qualifierBefore, referencesIn } from '../../core/graph/links';
import type { Relations } from '../../core/graph/relations';
import { ROLES, roleOf } from '../../core/inclusion/role';
import { docKeyOf } from '../../core/segment/segment';
import { buildTree, EMPTY_TREE, listFiles } from '../../core/snapshot/merkle';
import type { Baseline, Changes, GraphExport, Mention, Neighbourhood, Place, Related, SymbolUses } from '../api';
import type { IndexCache } from '../search/index-cache';
import type { RepoRecord } from '../storage/records';
import { unknownRepo } from '../storage/repo-table';
import { changesBetween } from './changes';
import { Graphs, textsIn, type Version } from './graphs';
import { affectedOf, placeOf, relatedOf } from './places';
import { ask, type StoredGraph } from './stored-graph';

const SYMBOLS_FOUND = 50;

export class Explorer {
  readonly #cache: IndexCache;
  readonly #graphs: Graphs;

  constructor(cache: IndexCache) {
    this.#cache = cache;
    this.#graphs = new Graphs(cache);
  }

  forget(): void {
    this.#graphs.clear();
  }

  /** `name` may be qualified by its container, as in `Router.add`. */
  async symbol(repo: RepoRecord, typed: string): Promise<SymbolUses> {
    return ask([await this.#graphOf(repo)], ({ graph }) => {
      const [name, container] = graph.named(typed).length > 0 ? [typed] : typed.split(/\.|::|#/).reverse();
      const definitions = graph
        .named(name)
        .filter((symbol) => container === undefined || symbol.container === container);
      const references = graph.usesOf(name).flatMap((use) => {
        const { targets, resolved } = graph.resolve(use);
        const isOfThese = targets.some((target) => definitions.includes(target));
        return isOfThese || (container === undefined && use.name === name) ? [mentionOf(use, resolved)] : [];
      });
      return { definitions: definitions.sort(bySignificance).map(placeOf), references };
    });
  }

  /** What the name at this place stands for. On a definition, that is the definition itself. */
  async definitionAt(repo: RepoRecord, path: string, line: number, column: number): Promise<Related[]> {
    const stored = await this.#graphOf(repo);
    const file = fileIn(stored.relations, path);
    const [text] = await textsIn(this.#cache, stored, [path]);
    const row = text.split('\n')[line - 1] ?? '';
    const word = [...row.matchAll(/[\p{L}\p{N}_$]+/gu)].find(
      ({ 0: name, index }) => index <= column && column <= index + name.length,
    );
    if (!word) return [];
    return ask([stored], ({ graph }) => {
      const known = referencesIn(file).find((reference) => reference.line === line && reference.column === word.index);
      const defined = graph
        .symbolsIn(file)
        .find((symbol) => symbol.line === line && symbol.name.replace(/[?!]$/, '') === word[0]);
      if (!known && defined) return [relatedOf({ node: defined, resolved: true })];
      const reference = known ?? {
        name: word[0],
        kind: 'use' as const,
        line,
        column,
        qualifier: qualifierBefore(row, word.index),
      };
      const { targets, resolved } = graph.resolve({ ...reference, file });
      return targets.toSorted(bySignificance).map((node) => relatedOf({ node, resolved }));
    });
  }

  /** Of the symbol that is defined on `line`, or of the whole file. */
  async neighbourhood(repo: RepoRecord, path: string, line?: number): Promise<Neighbourhood> {
    const stored = await this.#graphOf(repo);
    const file = fileIn(stored.relations, path);
    // First, so that a symbol is never taken for its file, whose dependents mean reading everything.
    await ask([stored], ({ graph }) => graph.symbolsIn(file));
    const found = await ask([stored], (relations) => {
      const symbol =
        line === undefined
          ? undefined
          : (relations.graph.symbolsIn(file).find((symbol) => symbol.line === line) ??
            relations.graph.symbolAround(file, line));
      const node = symbol ?? file;
      return {
        place: placeOf(node),
        references: (symbol ? relations.referencesTo(symbol) : []).map((use) => mentionOf(use, use.resolved)),
        callers: relations.callers(node).map(relatedOf),
        callees: relations.callees(node).map(relatedOf),
        impact: relations.impact([node]).map(affectedOf),
      };
    });
    const paths = [...new Set(found.references.map((reference) => reference.path))];
    const texts = await textsIn(this.#cache, stored, paths);
    const rows = new Map(paths.map((path, i) => [path, texts[i].split('\n')]));
    return {
      ...found,
      references: found.references.map((reference) => ({
        ...reference,
        text: rows.get(reference.path)?.[reference.line - 1].trim().slice(0, 200),
      })),
    };
  }

  async findSymbols(repos: readonly RepoRecord[], typed: string): Promise<(Place & { repoId: string })[]> {
    // fuzzysort keeps a large record of every name that it is given.
    const letters = [...typed.toLowerCase()].filter((letter) => /[a-z\d]/.test(letter));
    const mayMatch = (name: string): boolean => {
      const lower = name.toLowerCase();
      return /\P{ASCII}/u.test(name) || letters.every((letter) => lower.includes(letter));
    };
    const found = [];
    for (const repo of repos) {
      const stored = await this.#graphOf(repo);
      const names = (await stored.definedNames()).filter(mayMatch);
      const matches = fuzzysort.go(typed, names, { threshold: 0.2, limit: 2 * SYMBOLS_FOUND });
      fuzzysort.cleanup();
      const homes = await ask([stored], ({ graph }) =>
        matches.flatMap(({ target: name, score }) =>
          graph.filesDefining(name).map((file) => ({ name, file, score: score - significance({ file }) / 40 })),
        ),
      );
      const best = homes.sort((a, b) => b.score - a.score).slice(0, SYMBOLS_FOUND);
      const symbols = await ask([stored], ({ graph }) =>
        best.flatMap(({ name, file, score }) =>
          graph.symbolsIn(file).flatMap((symbol) => (symbol.name === name ? { repoId: repo.id, symbol, score } : [])),
        ),
      );
      found.push(...symbols);
    }
    return found
      .sort((a, b) => b.score - a.score)
      .slice(0, SYMBOLS_FOUND)
      .map(({ repoId, symbol }) => ({ ...placeOf(symbol), repoId }));
  }

  async folderMap(repo: RepoRecord, folder: string): Promise<FolderMap> {
    return ask([await this.#graphOf(repo)], (relations) => mapFolder(relations, folder));
  }

  async export(repo: RepoRecord): Promise<GraphExport> {
    return ask([await this.#graphOf(repo)], (relations) => {
      const { graph } = relations;
      const symbols = graph.allSymbols();
      const ids = new Map(symbols.map((symbol, id) => [symbol, id]));
      const files = [...graph.files.values()];
      return {
        format: 'tidemark-graph',
        version: 1,
        commit: repo.index?.commit ?? null,
        symbols: symbols.map(placeOf),
        references: files.flatMap((file) =>
          relations.usedBetween(file, 1, Number.POSITIVE_INFINITY).map(({ node, resolved, use }) => ({
            ...mentionOf(use, resolved),
            from: ids.get(graph.symbolAround(file, use.line) as CodeSymbol) ?? null,
            to: ids.get(node) as number,
          })),
        ),
        dependencies: files.flatMap((file) =>
          relations.dependencies(file).map(({ node }) => ({ from: file.path, to: node.path })),
        ),
      };
    });
  }

  async changes(repo: RepoRecord, against: Baseline, all: readonly RepoRecord[]): Promise<Changes> {
    return changesBetween(
      this.#cache,
      this.#graphs,
      await this.#baseline(repo, against, all),
      await this.#version(repo),
    );
  }

  async changedText(
    repo: RepoRecord,
    path: string,
    against: Baseline,
    all: readonly RepoRecord[],
  ): Promise<{ before: string; after: string }> {
    const graphs = [await this.#graphs.of(await this.#baseline(repo, against, all)), await this.#graphOf(repo)];
    const [[before], [after]] = await Promise.all(graphs.map((graph) => textsIn(this.#cache, graph, [path])));
    return { before, after };
  }

  async #graphOf(repo: RepoRecord): Promise<StoredGraph> {
    return this.#graphs.of(await this.#version(repo));
  }

  async #baseline(repo: RepoRecord, against: Baseline, all: readonly RepoRecord[]): Promise<Version> {
    const { index, previous = null } = repo;
    const { snapshots, catalog } = this.#cache;
    if (against === 'previous') return this.#version(repo, previous);
    if (against !== 'HEAD') {
      const other = all.find(({ id }) => id === against);
      if (!other) throw unknownRepo(against);
      return this.#version(other);
    }
    const snapshot = index && (await snapshots.get(index.snapshot));
    if (!index || !snapshot?.uncommitted)
      throw new TidemarkError(
        'bad-argument',
        'Only a folder with git history has uncommitted work to compare with HEAD.',
      );
    const differing = new Set(Object.values(snapshot.uncommitted).flat());
    const locate = catalog.locator(await catalog.stored(), { searchable: false });
    const inHead = (snapshot.committed ?? []).filter((file) => {
      const doc = locate(docKeyOf(file, index.recipe));
      // HEAD's version of a file has no text if it is binary.
      return doc && !doc.skip;
    });
    return {
      tree: buildTree([...listFiles(snapshot.tree).filter(({ path }) => !differing.has(path)), ...inHead]),
      recipe: index.recipe,
      segments: index.segments,
    };
  }

  async #version({ index }: RepoRecord, of: RepoRecord['previous'] | null = index): Promise<Version> {
    const tree = of ? (await this.#cache.snapshots.get(of.snapshot)).tree : EMPTY_TREE;
    return { tree, recipe: of?.recipe ?? 0, segments: index?.segments ?? [] };
  }
}

function fileIn({ graph }: Relations, path: string): GraphFile {
  const file = graph.files.get(path);
  if (!file) throw new TidemarkError('unknown-file', `${path} is not in the index.`);
  return file;
}

function mentionOf({ name, kind, file, line, column }: Use, resolved: boolean): Mention {
  return { name, kind, path: file.path, line, column, resolved };
}

function significance({ file }: Pick<CodeSymbol, 'file'>): number {
  return ROLES.indexOf(roleOf(file.path, file.language));
}

function bySignificance(a: CodeSymbol, b: CodeSymbol): number {
  return significance(a) - significance(b);
}
