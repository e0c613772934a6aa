/** All that the engine needs from the world outside it. */

import type { Outline } from '../core/chunking/outline';
import type { Failure } from '../core/errors';
import type { Distance } from '../core/freshness/distance';
import type { GraphFile } from '../core/graph/links';
import type { FileScopes } from '../core/graph/scopes';
import type { ClientPatterns, GitRules } from '../core/inclusion/scope';
import type { SkipReason } from '../core/inclusion/skip-reason';
import type { FileOrLink } from '../core/inclusion/symlinks';
import type { Language } from '../core/languages';
import type { ChosenModel } from '../core/models/choice';
import type { RepoPath } from '../core/paths';
import type { RegexWorkers } from '../core/query/matcher';
import type { Mention } from '../core/query/mention';
import type { DocKey, SegmentId, Stage } from '../core/segment/segment';
import type { BlobId, TreeFile } from '../core/snapshot/merkle';
import type { Uncommitted } from '../core/snapshot/snapshot';
import type { RemoteAddress } from '../core/source/remote-address';
import type { Login } from '../core/source/token';
import type { Scanner } from '../core/vector/scanner';
import type { Vector } from '../core/vector/vectors';
import type { Build, EngineEvent, Progress, ReplaceOptions, Via } from './api';
import type { ExternalIndex, ExternalReader } from './external/port';
import type { History, HistoryJob } from './history/port';
import type {
  FileTable,
  FolderLocation,
  Records,
  RecordTable,
  RemoteSpec,
  RepoRecord,
  TableName,
} from './storage/records';

/**
 * A write without a value deletes. One that `isEdit` is dropped, with those beside it, if the browser has cleared the
 * record since it was read: one repo that came back would hide the loss of the others.
 */
export type Write = {
  [T in TableName]: {
    table: T;
    key: string;
    value?: T extends RecordTable ? Records[T] : Uint8Array;
    isEdit?: boolean;
  };
}[TableName];

export interface Store {
  get<T extends RecordTable>(table: T, key: string): Promise<Records[T] | undefined>;
  getMany<T extends RecordTable>(table: T, keys: readonly string[]): Promise<(Records[T] | undefined)[]>;
  all<T extends RecordTable>(table: T): Promise<Records[T][]>;
  keys(table: TableName): Promise<string[]>;
  /** Returns the given keys that exist. A store whose tables are too large to list provides this. */
  keysAmong?(table: RecordTable, keys: readonly string[]): Promise<string[]>;
  /** A range of a file, or what there is of it. Undefined if the file is not stored. */
  read(table: FileTable, key: string, offset: number, length: number): Promise<Uint8Array | undefined>;
  /** Writes apply in order: none is stored unless all those before it are. */
  write(writes: readonly Write[]): Promise<void>;
}

/** Shared by all tabs, granted in order, and released when the holder dies. */
export interface Locks {
  hold<T>(name: string, mode: 'exclusive' | 'shared', work: () => Promise<T>, signal?: AbortSignal): Promise<T>;
  /** Does nothing if the lock is taken. */
  holdIfFree(name: string, work: () => Promise<void>): Promise<void>;
}

/** Reaches every listener, the sender's own too. */
export interface Bus {
  send(event: EngineEvent): void;
  listen(listener: (event: EngineEvent) => void): () => void;
}

export interface Job {
  signal: AbortSignal;
  report(progress: Progress): void;
}

export interface Head {
  commit: string | null;
  ref: string | null;
  defaultBranch?: string | null;
  origin?: string;
  restUntil?: number;
  via?: Via;
  /** A git operation that is in progress in the working tree. */
  operation?: 'merge' | 'rebase';
  /** Why a folder's git history cannot be read, although its files can. */
  historyProblem?: Failure;
  /** The files come from an archive of the commit, which may leave some out (`export-ignore`). */
  isExport?: boolean;
}

export interface TreeEntry {
  name: string;
  kind: 'file' | 'folder' | 'symlink' | 'submodule' | 'hidden';
  /** Whether git tracks it. */
  tracked: boolean;
  /** Why it cannot be read. */
  unavailable?: string;
}

/** Plain data from which a worker can get a file's bytes. Only the adapters know its kinds. */
export interface FileAddress {
  kind: string;
}

export interface SourceTree {
  list(folder: RepoPath): Promise<TreeEntry[]>;
  /** It changes whenever anything below the folder does, so that a walk can take over what the last one found there. */
  folderId?(folder: RepoPath): string | undefined;
  identify(path: RepoPath): Promise<BlobId | SkipReason>;
  /** For a tree that identifies many files at less cost than one by one. It gets them while the walk goes on. */
  identifyAll?(paths: readonly RepoPath[], signal: AbortSignal): Promise<(BlobId | SkipReason)[]>;
  read(file: TreeFile): Promise<Uint8Array>;
  /** For a source whose files a worker can read itself. Undefined means that this file must come from `read`. */
  addressOf?(file: TreeFile): Promise<FileAddress | undefined>;
  /** The bytes of a file that has been identified, or an estimate. It reads no file. */
  sizeOf?(file: TreeFile): number | undefined;
  /**
   * For a source where each read is a download: says what will be read. If that is too much, it throws, or returns the
   * files that must wait for a later build.
   */
  expect?(files: readonly TreeFile[]): TreeFile[];
  /** For a commit's tree, once the folder that holds the submodule has been listed. */
  submoduleCommit?(path: RepoPath): string | undefined;
  /** For a working tree: gives git's rules at its top, and at each listed folder where a nested checkout begins. */
  gitRules?(folder: RepoPath): Promise<GitRules | undefined>;
  /** For a working tree: how these files, and the folders listed so far, differ from HEAD. */
  uncommitted?(files: readonly TreeFile[]): Promise<Uncommitted | undefined>;
  /** For a working tree: reads any path, listed or not. If the platform follows symlinks, it gives their target. */
  readFileOrLink?(path: RepoPath): Promise<FileOrLink | undefined>;
  /** For a working tree: HEAD's files, and in each checkout that has been listed, those of its own HEAD. */
  readonly committed?: SourceTree;
}

export interface Source {
  /** Cheap enough to poll. */
  head(signal: AbortSignal): Promise<Head>;
  /** Whether the commit is already downloaded, so that `withTree` would work offline. */
  hasFetched?(commit: string): Promise<boolean>;
  withTree<T>(head: Head, job: Job, use: (tree: SourceTree) => Promise<T>): Promise<T>;
  /** Counts commits exactly, or rejects with the reason why it cannot. */
  distance(indexed: string | null, head: string, signal: AbortSignal): Promise<Distance>;
  /** HEAD's version of one of a folder's files. */
  readCommitted?(file: TreeFile): Promise<Uint8Array>;
  /** Calls back when files may have changed, where that can be observed. Returns how to stop. */
  watch?(onChange: () => void): Promise<() => void>;
  /** Makes the next scan look at every file, not only those that the watcher reported. A timer's `isAsked` is false. */
  requireFullScan?(isAsked: boolean): void;
  /** Returns a fingerprint of all that scans have read. It stays the same only if none of that has changed. */
  stamp?(): Promise<string | undefined>;
}

export type LocalInput =
  | { kind: 'folder'; location: FolderLocation }
  /** Paths start with the folder's own name. */
  | { kind: 'upload'; files: [path: string, file: File][] }
  | { kind: 'archive'; file: File };

export interface Sources {
  findRemoteRef(
    address: RemoteAddress,
    ref: string | undefined,
    login: Login,
    sourceId: string,
  ): Promise<{ spec: RemoteSpec; folder: RepoPath }>;
  /** Recognises a later state of a source among `known`, or takes `input` as the new content of `into`. */
  adopt(
    input: LocalInput,
    known: readonly RepoRecord[],
    options: { into?: RepoRecord } & ReplaceOptions,
  ): Promise<Pick<RepoRecord, 'id' | 'sourceId' | 'name' | 'source' | 'path'>>;
  /** Lists the full names of a remote's branches and tags. */
  remoteRefs(address: RemoteAddress, login: Login): Promise<string[]>;
  open(repo: RepoRecord, token?: string): Source;
  history(repo: RepoRecord, token: string | undefined, job: HistoryJob): Promise<History>;
  /** Whether some of the repo's history has been downloaded already. */
  holdsHistory(repo: RepoRecord): Promise<boolean>;
  storedBytes(repo: RepoRecord): Promise<number>;
  /** Frees what was kept of a source that no repo uses any more. */
  forget(repo: RepoRecord): Promise<void>;
}

export interface Parser {
  /** Undefined for a language without a grammar; 'gave-up' when the parse ran past its budget. */
  outline(language: Language, text: string): Promise<Outline | 'gave-up' | undefined>;
  /** Undefined for a language without a grammar, or when the parse ran past its budget. */
  scopes(file: GraphFile, text: string): Promise<FileScopes | undefined>;
}

/** A file comes with its bytes, with the address where a worker reads them, or as a doc of the text stage. */
export type AnalysisInput = {
  key: DocKey;
  language: Language;
  /** Skips parsing, for a file that has crashed a parser. */
  unparsed?: boolean;
} & ({ bytes: Uint8Array } | { address: FileAddress } | { stored: { segment: SegmentId; ordinal: number } });

export interface AnalysisRequest {
  files: AnalysisInput[];
  stage: Stage;
  /** Vectors of these files' earlier versions, by chunk hash. */
  reusable: Map<number, Vector>;
  /** A question waits for it, so a worker puts its other batch aside. */
  isUrgent?: boolean;
}

export interface FindRequest {
  /** `tried` has the numbers of the mentions to look for in that file. */
  files: (AnalysisInput & { tried: number[] })[];
  mentions: readonly Mention[];
}

/** A segment that has been stored. One of the syntax stage has its vectors, unless the word table had not loaded. */
export interface Analysis {
  segment: SegmentId;
  embeddedChunks: number;
}

/** The pool that turns files into stored segments. A call rejects with 'worker-crashed' if its worker dies or hangs. */
export interface Analysers {
  size: number;
  /** Starts workers, so that they are ready when a download ends. */
  warm(count: number): void;
  /** Once it has rejected for an abort, it writes nothing more. */
  analyse(request: AnalysisRequest, signal?: AbortSignal): Promise<Analysis>;
  /** Waits for the word table, and stores the segment's vectors. */
  embed(segment: SegmentId): Promise<void>;
  /** Gives the places of the files that may have one of their mentions. It is urgent. */
  find(request: FindRequest): Promise<number[]>;
  /** Stores the `live` docs as one segment. It does nothing if only some of the segments have vectors. */
  merge(segments: SegmentId[], live: DocKey[]): Promise<SegmentId | undefined>;
}

export interface SentenceModel {
  embed(text: string): Promise<Vector>;
}

export type TextRole = 'query' | 'document';

export interface EmbedWatch {
  signal?: AbortSignal;
  onWait?(until: number): void;
}

/** A model that the user has chosen. */
export interface Embedder {
  /** How many texts to give it at once. It can shrink. */
  readonly batchSize: number;
  embed(texts: string[], role: TextRole, watch?: EmbedWatch): Promise<Vector[]>;
}

export type Models = (model: ChosenModel, key: string | undefined) => Embedder;

/** A fingerprint identifies how vectors were made. Vectors with different fingerprints are never compared. */
export interface Fingerprints {
  chunks: string;
  cards: string;
}

/** Environment variables. */
export type Environment = Record<string, string | undefined>;

/** What one client adds to the rules. It holds for that client's answers alone. */
export interface Client {
  environment?: Environment;
  exclude?: string[];
  /** For a client that asks only once: the time until which its questions wait for a running build. */
  waitsUntil?: number;
  /** That time is over, so the question is answered from what the build has stored so far. */
  isOutOfPatience?: boolean;
}

export interface ClientPorts {
  /** For a host whose clients have environments. `folder` is the source's place on disk, if it has one. */
  patternsIn?(environment: Environment, folder: string | undefined): Promise<ClientPatterns>;
}

export interface Limits {
  files: number;
  chunks: number;
  /** How many repos' histories one search may read, each of which can be a download. */
  histories?: number;
}

export interface CardPorts {
  /** While a repo lacks more file cards than this, they are made on demand. */
  mostCardsUnasked?: number;
}

export interface EnginePorts extends ClientPorts, CardPorts, Pick<SearchPorts, 'loadWordEmbedder' | 'regexWorkers'> {
  store: Store;
  locks: Locks;
  bus: Bus;
  sources: Sources;
  analysers: Analysers;
  cardModel: SentenceModel;
  models: Models;
  fingerprints: Fingerprints;
  /** How long background work waits after a build, to leave the CPU to the first searches. */
  upkeepDelayMs?: number;
  limits?: Limits;
  /** From how much work on a command no longer waits for a build, and from how much a build has a text stage. */
  sizes?: Record<'large' | 'withTextStage', { bytes: number; files: number }>;
  /** How much more the store can take. Undefined if the platform does not say. */
  freeBytes?(): Promise<number | undefined>;
  /** A guest engine serves one client. It sees no token or key but that client's, and stores none. */
  isGuest?: boolean;
  /** Other sites can read the store, so no token or key is kept in it. */
  isStoreShared?: boolean;
  /** With an external index, a repo's pointer moves only after its rows are written. */
  external?: ExternalIndex;
  /** Set on a team's server. */
  server?: {
    /** How often every repo is checked, in place of its own setting. */
    checkIntervalMs(): number;
    onChecked(repo: RepoRecord): void;
    onBuilt(repoName: string, build: Build): void;
  };
}

export interface SearchPorts extends ClientPorts, CardPorts {
  store: Store;
  bus: Bus;
  fingerprints: Fingerprints;
  parser: Pick<Parser, 'scopes'>;
  loadScanner(): Promise<Scanner>;
  loadWordEmbedder(): Promise<{ embed(text: string): Vector }>;
  queryModel: SentenceModel;
  /** How long a search waits for a provider. */
  providerTimeoutMs: number;
  models: Models;
  /** How long a search may read texts for a phrase or a regex. */
  scanTimeoutMs: number;
  /** How much memory the views of repos may take while no search holds them. */
  viewBytes?: number;
  /** It finds a search's candidates by meaning, in place of a scan. */
  external?: ExternalReader;
  regexWorkers: RegexWorkers;
}
