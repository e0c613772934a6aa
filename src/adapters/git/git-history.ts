/** Answers history queries from git's objects, whether they are in a local checkout or fetched from a remote. */
import { pacer } from '../../core/async';
import { remembered } from '../../core/collections';
import { ignoringCodes, TidemarkError } from '../../core/errors';
import { measureDistance } from '../../core/freshness/distance';
import { type Blob, type FileChange, type FileVersion, type LogEntry, submoduleBytes } from '../../core/history/commit';
import { DateQueue, mergeBaseOf } from '../../core/history/commit-order';
import { withRenames } from '../../core/history/renames';
import { type VersionText, versionText } from '../../core/history/version-text';
import type { RepoPath } from '../../core/paths';
import { isMedia } from '../../core/snapshot/unread';
import { counted, historyBoundaryNotice } from '../../core/wording';
import type { HistoryCut } from '../../engine/api';
import type { Following, History, Resolved, Walk } from '../../engine/history/port';
import type { ObjectReader } from './object-reader';
import type { GitTreeEntry } from './objects';

const MOST_COMMITS = 100_000;
/** Walks yield rarely, because no search runs on this thread and each yield costs 4 ms in a browser. */
const YIELD_EVERY_MS = 80;
const MAX_CATCH_UP_COMMITS = 500;

export interface ObjectSource {
  readonly reader: ObjectReader;
  readonly prefix: RepoPath;
  /** The commits whose parents are not available. */
  readonly shallow: ReadonlySet<string>;
  readonly shallowCause: Omit<HistoryCut, 'commit'>;
  /** Yields once when the tips are available, and again each time more of their ancestry has been fetched. */
  deepening(tips: readonly string[]): AsyncIterable<void> | Iterable<void>;
  fetchBlobs(ids: readonly string[]): Promise<void>;
  /** Only a source that caches downloads has this. It resolves to undefined while the cache is empty. */
  kept?(): Promise<{ tips: string[]; has(id: string): Promise<boolean> } | undefined>;
  refNames(): Promise<string[]>;
  resolve(name: string): Promise<Resolved>;
}

/** A commit visited while tracing a file, with the path that the file had in that commit. */
interface Step {
  commit: LogEntry;
  path: RepoPath;
  entry: GitTreeEntry | undefined;
  version?: FileVersion;
  next: Step[];
}

export class GitHistory implements History {
  readonly limits = { messages: 50_000, changes: 500, files: 3000 };
  readonly isRateLimited = false;
  readonly prefix: RepoPath;
  readonly #source: ObjectSource;
  readonly #reader: ObjectReader;
  readonly #yieldIfDue: () => Promise<void> | undefined;

  constructor(source: ObjectSource, signal: AbortSignal) {
    this.#source = source;
    this.#reader = source.reader;
    this.prefix = source.prefix;
    this.#yieldIfDue = pacer(signal, YIELD_EVERY_MS);
  }

  refNames(): Promise<string[]> {
    return this.#source.refNames();
  }

  resolve(name: string): Promise<Resolved> {
    return this.#source.resolve(name);
  }

  /** Hosts keep a test merge of each open pull request, and its first parent is the target branch. */
  async targetOf(pullRef: string): Promise<string | undefined> {
    const merge = await this.resolve(pullRef.replace(/\w+$/, 'merge')).catch(ignoringCodes('ref-not-found'));
    return merge && (await this.commit(merge.commit)).parents[0];
  }

  async commit(id: string): Promise<LogEntry> {
    await this.#ensureFetched(id);
    return this.#commit(id);
  }

  log(tip: string, limit: number): Promise<Walk<LogEntry>> {
    return this.#walkDeepening([tip], async () => {
      const items: LogEntry[] = [];
      for await (const commit of this.#newestFirst([tip])) {
        if (items.length === limit) break;
        if (items.push(commit) === MOST_COMMITS) return { items, cut: tooLong(commit) };
      }
      return { items, cut: this.#cutAmong(items) };
    });
  }

  versions(tip: string, path: RepoPath, following: Following): Promise<Walk<FileVersion>> {
    return this.#walkDeepening([tip], () => this.#traceFile(tip, path, following));
  }

  async divergence(base: string, head: string): ReturnType<History['divergence']> {
    const graph = new Map<string, LogEntry>();
    const { items, cut } = await this.#walkDeepening([base, head], async () => {
      graph.clear();
      for await (const commit of this.#newestFirst([head, base])) {
        const { size } = graph.set(commit.id, commit);
        if (size === MOST_COMMITS || ((size & (size - 1)) === 0 && measureDistance(graph, base, head))) break;
      }
      const own = measureDistance(graph, base, head)?.missing;
      const all = [...graph.values()];
      if (!own) return { items: [], cut: this.#cutAmong(all) ?? tooLong(all[all.length - 1]) };
      const ids = new Set(own.map(({ id }) => id));
      return { items: all.filter(({ id }) => ids.has(id)) };
    });
    if (cut)
      throw new TidemarkError('history-unavailable', `The merge base cannot be found. ${historyBoundaryNotice(cut)}`, {
        ...(cut.canDeepen && { limit: 'history' }),
      });
    return { mergeBase: mergeBaseOf(graph, head, items), commits: items, count: items.length };
  }

  async changes(before: string | undefined, after: string): Promise<FileChange[]> {
    for (const id of before ? [after, before] : [after]) await this.#ensureFetched(id);
    await this.#yieldIfDue();
    return this.#reader.changes(before, after);
  }

  fetch(blobs: readonly Blob[]): Promise<void> {
    return this.#source.fetchBlobs(
      blobs.filter(({ path, isSubmodule }) => !isSubmodule && !isMedia(path)).map(({ id }) => id),
    );
  }

  async blobAt(commit: string, path: RepoPath): Promise<Blob | undefined> {
    await this.#ensureFetched(commit);
    return blobOf(await this.#reader.entryAt(commit, path), commit, path);
  }

  async bytes(blob: Blob): Promise<Uint8Array | undefined> {
    await this.#yieldIfDue();
    if (blob.isSubmodule) return submoduleBytes(blob);
    return isMedia(blob.path) ? undefined : this.#reader.bytes(blob.id);
  }

  async read(blob: Blob): Promise<VersionText | undefined> {
    return this.bytes(blob).then((bytes) => bytes && versionText(bytes, blob.path));
  }

  /** Fetches the new versions of each file whose old versions are cached, so that its blame still works offline. */
  async catchUp(tip: string): Promise<void> {
    const kept = await this.#source.kept?.();
    if (!kept || (await kept.has(tip))) return;
    const { commits } = await this.divergence(kept.tips[kept.tips.length - 1], tip);
    const wanted = new Map<string, Blob>();
    for (const { id, parents } of commits.slice(0, MAX_CATCH_UP_COMMITS).toReversed())
      for (const { before, after } of await this.changes(parents[0], id))
        if (before && after && (wanted.has(before.id) || (await kept.has(before.id)))) wanted.set(after.id, after);
    await this.fetch([...wanted.values()]);
  }

  async #ensureFetched(id: string): Promise<void> {
    for await (const _ of this.#source.deepening([id])) break;
  }

  async #walkDeepening<T>(tips: readonly string[], walk: () => Promise<Walk<T>>): Promise<Walk<T>> {
    let walked: Walk<T> = { items: [] };
    for await (const _ of this.#source.deepening(tips)) {
      walked = await walk();
      if (!walked.cut?.commit.isBoundary) return walked;
    }
    // `shallowCause` is final only now that deepening has stopped.
    return { ...walked, cut: walked.cut && { ...walked.cut, ...this.#source.shallowCause } };
  }

  async #commit(id: string): Promise<LogEntry> {
    await this.#yieldIfDue();
    const commit = await this.#reader.commit(id);
    return this.#source.shallow.has(id) && commit.parents.length > 0 ? { ...commit, isBoundary: true } : commit;
  }

  #cutAmong(commits: readonly LogEntry[]): HistoryCut | undefined {
    const commit = commits.find(({ isBoundary }) => isBoundary);
    return commit && { commit, ...this.#source.shallowCause };
  }

  async *#newestFirst(tips: readonly string[]): AsyncGenerator<LogEntry> {
    const [queue, seen] = [new DateQueue<{ commit: LogEntry }>(), new Set<string>()];
    const add = async (ids: readonly string[]): Promise<void> => {
      for (const id of ids) if (seen.size < seen.add(id).size) queue.push({ commit: await this.#commit(id) });
    };
    await add(tips);
    for (const { commit } of queue.drain()) {
      yield commit;
      if (!commit.isBoundary) await add(commit.parents);
    }
  }

  /** Uses git's history simplification: if a parent has the same version of the file, only that parent is visited. */
  async #traceFile(tip: string, path: RepoPath, { limit, purpose }: Following): Promise<Walk<FileVersion>> {
    const [queue, steps] = [new DateQueue<Step>(), new Map<string, Step>()];
    const stepTo = async (id: string, path: RepoPath, entry: GitTreeEntry | undefined): Promise<Step> => {
      const commit = await this.#commit(id);
      return remembered(steps, `${id} ${path}`, () => {
        const step = { commit, path, entry, next: [] };
        queue.push(step);
        return step;
      });
    };
    const changing: Step[] = [];
    let cut: HistoryCut | undefined;
    await stepTo(tip, path, await this.#reader.entryAt(tip, path));
    for (const step of queue.drain()) {
      const { commit, path, entry } = step;
      if (changing.length === limit) break;
      if (steps.size >= MOST_COMMITS) cut ??= tooLong(commit);
      const isLast = commit.isBoundary || steps.size >= MOST_COMMITS;
      cut ??= this.#cutAmong([commit]);
      const parents: { id: string; entry: GitTreeEntry | undefined }[] = [];
      for (const id of isLast ? [] : commit.parents) parents.push({ id, entry: await this.#reader.entryAt(id, path) });
      const same = parents.find((parent) => parent.entry?.id === entry?.id && parent.entry?.mode === entry?.mode);
      if (same && (purpose !== 'lines' || same === parents[0])) {
        step.next.push(await stepTo(same.id, path, entry));
        continue;
      }
      if (!entry && parents.length === 0) continue;
      const blob = blobOf(entry, commit.id, path);
      const isBoundary = isLast && commit.parents.length > 0;
      step.version = { commit: isBoundary ? { ...commit, isBoundary } : commit, path, blob, parents: [] };
      changing.push(step);
      for (const parent of same ? parents.slice(0, parents.indexOf(same) + 1) : parents) {
        const oldPath = blob && !parent.entry ? await this.#renamedFrom(parent.id, commit.id, path) : undefined;
        const earlier = oldPath ? await this.#reader.entryAt(parent.id, oldPath) : parent.entry;
        if (earlier || purpose === 'log') step.next.push(await stepTo(parent.id, oldPath ?? path, earlier));
      }
    }
    return { items: changing.map(withParents), cut };
  }

  async #renamedFrom(parent: string, commit: string, path: RepoPath): Promise<RepoPath | undefined> {
    const changes = (await this.#reader.changes(parent, commit)).filter((one) => one.path === path || !one.after);
    return (await withRenames(changes, this)).find((one) => one.path === path)?.oldPath;
  }
}

function blobOf(entry: GitTreeEntry | undefined, commit: string, path: RepoPath): Blob | undefined {
  return entry?.kind === 'file' || entry?.kind === 'symlink'
    ? { id: entry.id, commit, path, isSymlink: entry.kind === 'symlink' }
    : undefined;
}

function withParents({ version, next }: Step): FileVersion {
  const nearest = next.flatMap((first) => {
    let step: Step | undefined = first;
    while (step && !step.version) step = step.next[0];
    return step?.version ?? [];
  });
  return Object.assign(version as FileVersion, { parents: [...new Set(nearest)] });
}

function tooLong(commit: LogEntry): HistoryCut {
  return { commit, reason: `a question reads at most ${counted(MOST_COMMITS, 'commit')}`, canDeepen: false };
}
