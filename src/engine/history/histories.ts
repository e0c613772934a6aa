/** The questions about a repo's history. Each downloads what it needs, with progress, and can be cancelled from any tab. */
import { LRUCache } from 'lru-cache';
import { shared } from '../../core/async';
import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import { type RepoPath, tidyPath } from '../../core/paths';
import { conditionsIn } from '../../core/query/expression';
import { parseQuery, type Query, soughtPatterns } from '../../core/query/query';
import { diffTrees } from '../../core/snapshot/merkle';
import { parseRemoteAddress, refOf } from '../../core/source/remote-address';
import type {
  Abortable,
  AddRemoteOptions,
  BlameRange,
  CompareOptions,
  Comparison,
  FileDiff,
  Log,
  LogOptions,
  Note,
  Progress,
  Ref,
  Revisable,
  SearchOptions,
  SearchResult,
} from '../api';
import { throttled } from '../build/progress';
import { type Context, LOCK } from '../context';
import type { Overlay } from '../graph/baselines';
import { HISTORY_ARGUMENTS, parsed, REMOTE_OPTIONS, SEARCH_OPTIONS } from '../repos/settings';
import { emptyStats } from '../search/context';
import { NO_SUCH_REPO, reposToSearch } from '../search/scope';
import type { RepoRecord } from '../storage/records';
import { type FoundCommits, MessageCache, searchMessages } from './commit-search';
import { changedPaths, compare, diffFile, type Sides, storeOverlay } from './compare';
import { searchDiffs } from './diff-search';
import { blame, log, textAt } from './log';
import { type Asked, indexedCommit, resolveRevision } from './revisions';

/** By the value of a `changed:` filter, then by repo id. */
export type ChangedPaths = Record<string, Record<string, RepoPath[]>>;

const LOCK_PATIENCE_MS = 300;

export class Histories {
  readonly #context: Context;
  readonly #messages = new MessageCache();
  /** The sources for which the user has agreed to large downloads, until the tab closes. */
  readonly #mayBeLarge = new Set<string>();
  /** So that typing beside a `changed:` filter does not ask the host for its refs at each key. */
  readonly #changed = new LRUCache<string, Promise<RepoPath[]>>({ max: 8, ttl: 5000 });

  constructor(context: Context) {
    this.#context = context;
  }

  async log(repoId: string, options: LogOptions = {}): Promise<Log> {
    const { path, lines, limit = Number.POSITIVE_INFINITY, at, signal } = checked(options);
    return this.#ask(repoId, { signal }, (asked) =>
      log(this.#context, asked, { path: tidyPath(path ?? ''), lines, limit, at }),
    );
  }

  async blame(repoId: string, path: string, options: Revisable = {}): Promise<BlameRange[]> {
    const { at, signal } = checked(options);
    return this.#ask(repoId, { signal }, (asked) => blame(this.#context, asked, String(path), at));
  }

  async textAt(repoId: string, path: string, options: Revisable & { at: string }): Promise<string> {
    const { at = '', signal } = checked(options);
    return this.#ask(repoId, { signal }, (asked) => textAt(asked, String(path), at));
  }

  async refs(repoId: string, options: Abortable = {}): Promise<Ref[]> {
    return sortedRefs(await this.#ask(repoId, checked(options), ({ history }) => history.refNames()));
  }

  /** Of an address that need not have been added. */
  async refsAt(options: AddRemoteOptions): Promise<Ref[]> {
    const { url, token } = parsed(REMOTE_OPTIONS, options);
    const address = parseRemoteAddress(url);
    return sortedRefs(
      await this.#context.sources.remoteRefs(address, { user: address.user, token: token || address.token }),
    );
  }

  /** The ref's name in full, or the commit's id. */
  fullName(repoId: string, typed: string): Promise<string> {
    return this.#ask(repoId, {}, async ({ history }) => {
      const { ref, commit } = await resolveRevision(history, String(typed));
      return ref === 'HEAD' ? commit : ref;
    });
  }

  async compare(repoId: string, options: CompareOptions): Promise<Comparison> {
    return this.#ask(repoId, checked(options), (asked) => compare(this.#context, asked, sidesIn(options)));
  }

  async diff(repoId: string, path: string, options: CompareOptions & { oldPath?: string }): Promise<FileDiff> {
    const { oldPath, signal } = checked(options);
    return this.#ask(repoId, { signal }, (asked) =>
      diffFile(this.#context, asked, sidesIn(options), String(path), oldPath),
    );
  }

  /** Before asking the graph about a comparison. */
  async storeOverlay(repoId: string, options: CompareOptions): Promise<Overlay> {
    return this.#ask(repoId, checked(options), (asked) => storeOverlay(this.#context, asked, sidesIn(options)));
  }

  /** Downloads what was too large to download unasked. */
  async deepen(repoId: string, options: Revisable = {}): Promise<void> {
    const { at, signal } = checked(options);
    this.#mayBeLarge.add((await this.#context.repos.get(repoId)).sourceId);
    await this.#ask(repoId, { signal }, async ({ history, repo }) => {
      const tip = at === undefined ? indexedCommit(repo) : (await resolveRevision(history, at)).commit;
      await history.log(tip, Number.POSITIVE_INFINITY);
    });
  }

  /** After an update. If it fails, the next question downloads the rest. */
  async catchUp({ id, index, source }: RepoRecord): Promise<void> {
    const { commit } = index ?? {};
    if (commit && source.kind === 'remote')
      await this.#ask(id, {}, ({ history }) => history.catchUp(commit)).catch(() => {});
  }

  async cancel(repoId: string): Promise<void> {
    this.#context.bus.send({ type: 'cancel-history', repoId });
  }

  /** For a query with `type:commit` or `type:diff`. */
  async search(typed: string, options: SearchOptions = {}): Promise<SearchResult> {
    const { repoId, ...params } = parsed(SEARCH_OPTIONS, options);
    const query = parseQuery(typed);
    const find = async (asked: Asked, repos: RepoRecord[]): Promise<FoundCommits> =>
      (query.type === 'diff' ? searchDiffs : searchMessages)(this.#context, asked, await this.#messages.of(asked), {
        ...params,
        query,
        repos,
      });
    const { answers, notes: skipped } = await this.#askEach(query, repoId, find);
    const found = [...answers.values()];
    const hits = found.flatMap(({ hits }) => hits);
    if (found.length > 1) hits.sort((a, b) => b.score - a.score || b.time - a.time);
    const all = [
      ...query.notices.map((message): Note => ({ kind: 'query', message })),
      ...skipped,
      ...found.flatMap(({ notes }) => notes),
    ];
    const notes = [...new Map(all.map((note) => [note.message, note])).values()];
    return {
      hits: [],
      commits: hits.slice(0, params.limit),
      notes,
      notices: notes.map(({ message }) => message),
      leftOut: { count: 0, files: [], notUtf8: 0, damagedRepos: [], unsearched: 0 },
      terms: [...new Set(found.flatMap(({ terms }) => terms))],
      patterns: soughtPatterns(query),
      hasMore: hits.length > params.limit,
      hasWeak: found.some(({ hasWeak }) => hasWeak),
      facets: { repos: [], languages: [], folders: [] },
      stats: emptyStats(),
    };
  }

  /** For a query with `changed:`. */
  async changedPaths(typed: string, { repoId }: SearchOptions = {}): Promise<{ paths: ChangedPaths; notes: Note[] }> {
    const query = parseQuery(typed);
    const found: { paths: ChangedPaths; notes: Note[] } = { paths: {}, notes: [] };
    const all = await this.#context.repos.all();
    for (const condition of conditionsIn(query.expression)) {
      if (condition.name !== 'changed') continue;
      const { value } = condition;
      const other = all.find(({ id }) => id === value);
      if (value === 'previous' || other) {
        const since = async (repo: RepoRecord) => [
          repo.id,
          await this.#changedSince(repo, other ? other.index : repo.previous),
        ];
        found.paths[value] = Object.fromEntries(await Promise.all(reposToSearch(all, query, repoId).map(since)));
        continue;
      }
      const [base, dots, head] = value.split(/(\.\.\.?)/);
      const sides = { against: `ref:${base}`, head: head || undefined, direct: dots === '..' };
      const { answers, notes } = await this.#askEach(query, repoId, (asked) =>
        shared(this.#changed, `${asked.repo.id} ${asked.repo.index?.builtAt} ${value}`, () =>
          changedPaths(this.#context, asked, sides),
        ),
      );
      found.paths[value] = Object.fromEntries(answers);
      found.notes.push(...notes);
    }
    return found;
  }

  async #changedSince({ index }: RepoRecord, earlier: { snapshot: string } | null | undefined): Promise<RepoPath[]> {
    if (!index || !earlier) return [];
    const [before, after] = await Promise.all(
      [earlier, index].map(({ snapshot }) => this.#context.snapshots.get(snapshot)),
    );
    return Object.values(diffTrees(before.tree, after.tree)).flat();
  }

  /** By repo id. A repo that cannot answer is left out with a note, unless none can. */
  async #askEach<T>(
    query: Query,
    repoId: string | undefined,
    use: (asked: Asked, repos: RepoRecord[]) => Promise<T>,
  ): Promise<{ answers: Map<string, T>; notes: Note[] }> {
    if (repoId !== undefined) await this.#context.repos.get(repoId);
    const all = await this.#context.repos.all();
    const repos = reposToSearch(all, query, repoId);
    const answers = new Map<string, T>();
    const notes: Note[] = repos.length === 0 && all.length > 0 ? [{ kind: 'query', message: NO_SUCH_REPO }] : [];
    for (const repo of repos) {
      try {
        if (repo.awaitsConsent && repoId === undefined)
          throw new TidemarkError(
            'no-permission',
            'It was imported, and its host is not contacted until you check it.',
          );
        answers.set(repo.id, await this.#about(repo, {}, (asked) => use(asked, repos)));
      } catch (error) {
        if (repos.length === 1 || hasCode(error, 'cancelled')) throw error;
        const { message, limit } = toFailure(error);
        notes.push({
          kind: 'history',
          message: `${repo.name} was not searched. ${message}`,
          ...(limit === 'history' && { canDeepen: repo.id }),
        });
      }
    }
    return { answers, notes };
  }

  async #ask<T>(repoId: string, options: Abortable, use: (asked: Asked) => Promise<T>): Promise<T> {
    return this.#about(await this.#context.repos.get(repoId), options, use);
  }

  async #about<T>(repo: RepoRecord, options: Abortable, use: (asked: Asked) => Promise<T>): Promise<T> {
    const { bus, locks, repos, sources, secrets } = this.#context;
    const cancelled = new AbortController();
    const signal = AbortSignal.any([cancelled.signal, ...(options.signal ? [options.signal] : [])]);
    const stopListening = bus.listen(
      (event) => event.type === 'cancel-history' && event.repoId === repo.id && cancelled.abort(),
    );
    let hasReported = false;
    const report = throttled((progress: Progress) => {
      hasReported = true;
      bus.send({ type: 'history-progress', repoId: repo.id, progress });
    });
    // A write after the repo's removal would bring its clone back.
    const exclusively = <R>(work: () => Promise<R>): Promise<R> => {
      // Another tab's download may hold the lock, and this one must be able to cancel that too.
      const waiting = setTimeout(() => report({ phase: 'connecting', done: 0 }), LOCK_PATIENCE_MS);
      const locked = (): Promise<R> => {
        clearTimeout(waiting);
        return repos.get(repo.id).then(work);
      };
      return locks.hold(LOCK.history(repo.sourceId), 'exclusive', locked, signal).finally(() => clearTimeout(waiting));
    };
    const attempt = async (): Promise<T> => {
      signal.throwIfAborted();
      const job = { signal, report, exclusively, mayBeLarge: this.#mayBeLarge.has(repo.sourceId) };
      return use({ history: await sources.history(repo, await secrets.get(repo.sourceId), job), repo, signal });
    };
    try {
      // What was lost is downloaded again, and an index that has been replaced is read anew.
      return await attempt().catch(async (error: unknown) => {
        if (!hasCode(error, 'storage-damaged')) throw error;
        Object.assign(repo, await repos.get(repo.id));
        return attempt();
      });
    } finally {
      stopListening();
      if (hasReported) bus.send({ type: 'history-progress', repoId: repo.id, progress: null });
    }
  }
}

const checked = (options: object | null) => parsed(HISTORY_ARGUMENTS, options ?? {});

function sidesIn(options: CompareOptions): Sides {
  const { against = '', head, direct } = checked(options);
  if (!/^(ref:|(parent|target)$)/.test(against))
    throw new TidemarkError('bad-argument', 'With a head, the baseline must be ref:NAME, parent or target.');
  return { against, head, direct };
}

/** Branches by name, then tags with the highest version first. */
function sortedRefs(fullNames: readonly string[]): Ref[] {
  const { compare } = new Intl.Collator('en', { numeric: true });
  // A release comes after its candidates.
  const version = ({ name }: Ref): string => `${name}-zzz`;
  return fullNames
    .flatMap((name) => refOf(name) ?? [])
    .sort(
      (a, b) =>
        compare(a.kind, b.kind) || (a.kind === 'tag' ? compare(version(b), version(a)) : compare(a.name, b.name)),
    );
}
