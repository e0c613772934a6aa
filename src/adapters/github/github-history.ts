/** Reads history through GitHub's API. A response about a commit never changes, so each is cached for good. */
import pMap from 'p-map';
import { shared } from '../../core/async';
import { joinBytes } from '../../core/collections';
import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import { contentId } from '../../core/hash';
import { type Blob, type FileChange, type FileVersion, type LogEntry, submoduleBytes } from '../../core/history/commit';
import { type VersionText, versionText } from '../../core/history/version-text';
import { blobIdOf } from '../../core/object-id';
import { compareText, type RepoPath } from '../../core/paths';
import { isMedia } from '../../core/snapshot/unread';
import { isCommitId } from '../../core/source/remote-address';
import { counted, shortCommit } from '../../core/wording';
import type { HistoryCut } from '../../engine/api';
import type { Following, History, HistoryJob, Walk } from '../../engine/history/port';
import { type CloneFiles, readJson, writeJson } from '../git/clone-files';
import { findRef } from '../git/find-ref';
import { kindOfMode } from '../git/objects';
import { splitMessage } from '../git/pack-format';
import type { ApiCommit, ApiComparison, ApiTree, GitHubApi } from './api';
import { gitHubRefNames, gitHubRefs } from './github-refs';

const PER_PAGE = 100;
const MOST_PAGES = 10;
/** This limits the versions of one file, since reading each takes up to two requests. */
const MOST_VERSIONS = 100;
const AT_ONCE = { concurrency: 4 };

function entryOf({ sha, parents, commit: { message, author, committer } }: ApiCommit): LogEntry {
  const seconds = (date = ''): number => Date.parse(date) / 1000 || 0;
  return {
    id: sha,
    parents: parents.map((parent) => parent.sha),
    ...splitMessage(message),
    author: author?.name ?? '',
    email: author?.email ?? '',
    time: seconds(committer?.date),
    authorTime: seconds(author?.date),
  };
}

const apiLimitCut = (commit: LogEntry, what: string): HistoryCut => ({
  commit,
  reason: `without a git proxy, at most ${what} are read through GitHub’s API`,
  canDeepen: false,
});

export class GitHubHistory implements History {
  readonly limits = { messages: 500, changes: 10, files: 140 };
  readonly isRateLimited = true;
  readonly prefix = '';
  readonly #api: GitHubApi;
  readonly #files: CloneFiles;
  readonly #job: HistoryJob;
  readonly #loads = new Map<string, Promise<Uint8Array>>();

  constructor(api: GitHubApi, files: CloneFiles, job: HistoryJob) {
    this.#api = api;
    this.#files = files;
    this.#job = job;
  }

  refNames(): Promise<string[]> {
    return gitHubRefNames(this.#api, this.#job.signal);
  }

  async resolve(name: string): ReturnType<History['resolve']> {
    if (isCommitId(name)) return { ref: name, commit: name };
    const file = `api-v1-${contentId(`ref ${name}`)}`;
    try {
      const { ref } = name.startsWith('refs/')
        ? { ref: name }
        : await findRef(gitHubRefs(this.#api), { refAndFolder: [] }, name);
      const commit = await this.#api.commitAt(ref, this.#job.signal);
      if (!commit) throw new TidemarkError('ref-not-found', `GitHub has no ${ref} in this repository.`);
      const resolved = { ref, commit };
      await this.#job.exclusively(() => writeJson(this.#files, file, resolved).then(() => this.#files.commit()));
      return resolved;
    } catch (error) {
      const cached = hasCode(error, 'ref-not-found', 'cancelled')
        ? undefined
        : await readJson<{ ref: string; commit: string }>(this.#files, file);
      if (!cached) throw error;
      return { ...cached, staleBecause: toFailure(error).message };
    }
  }

  async targetOf(pullRef: string): Promise<string | undefined> {
    return (await this.#api.get<{ base: { sha: string } }>(`/pulls/${pullRef.split('/')[2]}`, this.#job.signal))?.base
      .sha;
  }

  async commit(id: string): Promise<LogEntry> {
    return entryOf(await this.#get<ApiCommit>(`/commits/${id}`));
  }

  async log(tip: string, limit: number): Promise<Walk<LogEntry>> {
    const most = Math.min(limit, MOST_PAGES * PER_PAGE);
    const items = await this.#list(`sha=${tip}`, most);
    const last = items[most - 1];
    return {
      items,
      cut: most < limit && last?.parents.length > 0 ? apiLimitCut(last, counted(most, 'commit')) : undefined,
    };
  }

  /** The API lists the commits that changed a path, but gives neither the previous versions nor renames. */
  async versions(tip: string, path: RepoPath, { limit, purpose }: Following): Promise<Walk<FileVersion>> {
    const most = Math.min(limit, purpose !== 'log' ? MOST_VERSIONS : MOST_PAGES * PER_PAGE);
    const items: FileVersion[] = [];
    const oldPaths = new Map<FileVersion, RepoPath>();
    for (let [from, name]: (string | undefined)[] = [tip, path]; from && name && items.length <= most; ) {
      const commits = await this.#list(`sha=${from}&path=${encodeURIComponent(name)}`, most + 1 - items.length);
      for (const commit of commits) items.push({ commit, path: name, blob: undefined, parents: [] });
      const oldest = items[items.length - 1];
      if (commits.length === 0 || items.length > most || oldest.commit.parents.length === 0) break;
      const { files = [] } = await this.#get<ApiCommit>(`/commits/${oldest.commit.id}`);
      [from, name] = [
        oldest.commit.parents[0],
        files.find(({ filename, status }) => filename === oldest.path && status === 'renamed')?.previous_filename,
      ];
      if (name) oldPaths.set(oldest, name);
    }
    const isCut = items.splice(most).length > 0 && most < limit;
    const lacking = purpose !== 'log' ? await this.#link(items, oldPaths) : [];
    const last = lacking[0] ?? (isCut ? items[items.length - 1] : undefined);
    return { items, cut: last && apiLimitCut(last.commit, `${most} versions of a file`) };
  }

  async divergence(base: string, head: string): ReturnType<History['divergence']> {
    // Without paging, the list ends with the newest commit.
    const compared = await this.#get<ApiComparison>(`/compare/${base}...${head}`);
    return {
      mergeBase: compared.merge_base_commit.sha,
      commits: compared.commits.map(entryOf).toReversed(),
      count: compared.ahead_by,
    };
  }

  async changes(before: string | undefined, after: string): Promise<FileChange[]> {
    const filesAt = async (commit: string | undefined): Promise<Map<RepoPath, { mode: string; blob: Blob }>> => {
      if (!commit) return new Map();
      const { tree, truncated } = await this.#get<ApiTree>(`/git/trees/${commit}?recursive=1`);
      if (truncated)
        throw new TidemarkError(
          'proxy-needed',
          'This repository is too large to compare through GitHub’s API. Set a git proxy.',
        );
      const files = tree.filter(({ mode }) => kindOfMode(mode) !== 'folder');
      return new Map(
        files.map(({ path, mode, sha }) => [
          path,
          {
            mode,
            blob: {
              id: sha,
              commit,
              path,
              isSubmodule: kindOfMode(mode) === 'submodule',
              isSymlink: kindOfMode(mode) === 'symlink',
            },
          },
        ]),
      );
    };
    const [old, now] = await Promise.all([before, after].map(filesAt));
    return [...new Set([...old.keys(), ...now.keys()])].sort(compareText).flatMap((path) => {
      const [was, is] = [old.get(path), now.get(path)];
      if (was?.blob.id === is?.blob.id && was?.mode === is?.mode) return [];
      return { path, before: was?.blob, after: is?.blob };
    });
  }

  async fetch(blobs: readonly Blob[]): Promise<void> {
    await this.#withProgress(blobs, (blob) => this.bytes(blob));
  }

  async blobAt(commit: string, path: RepoPath): Promise<Blob | undefined> {
    const bytes = await this.#file(commit, path);
    return bytes && { id: await blobIdOf(bytes), commit, path };
  }

  async bytes(blob: Blob): Promise<Uint8Array | undefined> {
    if (blob.isSubmodule) return submoduleBytes(blob);
    // The contents API may resolve a symlink to its target, so a symlink is requested by blob id.
    if (blob.isSymlink)
      return this.#cached(`blob ${blob.id}`, () => this.#api.file(blob.commit, blob.path, blob.id, this.#job.signal));
    return isMedia(blob.path) ? undefined : this.#file(blob.commit, blob.path);
  }

  async read(blob: Blob): Promise<VersionText | undefined> {
    return this.bytes(blob).then((bytes) => bytes && versionText(bytes, blob.path));
  }

  /** The rate limit is too low for prefetching. */
  async catchUp(): Promise<void> {}

  /** Links each version to its parents by blob id. Returns the versions that have a parent missing from the list. */
  async #link(versions: readonly FileVersion[], oldPaths: ReadonlyMap<FileVersion, RepoPath>): Promise<FileVersion[]> {
    const earlier = await this.#withProgress(versions, async (version) => {
      const { commit, path } = version;
      version.blob = await this.blobAt(commit.id, path);
      return Promise.all(
        commit.parents.map(async (parent) => (await this.blobAt(parent, oldPaths.get(version) ?? path))?.id),
      );
    });
    return versions.filter((version, i) => {
      const parents = earlier[i].flatMap((id) =>
        id ? [versions.slice(i + 1).find(({ blob }) => blob?.id === id)] : [],
      );
      version.parents = parents.filter((parent) => parent !== undefined);
      if (version.parents.length < parents.length) version.commit = { ...version.commit, isBoundary: true };
      return version.commit.isBoundary;
    });
  }

  #withProgress<T, R>(items: readonly T[], load: (item: T) => Promise<R>): Promise<R[]> {
    let done = 0;
    const report = (): void => this.#job.report({ phase: 'listing', done: ++done, total: items.length });
    return pMap(items, (item) => load(item).finally(report), AT_ONCE);
  }

  async #list(query: string, most: number): Promise<LogEntry[]> {
    const commits: ApiCommit[] = [];
    for (let page = 1; commits.length < most && commits.length === (page - 1) * PER_PAGE; page++)
      commits.push(...(await this.#get<ApiCommit[]>(`/commits?${query}&per_page=${PER_PAGE}&page=${page}`)));
    return commits.slice(0, most).map(entryOf);
  }

  async #get<T>(path: string): Promise<T> {
    const cached = await this.#cached(path, async () => {
      const answer = await this.#api.get(path, this.#job.signal);
      if (answer) return new TextEncoder().encode(JSON.stringify(answer));
      const commits = (path.match(/[0-9a-f]{40}/g) ?? []).map(shortCommit).join(' and ');
      throw new TidemarkError(
        'history-unavailable',
        `GitHub has no history for ${commits}. It may have gone in a force-push.`,
      );
    });
    return JSON.parse(new TextDecoder().decode(cached));
  }

  /** The cached value starts with one byte that says whether the commit has the file. */
  async #file(commit: string, path: RepoPath): Promise<Uint8Array | undefined> {
    const cached = await this.#cached(`${commit}:${path}`, async () => {
      const bytes = await this.#api.fileAt(commit, path, this.#job.signal);
      return joinBytes([Uint8Array.of(bytes ? 1 : 0), bytes ?? new Uint8Array()]);
    });
    return cached[0] ? cached.subarray(1) : undefined;
  }

  #cached(key: string, download: () => Promise<Uint8Array>): Promise<Uint8Array> {
    const name = `api-v1-${contentId(key)}`;
    return shared(this.#loads, name, async () => {
      const cached = await this.#files.read(name);
      if (cached) return cached;
      const bytes = await download();
      await this.#job.exclusively(() => this.#files.write(name, bytes).then(() => this.#files.commit()));
      return bytes;
    });
  }
}
