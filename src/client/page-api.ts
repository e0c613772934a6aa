/** `window.tidemark` is the service plus the calls that only a page can make. The UI uses the same calls. */
import type { EngineEvent, Repo } from '../engine/api';
import type { LocalInput } from '../engine/ports';
import type { LocalOptions } from '../engine/repos/add';
import { type Calls, callsThrough } from '../service/api';
import { LISTENER, parsed, UPLOADED_FILES } from '../service/arguments';
import { isOnTeam, service } from './host';
import { saveKnownRepos } from './known-repos';
import { offlineReady } from './offline';

const calls = callsThrough((name, args) => service().call(name, args));

/** `files` must come from a folder input, which sets their `webkitRelativePath`. */
export function uploadOf(files: Iterable<File>): LocalInput {
  return { kind: 'upload', files: [...files].map((file) => [file.webkitRelativePath, file]) };
}

/** A team's server caps each reply, so the rest is asked for in further ones. */
const searchInParts: Calls['search'] = async (query, options) => {
  const { offset = 0, limit, lineLimit, limitBy } = options ?? {};
  let result = await calls.search(query, options);
  for (;;) {
    const { hits, hasMore, total } = result;
    const left = ((total && lineLimit) ?? limit ?? 0) - hits.length;
    if (!hasMore || left <= 0 || limitBy === 'definition') return result;
    const next = await calls.search(query, { ...options, offset: offset + hits.length, limit: left, lineLimit: left });
    result = { ...next, hasMore: next.hasMore && next.hits.length > 0, hits: hits.concat(next.hits) };
  }
};

const replacing = (repoId: string | undefined): LocalOptions => (repoId ? { into: repoId, replace: true } : {});

export const tidemark = {
  ...calls,
  ...(isOnTeam && { search: searchInParts }),
  /** `location` is a directory handle, or a path if the page is served by the daemon. */
  addFolder: (location: FileSystemDirectoryHandle | string): Promise<Repo> =>
    calls.addLocal({ kind: 'folder', location }),
  /** With `repoId`, the files become that repo's new content. */
  addUpload: async (files: Iterable<File>, repoId?: string): Promise<Repo> =>
    calls.addLocal(uploadOf(parsed(UPLOADED_FILES, files)), replacing(repoId)),
  addArchive: (file: File, repoId?: string): Promise<Repo> =>
    calls.addLocal({ kind: 'archive', file }, replacing(repoId)),
  async settled(repoId: string, options?: Parameters<Calls['settled']>[1]): Promise<Repo> {
    const repo = await calls.settled(repoId, options);
    await calls.prepare(repoId, { waitsForModels: options?.fully });
    return repo;
  },
  async remove(repoId: string): Promise<void> {
    // The names are saved first, so that no tab mistakes the removal of the last repo for lost storage.
    saveKnownRepos((await calls.repos()).filter(({ id }) => id !== repoId).map(({ name }) => name));
    await calls.remove(repoId);
    saveKnownRepos((await calls.repos()).map(({ name }) => name));
  },
  listen: (listener: (event: EngineEvent) => void): (() => void) => service().listen(parsed(LISTENER, listener)),
  close: (): Promise<void> => service().close(),
  offlineReady,
};

declare global {
  interface Window {
    tidemark: typeof tidemark;
  }
}
