/** `window.tidemark`: the service, with what only a page can do. The UI is built on the same calls. */
import type { EngineEvent, Repo } from '../engine/api';
import type { LocalInput } from '../engine/ports';
import type { LocalOptions } from '../engine/repos/add';
import { type Calls, callsThrough } from '../service/api';
import { service } from './host';
import { saveKnownRepos } from './known-repos';
import { offlineReady } from './offline';

const calls = callsThrough((name, args) => service().call(name, args));

/** `files` as a folder input gives them. */
export function uploadOf(files: Iterable<File>): LocalInput {
  return { kind: 'upload', files: [...files].map((file) => [file.webkitRelativePath, file]) };
}

const replacing = (repoId: string | undefined): LocalOptions => (repoId ? { into: repoId, replace: true } : {});

export const tidemark = {
  ...calls,
  /** A handle, or on the daemon a path. */
  addFolder: (location: FileSystemDirectoryHandle | string): Promise<Repo> =>
    calls.addLocal({ kind: 'folder', location }),
  /** With `repoId`, the files become that repo's new content. */
  addUpload: (files: Iterable<File>, repoId?: string): Promise<Repo> =>
    calls.addLocal(uploadOf(files), replacing(repoId)),
  addArchive: (file: File, repoId?: string): Promise<Repo> =>
    calls.addLocal({ kind: 'archive', file }, replacing(repoId)),
  async settled(repoId: string, options?: Parameters<Calls['settled']>[1]): Promise<Repo> {
    const repo = await calls.settled(repoId, options);
    await calls.prepare(repoId, { waitsForModels: options?.fully });
    return repo;
  },
  async remove(repoId: string): Promise<void> {
    // First, so that no tab takes the last repo's going for a loss.
    saveKnownRepos((await calls.repos()).filter(({ id }) => id !== repoId).map(({ name }) => name));
    await calls.remove(repoId);
    saveKnownRepos((await calls.repos()).map(({ name }) => name));
  },
  listen: (listener: (event: EngineEvent) => void): (() => void) => service().listen(listener),
  close: (): Promise<void> => service().close(),
  offlineReady,
};

declare global {
  interface Window {
    tidemark: typeof tidemark;
  }
}
