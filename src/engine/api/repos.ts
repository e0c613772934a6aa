import type { Definition } from '../../core/chunking/outline';
import type { Failure } from '../../core/errors';
import type { Commit } from '../../core/freshness/distance';
import type { Language } from '../../core/languages';
import type { ModelChoice } from '../../core/models/choice';
import type { Delta } from '../../core/snapshot/merkle';

export interface Repo {
  id: string;
  name: string;
  /** Shared by the repos that are refs of one source. */
  sourceId: string;
  source: SourceInfo;
  ref: string | null;
  /** Of its source, where that is known. */
  defaultBranch?: string;
  /** Where a folder is on disk. A browser cannot tell. */
  path?: string;
  /** The sub-folder that is indexed; '' for the whole tree. */
  root: string;
  settings: RepoSettings;
  /** Null until the first build has succeeded. */
  index: IndexSummary | null;
  lastBuild: Build | null;
  /** Why the last update failed, until a later check or build takes its place. */
  updateError?: Failure;
  freshness: Freshness;
  /** The model that answers searches. It follows `settings.model` once that one's vectors are all there. */
  servingModel: ModelChoice;
  modelWork?: ModelWork;
  /** It was imported, and its remote is contacted only once the user asks. */
  awaitsConsent?: boolean;
  /** Why an automatic update has not started. */
  updateBlocker?: UpdateBlocker;
  /** What its source was last reached through, if that is neither the user's machine nor the host. */
  via?: Via;
}

export interface Via {
  kind: 'relay' | 'proxy';
  host: string;
}

export interface UpdateBlocker {
  code: 'switched-off' | 'other-branch' | 'offline' | 'no-permission' | 'merge' | 'rebase' | 'other-tab';
  /** Follows "because". */
  message: string;
}

export interface Verification {
  /** None if the index is whole. */
  problems: string[];
  repair: Build | null;
}

export type SourceInfo =
  /** `ref` is in full, such as `refs/tags/v1`, or a commit id. */
  | { kind: 'remote'; url: string; ref: string }
  /** One of a folder's refs or commits. */
  | { kind: 'revision'; ref: string }
  | { kind: 'folder' | 'upload' | 'archive' | 'sample' | 'import' };

export interface IndexSummary {
  commit: string | null;
  merkleRoot: string;
  builtAt: string;
  files: number;
  chunks: number;
  /** Chunks that have a vector. */
  embedded: number;
  /** Files that still wait for their card. */
  cardsPending: number;
  /** Those of them that are source code, which go first. */
  sourceCardsPending: number;
  /** Why there are no files, if there are none. */
  whyEmpty?: string;
  /** Of a remote. Their files are not in the index. */
  submodules?: Submodule[];
}

export interface Submodule {
  path: string;
  url: string;
  /** The one that the indexed commit pins. */
  commit: string;
}

export interface RepoSettings {
  autoUpdate: 'off' | 'default-branch' | 'always';
  /** Replaces the detected one. */
  defaultBranch?: string;
  checkEveryMinutes: number;
  include: string[];
  exclude: string[];
  /** For the command's sub-folder of a checkout: the exclude patterns of the whole, relative to its top. */
  excludeAbove?: string[];
  /** The patterns that an agent last gave to `index_codebase`. They add to `exclude`, and cannot lift any of it. */
  excludeByAgent?: string[];
  /** For the command: hashes of the URLs that have meant it, to find it without asking its host. */
  addresses?: string[];
  /** For a team's server: its place among the refs of its source, from 0. Otherwise the one that was added first is first. */
  place?: number;
  /** Where it is checked out on this machine, to open files in an editor. */
  checkoutPath?: string;
  model: ModelChoice;
}

/** A chosen model's vectors, while some are missing. */
export interface ModelWork {
  done: number;
  total: number;
  secondsLeft?: number;
  /** The provider has asked for a pause until this time. */
  waitingUntil?: number;
  error?: Failure;
}

/** What a model would still have to embed. */
export interface ModelCost {
  texts: number;
  tokens: number;
}

/** For all repos. */
export interface Preferences {
  /** A CORS proxy for git; '' for none. */
  gitProxy: string;
  /** The URL of the public relay that tokens may pass through; '' for none. */
  trustedRelay: string;
  cardsPaused: boolean;
  /** A stale index that is further behind gets the urgent badge. */
  urgentAfterCommits: number;
  /** Gitignore-style patterns. */
  exclude: string[];
}

export interface Freshness {
  state: 'current' | 'behind' | 'ahead' | 'diverged' | 'unknown' | 'no-history';
  commitsAhead: number | null;
  commitsBehind: number | null;
  changedFiles: number | null;
  isStale: boolean | null;
  indexedCommit: string | null;
  headCommit: string | null;
  /** The branch that a folder has been switched to, while that is not the index's. */
  headRef?: string | null;
  /** `changedFiles` includes files of the indexed commit itself, such as those that a zip left out. */
  isPartial?: boolean;
  /** Files that cannot be searched have come or gone, so what a search says it left out is out of date. */
  leftOutDiffers?: boolean;
  /** Of the last check that reached the source. */
  checkedAt: string | null;
  /** For a folder with git: indexable files that differ from HEAD. */
  uncommittedFiles?: number;
  hint?: string;
  /** Why the state is unknown. */
  error?: Failure;
  /** While `state` is 'unknown': the last check that succeeded, if it was of this index. */
  lastKnown?: Pick<Freshness, 'state' | 'commitsAhead' | 'commitsBehind' | 'changedFiles' | 'checkedAt'>;
}

/** What the source has and the index has not, as of the last check. */
export interface Missing {
  commits: Commit[];
  files: Delta<string>;
}

export interface Build {
  status: 'running' | 'ok' | 'failed' | 'cancelled';
  startedAt: string;
  durationMs: number | null;
  commit: string | null;
  parsedFiles: number;
  embeddedChunks: number;
  /** It applies new patterns to the state that is indexed, and does not catch up with the source. */
  patternsOnly?: boolean;
  error?: Failure;
}

export interface Progress {
  phase: 'connecting' | 'downloading' | 'unpacking' | 'listing' | 'indexing' | 'embedding' | 'saving';
  /** Bytes while downloading, chunks while embedding, else files or objects. */
  done: number;
  total?: number;
}

export interface FileEntry {
  path: string;
  status: 'indexed' | 'skipped' | 'failed';
  reason?: string;
}

export type Upstream = 'same' | 'modified' | 'removed' | 'unknown';

export interface IndexedFile {
  path: string;
  language: Language;
  text: string;
  definitions: Definition[];
  upstream: Upstream;
}

/** A token or a key that the user has asked to keep. */
export interface Secret {
  id: string;
  kind: 'token' | 'key';
  /** The repository's URL, or the provider's origin. */
  for: string;
}

export type { ReplaceOptions } from '../../core/snapshot/succession';

export interface AddRemoteOptions {
  url: string;
  ref?: string;
  root?: string;
  name?: string;
  token?: string;
  /** True keeps the token in this browser. Otherwise it lasts until the tab is closed, and false deletes one that was kept. */
  rememberToken?: boolean;
}

/** Sent to every thread of every tab. */
export type EngineEvent =
  | { type: 'changed' }
  | { type: 'progress'; repoId: string; progress: Progress }
  /** `isInterrupted`: whoever asked for the build has gone, and did not choose to end it. */
  | { type: 'cancel' | 'cancel-history'; repoId: string; isInterrupted?: boolean }
  /** How far a client's own model has come. */
  | { type: 'embedding'; repoId: string; fingerprint: string; work: ModelWork }
  /** Something that was stored failed its checksum, and has been deleted. */
  | { type: 'damage' }
  /** Null when the question that downloads has ended. */
  | { type: 'history-progress'; repoId: string; progress: Progress | null }
  | { type: 'model-download'; name: string; bytes: number }
  | { type: 'secret-forgotten'; id: string }
  /** A tab that has no token was refused. One that holds a token knows better, and checks again. */
  | { type: 'token-wanted'; repoId: string }
  | { type: 'erasing' | 'erased' | 'migration-ended' }
  /** What an earlier release stored is being brought to this one's formats. It counts segments. */
  | { type: 'migration'; done: number; total: number }
  /** Searches would now give better results, although no repo has changed. */
  | { type: 'search-improved' }
  | { type: 'model'; problem: Failure | null };
