/** Reads a GitHub repository with as few API requests as possible. It is used when there is no relay or proxy. */
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { shared } from '../../core/async';
import { TidemarkError } from '../../core/errors';
import type { Distance } from '../../core/freshness/distance';
import { tooLarge } from '../../core/inclusion/content';
import { blobIdOf } from '../../core/object-id';
import { joinPath } from '../../core/paths';
import type { TreeFile } from '../../core/snapshot/merkle';
import { shortRef } from '../../core/source/remote-address';
import { counted } from '../../core/wording';
import type { Head, Job, Source, SourceTree } from '../../engine/ports';
import type { RemoteSpec } from '../../engine/storage/records';
import { listedTree } from '../folder/folder';
import { kindOfMode } from '../git/objects';
import { refGone } from '../git/remote-refs';
import type { ApiComparison, ApiTree, GitHubApi } from './api';

const MOST_FILES = 300;
const MOST_TREE_REQUESTS = 25;
const COMMITS_PER_PAGE = 100;
/** Four checks an hour leave most of the anonymous rate limit for other repos and for updates. */
const ANONYMOUS_CHECK_INTERVAL_MS = 15 * 60_000;

/** Caches tree listings, so that an update reuses the one that the preceding check fetched. */
const trees = new LRUCache<string, Promise<ApiTree['tree']>>({ max: 4 });

function needsArchive(why: string): TidemarkError {
  return new TidemarkError('needs-archive', `${why} Download its zip and drop it here, or set a git proxy.`);
}

export class GitHubSource implements Source {
  readonly #api: GitHubApi;
  readonly #spec: RemoteSpec;
  readonly #isPartial: boolean;

  /** `isPartial` means that the index came from a zip that lacks files, so asking for another zip would not help. */
  constructor(api: GitHubApi, spec: RemoteSpec, isPartial: boolean) {
    this.#isPartial = isPartial;
    this.#api = api;
    this.#spec = spec;
  }

  async head(signal: AbortSignal): Promise<Head> {
    const { ref, defaultBranch } = this.#spec;
    const commit = await this.#api.commitAt(ref, signal);
    if (!commit) throw (await this.#api.get('', signal)) ? refGone(ref, 'GitHub') : this.#api.notFound();
    return {
      commit,
      ref: shortRef(ref),
      defaultBranch,
      restUntil: this.#api.hasToken ? undefined : Date.now() + ANONYMOUS_CHECK_INTERVAL_MS,
    };
  }

  async withTree<T>(head: Head, { signal }: Job, use: (tree: SourceTree) => Promise<T>): Promise<T> {
    const commit = head.commit as string;
    const entries = await shared(trees, commit, () => this.#entries(commit, '', { left: MOST_TREE_REQUESTS }, signal));
    const downloads = new Map<string, Promise<Uint8Array>>();
    const queue = pLimit({ concurrency: 4, rejectOnClear: true });
    const read = (file: TreeFile): Promise<Uint8Array> =>
      shared(downloads, file.blob, () => queue(() => this.#verified(commit, file, signal)));
    const listed = entries.map(
      ({ path, mode, sha, size }) => [path, { kind: kindOfMode(mode), blob: tooLarge(size ?? 0) ?? sha }] as const,
    );
    return use({
      ...listedTree(new Map(listed.filter(([, { kind }]) => kind !== 'folder')), read),
      expect: (files) => {
        if (files.length > MOST_FILES && !this.#isPartial)
          throw needsArchive(
            `This needs ${counted(files.length, 'file')}, and without a proxy a web page can download only about ${MOST_FILES} from GitHub.`,
          );
        // A failure is reported by the read that needs the file.
        for (const file of files.slice(0, MOST_FILES)) read(file).catch(() => {});
        return files.slice(MOST_FILES);
      },
    }).finally(() => queue.clearQueue());
  }

  async distance(indexed: string | null, head: string, signal: AbortSignal): Promise<Distance> {
    const page = (number: number): Promise<ApiComparison | undefined> =>
      this.#api.get(`/compare/${indexed}...${head}?per_page=${COMMITS_PER_PAGE}&page=${number}`, signal);
    const first = await page(1);
    if (!first)
      throw new TidemarkError(
        'history-unavailable',
        'GitHub cannot compare the indexed commit with the present one. Update to catch up.',
      );
    // Commits come oldest first, and the newest are the ones to show. The last page may hold just one.
    const last = Math.ceil(first.ahead_by / COMMITS_PER_PAGE);
    const newest = await Promise.all([last - 1, last].filter((n) => n > 0).map((n) => (n === 1 ? first : page(n))));
    const missing = newest
      .flatMap((found) => found?.commits ?? [])
      .toReversed()
      .map(({ sha, commit: { message, author, committer } }) => ({
        id: sha,
        parents: [],
        subject: message.split('\n', 1)[0],
        author: author?.name ?? '',
        time: Date.parse(committer?.date ?? '') / 1000 || 0,
      }));
    return { ahead: first.behind_by, behind: first.ahead_by, missing };
  }

  async #verified(commit: string, { path, blob }: TreeFile, signal: AbortSignal): Promise<Uint8Array> {
    const bytes = await this.#api.file(commit, path, blob, signal);
    if ((await blobIdOf(bytes)) === blob) return bytes;
    throw new TidemarkError('host-error', `What GitHub sent for ${path} does not match its blob id. Try again later.`);
  }

  /** GitHub truncates a large recursive listing, so such a tree is requested one level at a time. */
  async #entries(
    tree: string,
    folder: string,
    budget: { left: number },
    signal: AbortSignal,
  ): Promise<ApiTree['tree']> {
    const list = async (query: string): Promise<ApiTree['tree'] | undefined> => {
      if (budget.left-- <= 0) throw needsArchive('This repository is too large to list through GitHub’s API.');
      const listing = await this.#api.get<ApiTree>(`/git/trees/${tree}${query}`, signal);
      if (!listing) throw this.#api.notFound();
      return listing.truncated
        ? undefined
        : listing.tree.map((entry) => ({ ...entry, path: joinPath(folder, entry.path) }));
    };
    const whole = await list('?recursive=1');
    if (whole) return whole;
    const entries = await list('');
    if (!entries) throw needsArchive('This repository is too large to list through GitHub’s API.');
    for (const { sha, path } of entries.filter(({ mode }) => kindOfMode(mode) === 'folder'))
      entries.push(...(await this.#entries(sha, path, budget, signal)));
    return entries;
  }
}
