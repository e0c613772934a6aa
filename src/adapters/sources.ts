import type { Sources, Store } from '../engine/ports';
import type { Folders } from './folder/folder';
import { LocalSources } from './folder/local-sources';
import type { CloneStore } from './git/clone';
import { GitConnection } from './git/connection';
import { findRef } from './git/remote-refs';
import { RemoteSource } from './git/remote-source';
import type { Network } from './git/routes';

export interface Platform {
  network: Network;
  clones: CloneStore;
  folders: Folders;
  store: Store;
}

export function createSources({ network, clones, folders, store }: Platform): Sources {
  const local = new LocalSources(store, folders);
  return {
    async findRemoteRef({ url, refAndFolder }, chosen, token) {
      const { ref, folder, defaultBranch } = await findRef(
        new GitConnection(url, network, token),
        chosen,
        refAndFolder,
      );
      return { spec: { kind: 'remote', url, ref, defaultBranch }, folder };
    },
    adopt: local.adopt,
    open(repo, token) {
      const { source, sourceId } = repo;
      if (source.kind !== 'remote') return local.open(repo);
      return new RemoteSource(source, new GitConnection(source.url, network, token), clones.open(sourceId));
    },
    forget: ({ source, sourceId }) => (source.kind === 'remote' ? clones.delete(sourceId) : local.forget(sourceId)),
  };
}
