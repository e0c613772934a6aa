import type { ChangedFile } from '../../core/history/changed-files';
import type { LogEntry } from '../../core/history/commit';
import type { Abortable, Baseline, Noticed } from './graph';

export type { ChangedFile, FileDiff } from '../../core/history/changed-files';
export type { LogEntry } from '../../core/history/commit';

export interface Ref {
  /** As it is typed: `main`, `v1.0`, `origin/main`. */
  name: string;
  /** `refs/heads/main`. */
  fullName: string;
  kind: 'branch' | 'tag' | 'remote';
}

/** Where the known history stops. */
export interface HistoryCut {
  commit: LogEntry;
  /** Follows "because". */
  reason: string;
  /** `deepenHistory` would get more. */
  canDeepen: boolean;
}

export interface Revisable extends Abortable {
  /** A branch, a tag or a commit, in place of the index. */
  at?: string;
}

export interface LogOptions extends Revisable {
  path?: string;
  lines?: [from: number, to: number];
  limit?: number;
}

export interface Log extends Noticed {
  /** With a `path`, each has the name that the file had then. */
  commits: (LogEntry & { path?: string })[];
  hasMore: boolean;
  cut?: HistoryCut;
}

export interface BlameRange {
  startLine: number;
  endLine: number;
  /** Null for lines that are not committed. */
  commit: LogEntry | null;
  /** Where the first of the lines stood in that commit. */
  origin?: { path: string; line: number };
  /** The same place before that commit, unless it added the file. */
  before?: { commit: string; path: string; line: number };
  /** The lines may be older than `commit`, which is where the known history stops. */
  cut?: HistoryCut;
}

/** A place as of a commit. */
export interface FollowOptions extends Abortable {
  at: string;
  lines?: [from: number, to: number];
}

/** What has become of it, at the head of the repo's ref. */
export interface Followed extends Noticed {
  head: Side & { commit: string };
  /** The commits that only the head has, and those that only `at` has. */
  ahead: number;
  behind: number;
  /** Absent if the file is gone. Lines that were removed have only the line where they stood. */
  place?: { path: string; lines?: [from: number, to: number]; change: 'same' | 'changed' | 'removed' };
}

export interface CompareOptions extends Abortable {
  against?: Baseline;
  /** A branch, a tag or a commit, in place of the index. */
  head?: string;
  /** Against the baseline itself, and not the merge base. */
  direct?: boolean;
}

export interface Side {
  name: string;
  commit: string | null;
}

export interface Comparison extends Noticed {
  base: Side;
  head: Side;
  /** The commit that the head's files are compared with, for a baseline from history. Null stands for no files. */
  from?: string | null;
  /** The newest of the `commitCount` that only the head has. */
  commits: LogEntry[];
  commitCount: number;
  files: ChangedFile[];
}

export interface CommitHit extends LogEntry {
  repoId: string;
  /** For `type:diff`: the files in which the text came or went. */
  files?: { path: string; added: number; removed: number }[];
}
