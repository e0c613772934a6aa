import { LRUCache } from 'lru-cache';
import { memoiseAsync } from '../core/async';
import { remembered } from '../core/collections';
import { TidemarkError } from '../core/errors';
import { isPartial } from '../engine/freshness/evidence';
import type { Source, Sources, Store } from '../engine/ports';
import type { LoadAsset } from './assets/manifest';
import type { Folders } from './folder/folder';
import { LocalSources } from './folder/local-sources';
import { Clone } from './git/clone';
import type { CloneStore } from './git/clone-files';
import { GitConnection } from './git/connection';
import { findRef } from './git/find-ref';
import { GitHistory } from './git/git-history';
import { HistoryPacks, historyBytes } from './git/history-packs';
import { RemoteObjects } from './git/remote-objects';
import { gitRefs, refNames } from './git/remote-refs';
import { RemoteSource } from './git/remote-source';
import { type Network, routesTo } from './git/routes';
import { GitHubApi, type GitHubHosts } from './github/api';
import { GitHubHistory } from './github/github-history';
import { gitHubRefNames, gitHubRefs } from './github/github-refs';
import { GitHubSource } from './github/github-source';
import type { Readers } from './readers/readers';
import { sampleSource } from './sample/sample-source';

/** An idle history is evicted after this time, because it takes several times its download size in memory. */
const HISTORY_KEPT_MS = 10 * 60_000;

export interface Platform {
  network: Network;
  clones: CloneStore;
  folders: Folders;
  store: Store;
  readers: Readers;
  loadAsset: LoadAsset;
  /** This is set in a browser, where CORS blocks github.com's git endpoints and its API is the fallback. */
  gitHub?: GitHubHosts;
}

export function createSources({ network, clones, folders, store, readers, loadAsset, gitHub }: Platform): Sources {
  const local = new LocalSources({ store, folders, readers });
  const histories = new LRUCache<string, HistoryPacks>({
    max: 3,
    ttl: HISTORY_KEPT_MS,
    ttlAutopurge: true,
    updateAgeOnGet: true,
  });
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
      if (source.kind === 'revision') return local.open(repo).atRevision(source.ref);
      if (source.kind !== 'remote') return local.open(repo);
      const choose = memoiseAsync(async (): Promise<Source> => {
        const api = await apiFor(source.url, token);
        return (
          local.seedFor(repo) ??
          (api
            ? new GitHubSource(api, source, isPartial(repo))
            : new RemoteSource(
                source,
                new GitConnection(source.url, network, { token, user: source.user }),
                clones.open(sourceId),
                readers,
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
    async remoteRefs({ url }, login) {
      const api = await apiFor(url, login.token);
      return api ? gitHubRefNames(api) : refNames(new GitConnection(url, network, login));
    },
    async history(repo, token, job) {
      const { source, sourceId, name } = repo;
      if (source.kind === 'folder' || source.kind === 'revision') return local.open(repo).history(job.signal);
      if (source.kind !== 'remote')
        throw new TidemarkError(
          'history-unavailable',
          `${name} has no git history here. Only a git URL or a folder has one.`,
        );
      const [api, files] = [await apiFor(source.url, token), clones.open(sourceId)];
      if (api) return new GitHubHistory(api, files, job);
      const connection = new GitConnection(source.url, network, { token, user: source.user });
      const packs = remembered(histories, sourceId, () => new HistoryPacks(files));
      const lookup = gitRefs(connection, () => Clone.open(files));
      return new GitHistory(await RemoteObjects.open(packs, connection, lookup, job, readers), job.signal);
    },
    async holdsHistory({ source, sourceId }) {
      if (source.kind === 'remote') return (await historyBytes(clones.open(sourceId))) > 0;
      return source.kind === 'folder' || source.kind === 'revision';
    },
    async storedBytes({ source, sourceId }) {
      if (source.kind === 'archive') return ((await store.get('locations', sourceId)) as Blob | undefined)?.size ?? 0;
      if (source.kind !== 'remote') return 0;
      const files = clones.open(sourceId);
      return (await Clone.open(files)).bytes + (await historyBytes(files));
    },
    forget({ source, sourceId }) {
      histories.delete(sourceId);
      return source.kind === 'remote' ? clones.delete(sourceId) : local.forget(sourceId);
    },
  };
}
