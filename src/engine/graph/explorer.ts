/** The questions that people ask of a repo's graph. */

import { TidemarkError } from '../../core/errors';
import { callPath, MOST_VISITED } from '../../core/graph/call-path';
import { type FolderMap, mapFolder } from '../../core/graph/folder-map';
import { impactOf } from '../../core/graph/impact';
import type { GraphFile } from '../../core/graph/links';
import { positionOf, symbolAround } from '../../core/graph/positions';
import { Relations, twinsOf } from '../../core/graph/relations';
import type { CodeSymbol } from '../../core/graph/scopes';
import { describeChanges, diffOf, noDiff } from '../../core/history/changed-files';
import type { FileChange, Texts } from '../../core/history/commit';
import { describeSkip } from '../../core/inclusion/skip-reason';
import type { StoredDoc } from '../../core/segment/reader';
import { recipeNumber } from '../../core/segment/segment';
import { blobAt, deltaSize } from '../../core/snapshot/merkle';
import { skippedAt } from '../../core/snapshot/snapshot';
import { unreadIn } from '../../core/snapshot/unread';
import { counted } from '../../core/wording';
import type {
  Abortable,
  Baseline,
  CallPath,
  Changes,
  Comparison,
  FileDiff,
  GraphExport,
  Neighbourhood,
  NeighbourhoodOptions,
  Noticed,
  Overview,
  Place,
  Related,
  SymbolUses,
} from '../api';
import type { Parser } from '../ports';
import type { IndexCache } from '../search/index-cache';
import { notSearched } from '../search/left-out';
import type { RepoRecord } from '../storage/records';
import { baselineSide, type Overlay, versionOf, versionsToCompare } from './baselines';
import { changesBetween } from './changes';
import { definitionAt } from './definition-at';
import { exportGraph } from './export';
import { findSymbols } from './find-symbols';
import { Graphs, type Version } from './graphs';
import { overview } from './overview';
import { affectedFiles, affectedOf, callersOf, impactNotices, placeOf, relatedOf } from './places';
import { PARSE_LIMITS, ParsedFiles, Question } from './question';
import type { StoredGraph } from './stored-graph';
import { symbolsCalled, symbolUses, usesOf } from './uses';

const FIRST_RECIPE_WITH_FIELDS = 3;

export interface GraphArguments extends NeighbourhoodOptions {
  path?: string;
  line?: number;
  folder: string;
}

type DocContent = { id: string; doc: StoredDoc };

export class Explorer {
  readonly #cache: IndexCache;
  readonly #graphs: Graphs;
  readonly #parsed: ParsedFiles;
  readonly #texts: Texts<DocContent> = {
    fetch: async () => {},
    read: async ({ doc }) => ({ text: (await this.#cache.texts([doc]))[0] }),
  };

  constructor(cache: IndexCache, parser: Pick<Parser, 'scopes'>) {
    this.#cache = cache;
    this.#graphs = new Graphs(cache);
    this.#parsed = new ParsedFiles(parser);
  }

  forget(): void {
    this.#graphs.clear();
  }

  symbol(repo: RepoRecord, typed: string, { signal, path, line }: GraphArguments): Promise<SymbolUses> {
    return this.#ask(repo, signal, (relations) =>
      symbolUses(relations, typed, path === undefined ? undefined : { file: fileIn(relations, path), line }),
    );
  }

  async definitionAt(repo: RepoRecord, path: string, line: number, column: number): Promise<Related[]> {
    const relations = new Relations(this.#question(await this.#graphOf(repo)));
    return definitionAt(relations, fileIn(relations, path), line, column);
  }

  /** Of the symbol that is defined on `line`, or of the whole file. */
  neighbourhood(repo: RepoRecord, path: string, { line, ...options }: GraphArguments): Promise<Neighbourhood> {
    return this.#ask(repo, options.signal, async (relations) => {
      const file = fileIn(relations, path);
      const scopes = await relations.graph.source.parse(file);
      if (line !== undefined && scopes && line > scopes.lineStarts.length)
        throw new TidemarkError('bad-argument', `${path} has no line ${line}.`);
      const onLine = scopes?.symbols.filter(({ definition }) => definition.line === line) ?? [];
      const symbol =
        onLine.find(({ name }) => name === options.name) ?? onLine[0] ?? (line && scopes && symbolAround(scopes, line));
      const node = symbol || file;
      const uses = symbol
        ? await usesOf(relations, symbol.name, twinsOf(symbol), [placeOf(symbol)])
        : { references: [], unlinked: [], implementations: [], notices: [] };
      const known = await relations.callers(node);
      const callers = symbol && known.length === 0 ? await relations.possibleCallers(symbol) : known;
      const callees = await relations.callees(node);
      const reach =
        options.depth === 0 ? { reached: [] } : await impactOf(relations, [node], { furthest: options.depth });
      const impact = reach.reached.map(affectedOf);
      const files = affectedFiles(impact);
      return {
        place: placeOf(node),
        ...uses,
        callers: await callersOf(relations, symbol || undefined, callers),
        callees: callees.map(relatedOf),
        impact,
        affectedFiles: files,
        tests: files.flatMap(({ path, hasTests }) => (hasTests ? path : [])),
        notices: [...uses.notices, ...impactNotices(reach)],
      };
    });
  }

  callPath(repo: RepoRecord, from: string, to: string, { signal }: Abortable): Promise<CallPath> {
    return this.#ask(repo, signal, async (relations) => {
      const called = async (typed: string): Promise<CodeSymbol[]> => {
        const { symbols } = await symbolsCalled(relations, typed);
        if (symbols.length === 0)
          throw new TidemarkError('bad-argument', `Nothing in ${repo.name} defines “${typed}”.`);
        return symbols;
      };
      const { steps, gaveUp } = await callPath(relations, await called(from), await called(to));
      const none = gaveUp
        ? `The search stopped after ${counted(MOST_VISITED, 'symbol')}.`
        : 'Only linked uses were followed. A call through a variable, a callback or a library can still lead there.';
      return {
        steps: steps.map(({ use, ...edge }) => ({
          ...relatedOf(edge),
          ...(use && { usedAt: { path: use.scope.file.path, line: positionOf(use.scope.file, use.at).line } }),
        })),
        notices: steps.length === 0 ? [none] : [],
      };
    });
  }

  async findSymbols(repos: readonly RepoRecord[], typed: string): Promise<(Place & { repoId: string })[]> {
    const graphs = new Map<string, StoredGraph>();
    for (const repo of repos) graphs.set(repo.id, await this.#graphOf(repo));
    return findSymbols(graphs, typed);
  }

  folderMap(repo: RepoRecord, { folder, signal }: GraphArguments): Promise<FolderMap & Noticed> {
    return this.#ask(repo, signal, async (relations) => ({ ...(await mapFolder(relations, folder)), notices: [] }), {
      limit: PARSE_LIMITS.map,
    });
  }

  async overview(repo: RepoRecord, { signal }: Abortable): Promise<Overview> {
    return overview(this.#question(await this.#graphOf(repo), signal, 0));
  }

  export(repo: RepoRecord, { signal }: Abortable): Promise<GraphExport> {
    const about = { format: 'tidemark-graph', version: 1, commit: repo.index?.commit ?? null } as const;
    return this.#ask(
      repo,
      signal,
      async (relations) => ({ ...about, ...(await exportGraph(relations)), notices: [] }),
      { limit: PARSE_LIMITS.export },
    );
  }

  async changes(
    repo: RepoRecord,
    against: Baseline | Overlay,
    all: readonly RepoRecord[],
    { signal }: Abortable,
  ): Promise<Omit<Changes, 'tests'>> {
    const { before, after, files, read, notices } = await versionsToCompare(this.#cache, repo, against, all);
    const old = this.#question(await this.#graphs.of(before), signal);
    const answer = async (now: Relations): Promise<Omit<Changes, 'tests'>> => {
      const changes = await changesBetween(read, new Relations(old), now);
      return { ...changes, files, notices: [...notices, ...changes.notices, ...old.notices] };
    };
    return this.#ask(repo, signal, answer, { version: after });
  }

  async compare(repo: RepoRecord, against: Baseline, all: readonly RepoRecord[]): Promise<Comparison> {
    const { files, notices, ...versions } = await versionsToCompare(this.#cache, repo, against, all);
    const changeAt = await this.#changeReader(versions);
    const changes = Object.values(files)
      .flat()
      .map((path) => changeAt(path, path));
    return {
      base: baselineSide(repo, against, all),
      head: { name: repo.ref ?? repo.name, commit: repo.index?.commit ?? null },
      commits: [],
      commitCount: 0,
      files: await describeChanges(changes, this.#texts, Number.POSITIVE_INFINITY),
      notices: deltaSize(files) > 0 ? [...notices, 'Only indexed files are compared.'] : notices,
    };
  }

  async diff(
    repo: RepoRecord,
    { path, oldPath }: { path: string; oldPath: string },
    against: Baseline,
    all: readonly RepoRecord[],
  ): Promise<FileDiff> {
    const versions = await versionsToCompare(this.#cache, repo, against, all);
    // A file that one side has left out was neither added nor removed.
    const leftOut = skippedAt(versions.after, path) ?? skippedAt(versions.before, oldPath);
    if (leftOut) return noDiff(describeSkip(leftOut.reason));
    const changeAt = await this.#changeReader(versions);
    return diffOf(changeAt(path, oldPath), this.#texts);
  }

  async #changeReader({
    before,
    after,
  }: Record<'before' | 'after', Version>): Promise<(path: string, oldPath: string) => FileChange<DocContent>> {
    const [old, now] = await Promise.all([this.#graphs.of(before), this.#graphs.of(after)]);
    const contentIn = ({ files }: StoredGraph, { tree }: Version, path: string): DocContent | undefined => {
      const doc = files.get(path)?.doc;
      return doc && { id: blobAt(tree, path) as string, doc };
    };
    return (path, oldPath) => ({ path, before: contentIn(old, before, oldPath), after: contentIn(now, after, path) });
  }

  #question(stored: StoredGraph, signal?: AbortSignal, limit = PARSE_LIMITS.question): Question {
    return new Question(stored, { cache: this.#cache, parsed: this.#parsed, limit, signal });
  }

  /** Adds what every answer must say: which files were not parsed, and which are not in the index at all. */
  async #ask<T extends Noticed>(
    repo: RepoRecord,
    signal: AbortSignal | undefined,
    answer: (relations: Relations) => Promise<T>,
    { limit, version }: { limit?: number; version?: Version } = {},
  ): Promise<T> {
    signal?.throwIfAborted();
    const question = this.#question(await (version ? this.#graphs.of(version) : this.#graphOf(repo)), signal, limit);
    const found = await answer(new Relations(question));
    const unread = repo.index ? unreadIn(await this.#cache.snapshots.get(repo.index)) : [];
    const notices = [
      ...(repo.index ? [] : [`${repo.name} has no finished index yet.`]),
      ...(recipeNumber(repo.index?.recipe) < FIRST_RECIPE_WITH_FIELDS
        ? ['An earlier version built this index, and listed fewer definitions. A rebuild would link more uses.']
        : []),
      ...found.notices,
      ...question.notices,
      ...(unread.length > 0 ? [notSearched({ count: unread.length, files: unread })] : []),
    ];
    return { ...found, notices: [...new Set(notices)] };
  }

  async #graphOf(repo: RepoRecord): Promise<StoredGraph> {
    return this.#graphs.of(await versionOf(this.#cache, repo));
  }
}

function fileIn({ graph }: Relations, path: string): GraphFile {
  const file = graph.source.files.get(path);
  if (!file) throw new TidemarkError('unknown-file', `${path} is not in the index.`);
  return file;
}
