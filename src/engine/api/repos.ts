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
  /** The default branch of its source, if that is known. */
  defaultBranch?: string;
  hasHistory: boolean;
  /** What a comparison opens against: the default branch if this is another, or else `HEAD` or `previous`. */
  usualBase: string;
  /** Where a folder is on disk. A browser cannot tell. */
  path?: string;
  /** The sub-folder that is indexed; '' for the whole tree. */
  root: string;
  settings: RepoSettings;
  /** Null until the first build has succeeded. */
  index: IndexSummary | null;
  lastBuild: Build | null;
  /** Set while questions are answered from a running build. `done` is the last stage that all files have reached. */
  building?: { done: 'listing' | 'text' | 'syntax'; progress?: Progress };
  /** Why the last update failed. A later check or build can clear it. */
  updateError?: Failure;
  freshness: Freshness;
  /** The model that answers searches. It switches to `settings.model` once all of that model's vectors are stored. */
  servingModel: ModelChoice;
  modelWork?: ModelWork;
  /** So many file cards are pending that only those of a search's best files are made, unless someone waits for all. */
  cardsOnDemand?: boolean;
  /** It was imported, and its remote is contacted only once the user asks. */
  awaitsConsent?: boolean;
  /** Why an automatic update has not started. */
  updateBlocker?: UpdateBlocker;
  /** The relay or proxy through which its source was last reached, if there was one. */
  via?: Via;
}

export interface Via {
  kind: 'relay' | 'proxy';
  host: string;
}

export interface UpdateBlocker {
  code: 'switched-off' | 'other-branch' | 'offline' | 'no-permission' | 'merge' | 'rebase' | 'other-tab';
  /** A clause that completes a sentence after the word "because". */
  message: string;
}

export interface Verification {
  /** Empty if the index is intact. */
  problems: string[];
  repair: Build | null;
}

export type SourceInfo =
  /** `ref` is a full name, such as `refs/tags/v1`, or a commit id. */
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
  /** How many of those files are source code. Their cards are made first. */
  sourceCardsPending: number;
  /** Why there are no files, if there are none. */
  whyEmpty?: string;
  /** A remote's submodules. Their files are not in the index. */
  submodules?: Submodule[];
}

export interface Submodule {
  path: string;
  url: string;
  /** The submodule's commit, as the indexed commit pins it. */
  commit: string;
}

export interface RepoSettings {
  autoUpdate: 'off' | 'default-branch' | 'always';
  /** Overrides the default branch that was detected. */
  defaultBranch?: string;
  checkEveryMinutes: number;
  include: string[];
  exclude: string[];
  /** For a sub-folder that the command indexes: the checkout's own exclude patterns, relative to its top. */
  excludeAbove?: string[];
  /** The patterns that an agent last gave to `index_codebase`. They add to `exclude`, and cannot lift any of it. */
  excludeByAgent?: string[];
  /** Hashes of the URLs that have resolved to this repo, so that the command can find it without asking the host. */
  addresses?: string[];
  /** On a team's server, its position among its source's refs, from 0. Without it, refs are in the order added. */
  place?: number;
  /** Where it is checked out on this machine, to open files in an editor. */
  checkoutPath?: string;
  model: ModelChoice;
}

/** The progress of a chosen model, while some of its vectors are missing. */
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

/** The settings that apply to all repos. */
export interface Preferences {
  /** A CORS proxy for git; '' for none. */
  gitProxy: string;
  /** The URL of the public relay that tokens may pass through; '' for none. */
  trustedRelay: string;
  cardsPaused: boolean;
  /** A stale index that is more than this many commits behind gets the urgent badge. */
  urgentAfterCommits: number;
  /** Gitignore-style patterns. */
  exclude: string[];
}

export interface Freshness {
  /** Whether answers can be trusted to equal the source's. An index can be behind by commits and still be current. */
  verdict: 'current' | 'stale' | 'unknown';
  /** A few words for a badge or a list, such as "3 commits behind". */
  label: string;
  state: 'current' | 'behind' | 'ahead' | 'diverged' | 'unknown' | 'no-history';
  commitsAhead: number | null;
  commitsBehind: number | null;
  changedFiles: number | null;
  isStale: boolean | null;
  indexedCommit: string | null;
  headCommit: string | null;
  /** The branch that a folder has been switched to, if the index was built from another. */
  headRef?: string | null;
  /** `changedFiles` includes files of the indexed commit itself, such as those that a zip left out. */
  isPartial?: boolean;
  /** Unsearchable files were added or removed, so a search's list of left-out files is out of date. */
  leftOutDiffers?: boolean;
  /** The time of the last check that reached the source. */
  checkedAt: string | null;
  /** For a folder with git: indexable files that differ from HEAD. */
  uncommittedFiles?: number;
  hint?: string;
  /** Why the state is unknown. */
  error?: Failure;
  /** While `state` is 'unknown': the last check that succeeded, if it was of this index. */
  lastKnown?: Pick<Freshness, 'state' | 'commitsAhead' | 'commitsBehind' | 'changedFiles' | 'checkedAt'>;
  /** `lastKnown`, if it found a gap and nothing newer is known. The label then gives that gap. */
  rememberedGap?: Freshness['lastKnown'];
}

/** The commits and file changes that the index lacks, as of the last check. */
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
  /** The build applies new patterns to the state that is already indexed, and does not catch up with the source. */
  patternsOnly?: boolean;
  error?: Failure;
}

export interface Progress {
  phase: 'connecting' | 'downloading' | 'unpacking' | 'listing' | 'reading' | 'indexing' | 'embedding' | 'saving';
  /** Bytes while downloading, chunks while embedding, else files or objects. */
  done: number;
  total?: number;
  /** How much of the phase is done, from 0 to 1, where files differ in how long they take. */
  share?: number;
  /** An estimate for this phase. */
  secondsLeft?: number;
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
  /** True stores the token, and false deletes a stored one. A token that is not stored lasts until the tab closes. */
  rememberToken?: boolean;
}

/** Sent to every thread of every tab. */
/** How the list of repos differs from the one that a cursor stands for. */
export interface RepoChanges {
  cursor: string;
  /** The repos that are new or have changed. */
  changed: Repo[];
  /** The ids of all repos in order, if one was added, removed or moved. */
  ids?: string[];
}

export type EngineEvent =
  | { type: 'changed' }
  | { type: 'progress'; repoId: string; progress: Progress }
  /** `isInterrupted` means that the client that asked for the build has disconnected, rather than cancelled it. */
  | { type: 'cancel' | 'cancel-history'; repoId: string; isInterrupted?: boolean }
  /** A question needs something from the build of this listing, or no longer does. No client gets these two. */
  | { type: 'wanted'; id: string; listing: string; wants: unknown[] }
  | { type: 'unwanted'; id: string }
  /** The progress of a client's own model. */
  | { type: 'embedding'; repoId: string; fingerprint: string; work: ModelWork }
  /** Something that was stored failed its checksum, and has been deleted. */
  | { type: 'damage' }
  /** The progress is null once the history call that was downloading has ended. */
  | { type: 'history-progress'; repoId: string; progress: Progress | null }
  | { type: 'model-download'; name: string; bytes: number }
  | { type: 'secret-forgotten'; id: string }
  /** The host refused a tab that has no token. Any tab that has one should check the repo again. */
  | { type: 'token-wanted'; repoId: string }
  | { type: 'erasing' | 'erased' | 'migration-ended' }
  /** An earlier release's data is being migrated. `done` and `total` count segments. */
  | { type: 'migration'; done: number; total: number }
  /** Searches would now give better results, although no repo has changed. */
  | { type: 'search-improved' }
  | { type: 'model'; problem: Failure | null };
