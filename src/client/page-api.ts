/** `window.tidemark`. The UI is built on the same calls. docs/page-api.md describes each. */

import type { FolderMap } from '../core/graph/folder-map';
import { isRemote, type ModelChoice } from '../core/models/choice';
import type {
  Abortable,
  AddRemoteOptions,
  BlameRange,
  Build,
  CallPath,
  FileEntry,
  Freshness,
  GraphExport,
  IndexedFile,
  Log,
  LogOptions,
  Missing,
  ModelCost,
  Neighbourhood,
  NeighbourhoodOptions,
  Noticed,
  Place,
  Preferences,
  Ref,
  Related,
  ReplaceOptions,
  Repo,
  RepoSettings,
  Revisable,
  Secret,
  SymbolUses,
  Verification,
} from '../engine/api';
import type { LocalInput } from '../engine/ports';
import { questionsOver } from '../service/questions';
import { noteRepos } from './known-repos';
import { offlineReady } from './offline';
import { askEngine, askHistory, askSearcher } from './workers';

export function addLocal(input: LocalInput, options: ReplaceOptions & { into?: string } = {}): Promise<Repo> {
  return askEngine((engine) => engine.addLocal(input, options));
}

/** `files` as a folder input gives them. */
export function uploadOf(files: Iterable<File>): LocalInput {
  return { kind: 'upload', files: [...files].map((file) => [file.webkitRelativePath, file]) };
}

export const tidemark = {
  addRemote: (options: AddRemoteOptions): Promise<Repo> => askEngine((engine) => engine.addRemote(options)),
  addFolder: (handle: FileSystemDirectoryHandle): Promise<Repo> => addLocal({ kind: 'folder', location: handle }),
  /** With `repoId`, the files become that repo's new content. */
  addUpload: (files: Iterable<File>, repoId?: string): Promise<Repo> =>
    addLocal(uploadOf(files), { into: repoId, replace: true }),
  addArchive: (file: File, repoId?: string): Promise<Repo> =>
    addLocal({ kind: 'archive', file }, { into: repoId, replace: true }),
  addSample: (): Promise<Repo> => askEngine((engine) => engine.addSample()),
  storedBytes: (repoId: string): Promise<number> => askEngine((engine) => engine.storedBytes(repoId)),
  repos: (): Promise<Repo[]> => askEngine((engine) => engine.repos()),
  async settled(repoId: string, { fully = false }: { fully?: boolean } = {}): Promise<Repo> {
    const repo = await askEngine((engine) => engine.settled(repoId, { fully }));
    if (fully) await askSearcher((searcher) => searcher.waitForModels());
    await askSearcher((searcher) => searcher.prepare(repoId));
    return repo;
  },
  async configure(repoId: string, settings: Partial<RepoSettings>): Promise<Repo> {
    const repo = await askEngine((engine) => engine.configure(repoId, settings));
    const { model } = settings;
    if (model && isRemote(model) && model.key !== undefined)
      await askSearcher((searcher) => searcher.holdKey(model, model.key?.trim() ?? ''));
    return repo;
  },
  modelCost: (repoId: string, model: ModelChoice): Promise<ModelCost> =>
    askEngine((engine) => engine.modelCost(repoId, model)),
  testModel: (model: ModelChoice): Promise<void> => askEngine((engine) => engine.testModel(model)),
  async remove(repoId: string): Promise<void> {
    // First, so that no tab takes the last repo's going for a loss.
    noteRepos((await tidemark.repos()).filter(({ id }) => id !== repoId).map(({ name }) => name));
    await askEngine((engine) => engine.remove(repoId));
    noteRepos((await tidemark.repos()).map(({ name }) => name));
  },

  check: (repoId: string): Promise<Freshness> => askEngine((engine) => engine.check(repoId)),
  update: (repoId: string): Promise<Build> => askEngine((engine) => engine.update(repoId)),
  rebuild: (repoId: string): Promise<Build> => askEngine((engine) => engine.rebuild(repoId)),
  verify: (repoId: string): Promise<Verification> => askEngine((engine) => engine.verify(repoId)),
  builds: (repoId: string): Promise<Build[]> => askEngine((engine) => engine.builds(repoId)),
  missing: (repoId: string): Promise<Missing> => askEngine((engine) => engine.missing(repoId)),
  setToken: (repoId: string, token: string, options?: { remember?: boolean }): Promise<Freshness> =>
    askEngine((engine) => engine.setToken(repoId, token, options)),
  secrets: (): Promise<Secret[]> => askEngine((engine) => engine.secrets()),
  forgetSecret: (id: string): Promise<void> => askEngine((engine) => engine.forgetSecret(id)),
  cancel: (repoId: string): Promise<void> => askEngine((engine) => engine.cancel(repoId)),

  files: (repoId: string): Promise<FileEntry[]> => askEngine((engine) => engine.files(repoId)),
  readFile: (repoId: string, path: string): Promise<IndexedFile> =>
    askSearcher((searcher) => searcher.readFile(repoId, path)),

  symbol: (repoId: string, name: string, options?: Abortable): Promise<SymbolUses> =>
    askSearcher((searcher) => searcher.symbol(repoId, name, options)),
  findSymbols: (typed: string): Promise<(Place & { repoId: string })[]> =>
    askSearcher((searcher) => searcher.findSymbols(typed)),
  definitionAt: (repoId: string, path: string, line: number, column: number): Promise<Related[]> =>
    askSearcher((searcher) => searcher.definitionAt(repoId, path, line, column)),
  neighbourhood: (
    repoId: string,
    path: string,
    line?: number,
    options?: NeighbourhoodOptions,
  ): Promise<Neighbourhood> => askSearcher((searcher) => searcher.neighbourhood(repoId, path, line, options)),
  callPath: (repoId: string, from: string, to: string, options?: Abortable): Promise<CallPath> =>
    askSearcher((searcher) => searcher.callPath(repoId, from, to, options)),
  folderMap: (repoId: string, folder?: string, options?: Abortable): Promise<FolderMap & Noticed> =>
    askSearcher((searcher) => searcher.folderMap(repoId, folder, options)),
  exportGraph: (repoId: string, options?: Abortable): Promise<GraphExport> =>
    askSearcher((searcher) => searcher.exportGraph(repoId, options)),
  ...questionsOver({ engine: askEngine, history: askHistory, searcher: askSearcher }),

  log: async (repoId: string, options?: LogOptions): Promise<Log['commits']> =>
    (await tidemark.history(repoId, options)).commits,
  history: (repoId: string, options?: LogOptions): Promise<Log> =>
    askHistory((history) => history.log(repoId, options)),
  blame: (repoId: string, path: string, options?: Revisable): Promise<BlameRange[]> =>
    askHistory((history) => history.blame(repoId, path, options)),
  textAt: (repoId: string, path: string, at: string, options?: Abortable): Promise<string> =>
    askHistory((history) => history.textAt(repoId, path, { ...options, at })),
  refs: (repoId: string, options?: Abortable): Promise<Ref[]> => askHistory((history) => history.refs(repoId, options)),
  refsAt: (address: AddRemoteOptions): Promise<Ref[]> => askHistory((history) => history.refsAt(address)),
  addRef: (repoId: string, ref: string): Promise<Repo> => askEngine((engine) => engine.addRef(repoId, ref)),
  deepenHistory: (repoId: string, options?: Revisable): Promise<void> =>
    askHistory((history) => history.deepen(repoId, options)),
  cancelHistory: (repoId: string): Promise<void> => askHistory((history) => history.cancel(repoId)),

  exportIndex: (repoId: string): Promise<Blob> => askEngine((engine) => engine.exportIndex(repoId)),
  importIndex: (file: Blob, options?: ReplaceOptions & { into?: string }): Promise<Repo> =>
    askEngine((engine) => engine.importIndex(file, options)),
  offlineReady,

  preferences: (): Promise<Preferences> => askEngine((engine) => engine.preferences()),
  setPreferences: (changes: Partial<Preferences>): Promise<Preferences> =>
    askEngine((engine) => engine.setPreferences(changes)),
};

declare global {
  interface Window {
    tidemark: typeof tidemark;
  }
}
