import { untilItWorks } from '../core/async';
import { isPartial } from '../engine/freshness/evidence';
import type { Source, Sources, Store } from '../engine/ports';
import type { LoadAsset } from './assets/manifest';
import type { Folders } from './folder/folder';
import { LocalSources } from './folder/local-sources';
import { Clone, type CloneStore } from './git/clone';
import { GitConnection } from './git/connection';
import { findRef } from './git/find-ref';
import { gitRefs } from './git/remote-refs';
import { RemoteSource } from './git/remote-source';
import { type Network, routesTo } from './git/routes';
import { GitHubApi, type GitHubHosts } from './github/api';
import { gitHubRefs } from './github/github-refs';
import { GitHubSource } from './github/github-source';
import { sampleSource } from './sample/sample-source';

export interface Platform {
  network: Network;
  clones: CloneStore;
  folders: Folders;
  store: Store;
  loadAsset: LoadAsset;
  /** Given where pages cannot speak git to github.com themselves. */
  gitHub?: GitHubHosts;
}

export function createSources({ network, clones, folders, store, loadAsset, gitHub }: Platform): Sources {
  const local = new LocalSources(store, folders);
  const apiFor = async (url: string, token: string | undefined): Promise<GitHubApi | undefined> => {
    if (!gitHub || new URL(url).host !== 'github.com') return undefined;
    const routes = routesTo(url, network, Boolean(token));
    return (await routes.next().then(
      ({ done }) => done,
      () => true,
    ))
      ? new GitHubApi(gitHub, url, token)
      : undefined;
  };
  return {
    async findRemoteRef(address, chosen, login, sourceId) {
      const { url } = address;
      const api = await apiFor(url, login.token);
      const lookup = api
        ? gitHubRefs(api)
        : gitRefs(new GitConnection(url, network, login), () => Clone.open(clones.open(sourceId)));
      const { ref, folder, defaultBranch } = await findRef(lookup, address, chosen);
      return { spec: { kind: 'remote', url, ref, defaultBranch, ...(login.user && { user: login.user }) }, folder };
    },
    adopt: local.adopt,
    open(repo, token) {
      const { source, sourceId } = repo;
      if (source.kind === 'sample') return sampleSource(loadAsset, repo.index !== null);
      if (source.kind !== 'remote') return local.open(repo);
      const choose = untilItWorks(async (): Promise<Source> => {
        const api = await apiFor(source.url, token);
        return (
          local.seedFor(repo) ??
          (api
            ? new GitHubSource(api, source, isPartial(repo))
            : new RemoteSource(
                source,
                new GitConnection(source.url, network, { token, user: source.user }),
                clones.open(sourceId),
              ))
        );
      });
      return {
        head: async (signal) => (await choose()).head(signal),
        hasFetched: async (commit) => (await choose()).hasFetched?.(commit) ?? false,
        withTree: async (head, job, use) => (await choose()).withTree(head, job, use),
        distance: async (indexed, head, signal) => (await choose()).distance(indexed, head, signal),
      };
    },
    async storedBytes({ source, sourceId }) {
      if (source.kind === 'archive') return ((await store.get('locations', sourceId)) as Blob | undefined)?.size ?? 0;
      return source.kind === 'remote' ? (await Clone.open(clones.open(sourceId))).bytes : 0;
    },
    forget: ({ source, sourceId }) => (source.kind === 'remote' ? clones.delete(sourceId) : local.forget(sourceId)),
  };
}
