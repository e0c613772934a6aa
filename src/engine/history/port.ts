/** A source's history, as the engine uses it. One is opened for each call, and downloads what that call needs. */
import type { Blob, FileChange, FileVersion, LogEntry, Texts } from '../../core/history/commit';
import type { LineHistory } from '../../core/history/line-history';
import type { RepoPath } from '../../core/paths';
import type { HistoryCut, Progress } from '../api';

export interface HistoryJob {
  signal: AbortSignal;
  report(progress: Progress): void;
  /** Runs a download and its writes while no other tab does. */
  exclusively<T>(work: () => Promise<T>): Promise<T>;
  /** The user has agreed to a large download. */
  allowsLargeDownload: boolean;
}

export interface Walk<T> {
  /** The newest first. */
  items: T[];
  /** Set if the walk had to stop before it reached the first commit or its limit. */
  cut?: HistoryCut;
}

export interface Resolved {
  /** The name in full, or the commit's id. */
  ref: string;
  commit: string;
  /** Why the host could not be reached, if the ref's last known commit is used instead. */
  staleBecause?: string;
}

/**
 * How a file is followed. 'log' goes on to an earlier file of its name, which was deleted, and needs no parents. 'lines' also
 * keeps a merge's earlier parents where a later one has the same file, since some lines may be the same there too.
 */
export interface Following {
  purpose: 'log' | 'blame' | 'lines';
  limit: number;
}

export interface History extends Texts {
  /** The most commits to search by message and by change, and files to compare. */
  readonly limits: { messages: number; changes: number; files: number };
  /** Each commit's changes cost a request, so a path filter must name its path exactly. */
  readonly isRateLimited: boolean;
  /** Where the indexed folder lies in the repository. */
  readonly prefix: RepoPath;
  /** Lists the full names of the refs. */
  refNames(): Promise<string[]>;
  /** Resolves a branch, a tag, a full ref, 'HEAD', or a full or abbreviated commit id. */
  resolve(name: string): Promise<Resolved>;
  /** The commit that a pull request is to be merged into, where the host says. */
  targetOf(pullRef: string): Promise<string | undefined>;
  commit(id: string): Promise<LogEntry>;
  log(tip: string, limit: number): Promise<Walk<LogEntry>>;
  /** Lists a file's versions, following renames. */
  versions(tip: string, path: RepoPath, following: Following): Promise<Walk<FileVersion>>;
  /** `count` is the number of commits that only the head has, and `commits` are the newest of them. */
  divergence(
    base: string,
    head: string,
  ): Promise<{ mergeBase: string | undefined; commits: LogEntry[]; count: number }>;
  /** Lists changes without detecting renames. An undefined `before` means an empty tree. */
  changes(before: string | undefined, after: string): Promise<FileChange[]>;
  blobAt(commit: string, path: RepoPath): Promise<Blob | undefined>;
  /** The blob must have been fetched. Gives undefined for images and other media, which are never downloaded. */
  bytes(blob: Blob): Promise<Uint8Array | undefined>;
  /** Extends the downloaded history to a new commit. It does nothing if none has been downloaded. */
  catchUp(tip: string): Promise<void>;
}

/** A history that is wrapped in the repo's gate. Calls get only this kind. */
export interface GatedHistory extends History {
  /** Keeps the changes to files that the rules would index. Paths are relative to the indexed folder. */
  indexable(changes: readonly FileChange[]): Promise<FileChange[]>;
  /** It may follow a file back to a withheld name, since it shows only the newest text. Rejects if that is withheld. */
  lineHistory(versions: readonly FileVersion[]): Promise<LineHistory>;
}
