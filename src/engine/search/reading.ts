/** What the searcher's calls work with, and how they read repos whose pointers may move meanwhile. */
import { hasCode } from '../../core/errors';
import { ExternalSearch } from '../external/external-search';
import { ParsedFiles } from '../graph/graph-reader';
import { Graphs } from '../graph/graphs';
import type { Client, SearchPorts } from '../ports';
import { Lacks, withDraft } from '../stages/lacks';
import type { RepoRecord } from '../storage/records';
import { unknownRepo } from '../storage/repo-table';
import { Secrets } from '../storage/secrets';
import { IndexCache } from './index-cache';
import { SearchedRepos } from './searched-repos';
import { VectorSearch } from './vector-search';

const MOST_TRIES = 3;

/** The first argument of every function that answers one of the searcher's calls. */
export interface SearcherContext {
  client: Client;
  ports: SearchPorts;
  views: SearchedRepos;
  secrets: Secrets;
  cache: IndexCache;
  graphs: Graphs;
  parsedFiles: ParsedFiles;
  vectorSearch: VectorSearch;
  external: ExternalSearch | undefined;
}

export function createSearcherContext(ports: SearchPorts): SearcherContext {
  const [views, secrets] = [new SearchedRepos(ports), new Secrets(ports)];
  const cache = new IndexCache(ports.store, {
    isBounded: ports.external !== undefined,
    corporaKept: ports.corporaKept,
  });
  return {
    client: {},
    ports,
    views,
    secrets,
    cache,
    graphs: new Graphs(cache),
    parsedFiles: new ParsedFiles(ports.parser),
    vectorSearch: new VectorSearch(ports, secrets, cache.blocks.reader()),
    external: ports.external && new ExternalSearch(ports, ports.external, () => views.forget()),
  };
}

/** The client's views of the repos. */
export interface ReposRead {
  /** The chosen repos, less those that have lost records. */
  repos: RepoRecord[];
  damaged: RepoRecord[];
  all: RepoRecord[];
  /** What the call finds lacking in the drafts of running builds. It is then not answered yet. */
  lacks: Lacks;
}

/** A record can be collected between reading a pointer and following it. `read` then runs again, on the newer pointers. */
export async function readRepos<T>(
  context: SearcherContext,
  choose: (all: RepoRecord[]) => RepoRecord[],
  read: (repos: ReposRead) => Promise<T>,
): Promise<T> {
  const { client, views, cache, vectorSearch, graphs } = context;
  for (let tries = 1; ; tries++) {
    try {
      const all = await views.viewsFor(client);
      if (views.readers === 0) vectorSearch.keepOnly(cache.keepOnly(all), cache.isOpen);
      const repos = choose(all);
      views.readers++;
      const attempt = async (found: Pick<ReposRead, 'repos' | 'damaged'>): Promise<T> => {
        const lacks = new Lacks(client);
        // An error, such as that nothing defines a name, can also come from what is lacking.
        return read({ ...found, all, lacks }).finally(() => lacks.require());
      };
      return await attempt({ repos, damaged: [] })
        .catch(async (error: unknown) => attempt(await separateDamaged(cache, repos, error)))
        .finally(() => views.readers--);
    } catch (error) {
      views.forget();
      if (hasCode(error, 'storage-damaged')) graphs.clear();
      if (tries === MOST_TRIES || !hasCode(error, 'storage-damaged', 'unknown-repo')) throw error;
    }
  }
}

/** Throws the error again, unless it is from damage to some of several repos. */
async function separateDamaged(
  cache: IndexCache,
  chosen: RepoRecord[],
  error: unknown,
): Promise<Pick<ReposRead, 'repos' | 'damaged'>> {
  if (chosen.length < 2 || !hasCode(error, 'storage-damaged')) throw error;
  const damaged = await cache.damagedAmong(chosen);
  if (damaged.length === 0 || damaged.length === chosen.length) throw error;
  return { repos: chosen.filter((repo) => !damaged.includes(repo)), damaged };
}

export function repoAmong(all: readonly RepoRecord[], repoId: string): RepoRecord {
  const repo = all.find(({ id }) => id === repoId);
  if (!repo) throw unknownRepo(repoId);
  return repo;
}

export function readRepo<T>(
  context: SearcherContext,
  repoId: string,
  read: (repo: RepoRecord, all: RepoRecord[]) => Promise<T>,
): Promise<T> {
  return readRepos(
    context,
    (all) => [repoAmong(all, repoId)],
    ({ repos, all }) => read(repos[0], all),
  );
}

/** Reads the draft of a running build in place of the index. `read` must note what it lacks there. */
export function readNewest<T>(
  context: SearcherContext,
  repoId: string,
  read: (repo: RepoRecord, lacks: Lacks) => Promise<T>,
): Promise<T> {
  return readRepos(
    context,
    (all) => [withDraft(repoAmong(all, repoId))],
    ({ repos, lacks }) => read(repos[0], lacks),
  );
}
