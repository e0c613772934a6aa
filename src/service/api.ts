/** The one interface of the page, the command and agents. docs/page-api.md describes the calls. */
import type { FolderMap } from '../core/graph/folder-map';
import type { Span } from '../core/keyword/highlight';
import type { ModelChoice } from '../core/models/choice';
import type * as Api from '../engine/api';
import type { LocalInput } from '../engine/ports';
import type { LocalOptions } from '../engine/repos/add';
import type { FolderLocation } from '../engine/storage/records';

type Id = string;
type DiffOptions = Api.CompareOptions & { oldPath?: string };

/** Those that need both the engine and the searcher. */
export interface Questions {
  search(query: string, options?: Api.SearchOptions): Promise<Api.SearchResult>;
  compare(repoId: Id, options?: Api.CompareOptions): Promise<Api.Comparison>;
  changes(repoId: Id, options?: Api.CompareOptions): Promise<Api.Changes>;
  diff(repoId: Id, path: string, options?: DiffOptions): Promise<Api.FileDiff>;
}

/** Arguments and results are plain data and blobs. A call whose options have a `signal` rejects as soon as that aborts. */
export interface Calls extends Questions {
  addRemote(options: Api.AddRemoteOptions): Promise<Api.Repo>;
  addLocal(input: LocalInput, options?: LocalOptions): Promise<Api.Repo>;
  addRef(repoId: Id, ref: string): Promise<Api.Repo>;
  addSample(): Promise<Api.Repo>;
  /** Adds nothing. An address without a ref means whichever is the default branch. */
  refMeantBy(options: Api.AddRemoteOptions): Promise<string | null>;
  repos(): Promise<Api.Repo[]>;
  settled(repoId: Id, options?: { fully?: boolean } & Api.Abortable): Promise<Api.Repo>;
  configure(repoId: Id, settings: Partial<Api.RepoSettings>): Promise<Api.Repo>;
  remove(repoId: Id): Promise<void>;
  storedBytes(repoId: Id): Promise<number>;
  folderLocation(repoId: Id): Promise<FolderLocation | undefined>;

  /** With `onlyReports`, no automatic update follows. */
  check(repoId: Id, options?: { onlyReports?: boolean }): Promise<Api.Freshness>;
  update(repoId: Id): Promise<Api.Build>;
  rebuild(repoId: Id): Promise<Api.Build>;
  verify(repoId: Id): Promise<Api.Verification>;
  cancel(repoId: Id): Promise<void>;
  builds(repoId: Id): Promise<Api.Build[]>;
  missing(repoId: Id): Promise<Api.Missing>;
  /** From now on, every repo is checked and watched as its settings say. */
  start(): Promise<void>;
  /** Follows one folder's edits, without `start`. */
  watch(repoId: Id): Promise<void>;
  checkSoon(): Promise<void>;

  /** Null stands for the token in use, to change only whether it is kept. */
  setToken(repoId: Id, token: string | null, options?: { remember?: boolean }): Promise<Api.Freshness>;
  secrets(): Promise<Api.Secret[]>;
  forgetSecret(id: string): Promise<void>;
  modelCost(repoId: Id, model: ModelChoice): Promise<Api.ModelCost>;
  testModel(model: ModelChoice): Promise<void>;
  /** For this client alone, in place of each repo's own model. Its answers leave out what `exclude` matches. */
  bringModel(model: ModelChoice, exclude?: string[]): Promise<void>;

  /** Loads what searches need. After `waitsForModels`, none does without a model that is still loading. */
  prepare(repoId?: Id, options?: { readsAhead?: boolean; waitsForModels?: boolean }): Promise<void>;
  files(repoId: Id): Promise<Api.FileEntry[]>;
  readFile(repoId: Id, path: string): Promise<Api.IndexedFile>;
  outline(repoId: Id, path?: string): Promise<Api.Outline>;
  symbol(repoId: Id, name: string, options?: Api.SymbolOptions): Promise<Api.SymbolUses>;
  overview(repoId: Id, options?: Api.Abortable): Promise<Api.Overview>;
  findInText(query: string, text: string): Promise<Span[]>;
  findSymbols(typed: string, options?: { repoIds?: Id[] }): Promise<(Api.Place & { repoId: Id })[]>;
  definitionAt(repoId: Id, path: string, line: number, column: number): Promise<Api.Related[]>;
  neighbourhood(
    repoId: Id,
    path: string,
    line?: number,
    options?: Api.NeighbourhoodOptions,
  ): Promise<Api.Neighbourhood>;
  callPath(repoId: Id, from: string, to: string, options?: Api.Abortable): Promise<Api.CallPath>;
  folderMap(repoId: Id, folder?: string, options?: Api.Abortable): Promise<FolderMap & Api.Noticed>;
  exportGraph(repoId: Id, options?: Api.Abortable): Promise<Api.GraphExport>;

  history(repoId: Id, options?: Api.LogOptions): Promise<Api.Log>;
  blame(repoId: Id, path: string, options?: Api.Revisable): Promise<Api.BlameRange[]>;
  textAt(repoId: Id, path: string, at: string, options?: Api.Abortable): Promise<string>;
  follow(repoId: Id, path: string, options: Api.FollowOptions): Promise<Api.Followed>;
  refs(repoId: Id, options?: Api.Abortable): Promise<Api.Ref[]>;
  refsAt(address: Api.AddRemoteOptions): Promise<Api.Ref[]>;
  /** False where a question about history would start with a download. */
  holdsHistory(repoId: Id): Promise<boolean>;
  deepenHistory(repoId: Id, options?: Api.Revisable): Promise<void>;
  cancelHistory(repoId: Id): Promise<void>;

  exportIndex(repoId: Id): Promise<Blob>;
  importIndex(file: Blob, options?: Api.ReplaceOptions & { into?: Id }): Promise<Api.Repo>;
  preferences(): Promise<Api.Preferences>;
  setPreferences(changes: Partial<Api.Preferences>): Promise<Api.Preferences>;
}

export interface Service extends Calls {
  /** Returns how to stop listening. */
  listen(listener: (event: Api.EngineEvent) => void): () => void;
  /** Ends this client's calls, which reject with `cancelled`, as do all later ones. */
  close(): Promise<void>;
}

const NAMES = [
  'addRemote',
  'addLocal',
  'addRef',
  'addSample',
  'refMeantBy',
  'repos',
  'settled',
  'configure',
  'remove',
  'storedBytes',
  'folderLocation',
  'check',
  'update',
  'rebuild',
  'verify',
  'cancel',
  'builds',
  'missing',
  'start',
  'watch',
  'checkSoon',
  'setToken',
  'secrets',
  'forgetSecret',
  'modelCost',
  'testModel',
  'bringModel',
  'prepare',
  'files',
  'readFile',
  'outline',
  'symbol',
  'overview',
  'findInText',
  'findSymbols',
  'definitionAt',
  'neighbourhood',
  'callPath',
  'folderMap',
  'exportGraph',
  'search',
  'compare',
  'changes',
  'diff',
  'history',
  'blame',
  'textAt',
  'follow',
  'refs',
  'refsAt',
  'holdsHistory',
  'deepenHistory',
  'cancelHistory',
  'exportIndex',
  'importIndex',
  'preferences',
  'setPreferences',
] as const;

export type Call = (name: string, args: unknown[]) => Promise<unknown>;

export const isCallName = (name: string): name is keyof Calls => (NAMES as readonly string[]).includes(name);

/** Every call, through one function. */
export function callsThrough(call: Call): Calls {
  const entries = NAMES.map((name) => [name, (...args: unknown[]) => call(name, args)]);
  // So a call that NAMES lacks does not compile.
  return Object.fromEntries(entries) as Pick<Calls, (typeof NAMES)[number]>;
}

export const signalIn = (args: readonly unknown[]): AbortSignal | undefined =>
  args.map((arg) => (arg as Api.Abortable | null)?.signal).find((signal) => signal instanceof AbortSignal);
