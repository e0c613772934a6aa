/** What the searcher's calls work with, and how they read repos whose pointers may move meanwhile. */
import { hasCode } from '../../core/errors';
import { ParsedFiles } from '../graph/graph-reader';
import { Graphs } from '../graph/graphs';
import type { Client, SearchPorts } from '../ports';
import { Lacks, withDraft } from '../stages/lacks';
import type { RepoRecord } from '../storage/records';
import { unknownRepo } from '../storage/repo-table';
import { Secrets } from '../storage/secrets';
import { DocCache } from './doc-cache';
import { IndexViews } from './index-views';
import { SearchedRepos } from './searched-repos';
import { VectorSearch } from './vector-search';

const MOST_TRIES = 3;

/** The first argument of every function that answers one of the searcher's calls. */
export interface SearcherContext {
  client: Client;
  ports: SearchPorts;
  searchedRepos: SearchedRepos;
  views: IndexViews;
  secrets: Secrets;
  cache: DocCache;
  graphs: Graphs;
  parsedFiles: ParsedFiles;
  vectorSearch: VectorSearch;
}

export function createSearcherContext(ports: SearchPorts): SearcherContext {
  const [secrets, cache] = [new Secrets(ports), new DocCache(ports.store)];
  const reader = cache.blocks.reader();
  const vectorSearch = new VectorSearch(ports, secrets, reader);
  const views = new IndexViews(ports, reader, (id, size) => {
    cache.blocks.drop(id, size);
    vectorSearch.chunks.drop(id);
  });
  return {
    client: {},
    ports,
    searchedRepos: new SearchedRepos(ports, (repos) => views.prune(repos)),
    views,
    secrets,
    cache,
    graphs: new Graphs(views, reader),
    parsedFiles: new ParsedFiles(ports.parser),
    vectorSearch,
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
  const { client, searchedRepos, views, graphs } = context;
  for (let tries = 1; ; tries++) {
    try {
      const all = await searchedRepos.viewsFor(client);
      const repos = choose(all);
      const attempt = async (found: Pick<ReposRead, 'repos' | 'damaged'>): Promise<T> => {
        const lacks = new Lacks(client);
        // An error, such as that nothing defines a name, can also come from what is lacking.
        return read({ ...found, all, lacks }).finally(() => lacks.require());
      };
      return await attempt({ repos, damaged: [] }).catch(async (error: unknown) =>
        attempt(await separateDamaged(views, repos, error)),
      );
    } catch (error) {
      searchedRepos.forget();
      if (hasCode(error, 'storage-damaged')) graphs.clear();
      if (tries === MOST_TRIES || !hasCode(error, 'storage-damaged', 'unknown-repo')) throw error;
    }
  }
}

/** Throws the error again, unless it is from damage to some of several repos. */
async function separateDamaged(
  views: IndexViews,
  chosen: RepoRecord[],
  error: unknown,
): Promise<Pick<ReposRead, 'repos' | 'damaged'>> {
  if (chosen.length < 2 || !hasCode(error, 'storage-damaged')) throw error;
  const damaged = await views.damagedAmong(chosen);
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
