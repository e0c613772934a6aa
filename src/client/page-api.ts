/** `window.tidemark`. The UI is built on the same calls. docs/page-api.md describes each. */

import type {
  AddRemoteOptions,
  Build,
  FileEntry,
  Freshness,
  IndexedFile,
  Missing,
  Preferences,
  Repo,
  RepoSettings,
  SearchOptions,
  SearchResult,
  Verification,
} from '../engine/api';
import type { LocalInput } from '../engine/ports';
import { askEngine, askSearcher } from './workers';

export function addLocal(input: LocalInput, repoId?: string): Promise<Repo> {
  return askEngine((engine) => engine.addLocal(input, repoId));
}

export const tidemark = {
  addRemote: (options: AddRemoteOptions): Promise<Repo> => askEngine((engine) => engine.addRemote(options)),
  addFolder: (handle: FileSystemDirectoryHandle): Promise<Repo> => addLocal({ kind: 'folder', location: handle }),
  /** `files` as a folder input gives them. With `repoId`, they become that repo's new content. */
  addUpload: (files: Iterable<File>, repoId?: string): Promise<Repo> =>
    addLocal({ kind: 'upload', files: [...files].map((file) => [file.webkitRelativePath, file]) }, repoId),
  addArchive: (file: File, repoId?: string): Promise<Repo> => addLocal({ kind: 'archive', file }, repoId),
  repos: (): Promise<Repo[]> => askEngine((engine) => engine.repos()),
  async settled(repoId: string, { fully = false }: { fully?: boolean } = {}): Promise<Repo> {
    const repo = await askEngine((engine) => engine.settled(repoId, { fully }));
    await askSearcher((searcher) => searcher.prepare(repoId, fully));
    return repo;
  },
  configure: (repoId: string, settings: Partial<RepoSettings>): Promise<Repo> =>
    askEngine((engine) => engine.configure(repoId, settings)),
  remove: (repoId: string): Promise<void> => askEngine((engine) => engine.remove(repoId)),

  check: (repoId: string): Promise<Freshness> => askEngine((engine) => engine.check(repoId)),
  update: (repoId: string): Promise<Build> => askEngine((engine) => engine.update(repoId)),
  rebuild: (repoId: string): Promise<Build> => askEngine((engine) => engine.rebuild(repoId)),
  verify: (repoId: string): Promise<Verification> => askEngine((engine) => engine.verify(repoId)),
  builds: (repoId: string): Promise<Build[]> => askEngine((engine) => engine.builds(repoId)),
  missing: (repoId: string): Promise<Missing> => askEngine((engine) => engine.missing(repoId)),
  setToken: (repoId: string, token: string, options?: { remember?: boolean }): Promise<Freshness> =>
    askEngine((engine) => engine.setToken(repoId, token, options)),
  cancel: (repoId: string): Promise<void> => askEngine((engine) => engine.cancel(repoId)),

  files: (repoId: string): Promise<FileEntry[]> => askEngine((engine) => engine.files(repoId)),
  readFile: (repoId: string, path: string): Promise<IndexedFile> =>
    askSearcher((searcher) => searcher.readFile(repoId, path)),
  search: (query: string, options?: SearchOptions): Promise<SearchResult> =>
    askSearcher((searcher) => searcher.search(query, options)),

  preferences: (): Promise<Preferences> => askEngine((engine) => engine.preferences()),
  setPreferences: (changes: Partial<Preferences>): Promise<Preferences> =>
    askEngine((engine) => engine.setPreferences(changes)),
};

declare global {
  interface Window {
    tidemark: typeof tidemark;
  }
}
