import type { ChangedFile } from '../../core/history/changed-files';
import type { LogEntry } from '../../core/history/commit';
import type { Abortable, Baseline, Changes, WithNotices } from './graph';

export type { ChangedFile, FileDiff } from '../../core/history/changed-files';
export type { LogEntry } from '../../core/history/commit';

export interface Ref {
  /** The short name: `main`, `v1.0`, `origin/main`. */
  name: string;
  /** For example, `refs/heads/main`. */
  fullName: string;
  kind: 'branch' | 'tag' | 'remote';
}

/** Where the known history stops. */
export interface HistoryCut {
  commit: LogEntry;
  /** A clause that completes a sentence after the word "because". */
  reason: string;
  /** Whether `deepenHistory` would download older commits. */
  canDeepen: boolean;
}

export interface RevisionOptions extends Abortable {
  /** A branch, a tag or a commit, in place of the index. */
  at?: string;
}

export interface Log extends WithNotices {
  /** In the log of a path, each commit has the path that the file had at the time. */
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

/** Names the commit at which a path and its lines are meant. */
export interface FollowOptions extends Abortable {
  at: string;
  lines?: [from: number, to: number];
}

/** Where a file, or some of its lines, can be found at the head of the repo's ref. */
export interface Followed extends WithNotices {
  head: Side & { commit: string };
  /** `ahead` counts the commits that only the head has, and `behind` those that only `at` has. */
  ahead: number;
  behind: number;
  /** Absent if the file is gone. For lines that were removed, `lines` is the one line where they used to be. */
  place?: { path: string; lines?: [from: number, to: number]; change: 'same' | 'changed' | 'removed' };
}

export interface CompareOptions extends Abortable {
  against?: Baseline;
  /** A branch, a tag or a commit, in place of the index. */
  head?: string;
  /** Compares with the baseline itself instead of the merge base. */
  direct?: boolean;
}

export interface Side {
  name: string;
  commit: string | null;
}

export interface Comparison extends WithNotices {
  base: Side;
  head: Side;
  /** For a baseline from history, the commit that the head is compared with. Null means an empty tree. */
  from?: string | null;
  /** The newest of the commits that only the head has. `commitCount` is their total. */
  commits: LogEntry[];
  commitCount: number;
  files: ChangedFile[];
}

export interface CommitHit extends LogEntry {
  repoId: string;
  /** For `type:diff`: the files in which the text was added or removed. */
  files?: { path: string; added: number; removed: number }[];
}

export interface Review extends Changes {
  comparison: Comparison;
}
