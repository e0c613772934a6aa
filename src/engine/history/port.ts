/** A source's history, as the engine asks for it. One is opened for each question, and downloads what that needs. */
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
  mayBeLarge: boolean;
}

export interface Walk<T> {
  /** The newest first. */
  items: T[];
  /** Where the walk had to stop, before its end and its limit. */
  cut?: HistoryCut;
}

export interface Resolved {
  /** The name in full, or the commit's id. */
  ref: string;
  commit: string;
  /** Why the host could not be asked, for a ref that is taken as it was last seen. */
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
  readonly isRationed: boolean;
  /** Where the indexed folder lies in the repository. */
  readonly prefix: RepoPath;
  /** In full. */
  refNames(): Promise<string[]>;
  /** A branch, a tag, a full ref, 'HEAD', or a commit's id or its start. */
  resolve(name: string): Promise<Resolved>;
  /** The commit that a pull request is to be merged into, where the host says. */
  targetOf(pullRef: string): Promise<string | undefined>;
  commit(id: string): Promise<LogEntry>;
  log(tip: string, limit: number): Promise<Walk<LogEntry>>;
  /** Through renames. */
  versions(tip: string, path: RepoPath, following: Following): Promise<Walk<FileVersion>>;
  /** `commits` are the newest of the `count` that only the head has. */
  divergence(
    base: string,
    head: string,
  ): Promise<{ mergeBase: string | undefined; commits: LogEntry[]; count: number }>;
  /** Without renames. No commit stands for no files. */
  changes(before: string | undefined, after: string): Promise<FileChange[]>;
  blobAt(commit: string, path: RepoPath): Promise<Blob | undefined>;
  /** Once it has been fetched. Undefined for images and other media, which are never downloaded. */
  bytes(blob: Blob): Promise<Uint8Array | undefined>;
  /** Extends what is kept to a new commit. It does nothing if nothing is kept. */
  catchUp(tip: string): Promise<void>;
}

/** A history as a question gets it, wrapped in the repo's gate. */
export interface GatedHistory extends History {
  /** The changes to files that a build would take, whatever they hold. Their paths are the index's. */
  indexable(changes: readonly FileChange[]): Promise<FileChange[]>;
  /** It may follow a file back to a name that is withheld, since it gives no text but the newest. Rejects if that is. */
  lineHistory(versions: readonly FileVersion[]): Promise<LineHistory>;
}
