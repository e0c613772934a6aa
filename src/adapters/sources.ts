import type { Sources, Store } from '../engine/ports';
import type { LoadAsset } from './assets/manifest';
import type { Folders } from './folder/folder';
import { LocalSources } from './folder/local-sources';
import { Clone, type CloneStore } from './git/clone';
import { GitConnection } from './git/connection';
import { findRef } from './git/remote-refs';
import { RemoteSource } from './git/remote-source';
import type { Network } from './git/routes';
import { sampleSource } from './sample/sample-source';

export interface Platform {
  network: Network;
  clones: CloneStore;
  folders: Folders;
  store: Store;
  loadAsset: LoadAsset;
}

export function createSources({ network, clones, folders, store, loadAsset }: Platform): Sources {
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
      if (source.kind === 'sample') return sampleSource(loadAsset, repo.index !== null);
      if (source.kind !== 'remote') return local.open(repo);
      return new RemoteSource(source, new GitConnection(source.url, network, token), clones.open(sourceId));
    },
    async storedBytes({ source, sourceId }) {
      if (source.kind === 'archive') return ((await store.get('locations', sourceId)) as Blob | undefined)?.size ?? 0;
      return source.kind === 'remote' ? (await Clone.open(clones.open(sourceId))).bytes : 0;
    },
    forget: ({ source, sourceId }) => (source.kind === 'remote' ? clones.delete(sourceId) : local.forget(sourceId)),
  };
}
