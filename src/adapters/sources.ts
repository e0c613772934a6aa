import type { Sources } from '../engine/ports';
import type { CloneStore } from './git/clone';
import { GitConnection } from './git/connection';
import { findRef } from './git/remote-refs';
import { RemoteSource } from './git/remote-source';
import type { Network } from './git/routes';

export function createSources(network: Network, clones: CloneStore): Sources {
  return {
    async findRemoteRef({ url, refAndFolder }, chosen) {
      const { ref, folder, defaultBranch } = await findRef(new GitConnection(url, network), chosen, refAndFolder);
      return { spec: { kind: 'remote', url, ref, defaultBranch }, folder };
    },
    open: ({ source, sourceId }) =>
      new RemoteSource(source, new GitConnection(source.url, network), clones.open(sourceId)),
    forget: (sourceId) => clones.delete(sourceId),
  };
}
