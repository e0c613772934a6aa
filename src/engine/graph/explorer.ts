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
import type { Store } from '../ports';
import type { Library } from '../search/library';
import type { RepoRecord } from '../storage/records';
import { unknownRepo } from '../storage/repo-table';
import { changesBetween, textsIn } from './changes';
import { Graphs, type Version } from './graphs';
import { affectedOf, placeOf, relatedOf } from './places';

const SYMBOLS_FOUND = 50;

export class Explorer {
  readonly #store: Store;
  readonly #library: Library;
  readonly #graphs: Graphs;

  constructor(store: Store, library: Library) {
    this.#store = store;
    this.#library = library;
    this.#graphs = new Graphs(library);
  }

  async relations(repo: RepoRecord): Promise<Relations> {
    return this.#graphs.of(await this.#version(repo.index));
  }

  /** `name` may be qualified by its container, as in `Router.add`. */
  async symbol(repo: RepoRecord, typed: string): Promise<SymbolUses> {
    const { graph } = await this.relations(repo);
    const [name, container] = graph.named(typed).length > 0 ? [typed] : typed.split(/\.|::|#/).reverse();
    const definitions = graph.named(name).filter((symbol) => container === undefined || symbol.container === container);
    const references = graph.usesOf(name).flatMap((use) => {
      const { targets, resolved } = graph.resolve(use);
      const isOfThese = targets.some((target) => definitions.includes(target));
      return isOfThese || (container === undefined && use.name === name) ? [mentionOf(use, resolved)] : [];
    });
    return { definitions: definitions.sort(bySignificance).map(placeOf), references };
  }

  /** What the name at this place stands for. On a definition, that is the definition itself. */
  async definitionAt(repo: RepoRecord, path: string, line: number, column: number): Promise<Related[]> {
    const relations = await this.relations(repo);
    const file = fileIn(relations, path);
    const [text] = await textsIn(this.#library, await this.#version(repo.index), [path]);
    const row = text.split('\n')[line - 1] ?? '';
    const word = [...row.matchAll(/[\p{L}\p{N}_$]+/gu)].find(
      ({ 0: name, index }) => index <= column && column <= index + name.length,
    );
    if (!word) return [];
    const stored = referencesIn(file).find((reference) => reference.line === line && reference.column === word.index);
    const defined = relations.graph
      .symbolsIn(file)
      .find((symbol) => symbol.line === line && symbol.name.replace(/[?!]$/, '') === word[0]);
    if (!stored && defined) return [relatedOf({ node: defined, resolved: true })];
    const reference = stored ?? {
      name: word[0],
      kind: 'use' as const,
      line,
      column,
      qualifier: qualifierBefore(row, word.index),
    };
    const { targets, resolved } = relations.graph.resolve({ ...reference, file });
    return targets.toSorted(bySignificance).map((node) => relatedOf({ node, resolved }));
  }

  /** Of the symbol that is defined on `line`, or of the whole file. */
  async neighbourhood(repo: RepoRecord, path: string, line?: number): Promise<Neighbourhood> {
    const relations = await this.relations(repo);
    const file = fileIn(relations, path);
    const symbol =
      line === undefined
        ? undefined
        : (relations.graph.symbolsIn(file).find((symbol) => symbol.line === line) ??
          relations.graph.symbolAround(file, line));
    const node = symbol ?? file;
    const references = (symbol ? relations.referencesTo(symbol) : []).map((use) => mentionOf(use, use.resolved));
    const paths = [...new Set(references.map((reference) => reference.path))];
    const texts = await textsIn(this.#library, await this.#version(repo.index), paths);
    const rows = new Map(paths.map((path, i) => [path, texts[i].split('\n')]));
    return {
      place: placeOf(node),
      references: references.map((reference) => ({
        ...reference,
        text: rows.get(reference.path)?.[reference.line - 1].trim().slice(0, 200),
      })),
      callers: relations.callers(node).map(relatedOf),
      callees: relations.callees(node).map(relatedOf),
      impact: relations.impact([node]).map(affectedOf),
    };
  }

  async findSymbols(repos: readonly RepoRecord[], typed: string): Promise<(Place & { repoId: string })[]> {
    const found = [];
    for (const repo of repos) {
      const matches = fuzzysort.go(typed, (await this.relations(repo)).graph.symbols, {
        key: 'name',
        threshold: 0.2,
        limit: 4 * SYMBOLS_FOUND,
      });
      found.push(
        ...matches.map(({ obj, score }) => ({ repoId: repo.id, symbol: obj, score: score - significance(obj) / 40 })),
      );
    }
    return found
      .sort((a, b) => b.score - a.score)
      .slice(0, SYMBOLS_FOUND)
      .map(({ repoId, symbol }) => ({ ...placeOf(symbol), repoId }));
  }

  async folderMap(repo: RepoRecord, folder: string): Promise<FolderMap> {
    return mapFolder(await this.relations(repo), folder);
  }

  async export(repo: RepoRecord): Promise<GraphExport> {
    const relations = await this.relations(repo);
    const { graph } = relations;
    const ids = new Map(graph.symbols.map((symbol, id) => [symbol, id]));
    const files = [...graph.files.values()];
    return {
      format: 'tidemark-graph',
      version: 1,
      commit: repo.index?.commit ?? null,
      symbols: graph.symbols.map(placeOf),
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
  }

  async changes(repo: RepoRecord, against: Baseline, all: readonly RepoRecord[]): Promise<Changes> {
    return changesBetween(
      this.#library,
      this.#graphs,
      await this.#baseline(repo, against, all),
      await this.#version(repo.index),
    );
  }

  async changedText(
    repo: RepoRecord,
    path: string,
    against: Baseline,
    all: readonly RepoRecord[],
  ): Promise<{ before: string; after: string }> {
    const versions = [await this.#baseline(repo, against, all), await this.#version(repo.index)];
    const [[before], [after]] = await Promise.all(versions.map((version) => textsIn(this.#library, version, [path])));
    return { before, after };
  }

  async #baseline({ index, previous }: RepoRecord, against: Baseline, all: readonly RepoRecord[]): Promise<Version> {
    if (against === 'previous') return this.#version(previous);
    if (against !== 'HEAD') {
      const other = all.find(({ id }) => id === against);
      if (!other) throw unknownRepo(against);
      return this.#version(other.index);
    }
    const snapshot = index && (await this.#library.snapshot(index.snapshot));
    if (!index || !snapshot?.uncommitted)
      throw new TidemarkError(
        'bad-argument',
        'Only a folder with git history has uncommitted work to compare with HEAD.',
      );
    const differing = new Set(Object.values(snapshot.uncommitted).flat());
    // HEAD's version of a file has no text if it is binary.
    const stored = new Set(await this.#store.keys('texts'));
    const inHead = (snapshot.committed ?? []).filter((file) => stored.has(docKeyOf(file, index.recipe)));
    return {
      tree: buildTree([...listFiles(snapshot.tree).filter(({ path }) => !differing.has(path)), ...inHead]),
      recipe: index.recipe,
    };
  }

  async #version(shelf: { snapshot: string; recipe: Version['recipe'] } | null | undefined): Promise<Version> {
    return shelf
      ? { tree: (await this.#library.snapshot(shelf.snapshot)).tree, recipe: shelf.recipe }
      : { tree: EMPTY_TREE, recipe: 0 };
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

function significance({ file }: CodeSymbol): number {
  return ROLES.indexOf(roleOf(file.path, file.language));
}

function bySignificance(a: CodeSymbol, b: CodeSymbol): number {
  return significance(a) - significance(b);
}
