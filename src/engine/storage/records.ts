/** Everything that is stored. docs/storage.md describes it; any change but a new optional field needs a new store version and a migration. */

import type { Failure } from '../../core/errors';
import type { ClientPatterns, Scope } from '../../core/inclusion/scope';
import type { Language } from '../../core/languages';
import type { ChosenModel } from '../../core/models/choice';
import type { FlatChunks } from '../../core/segment/flat';
import type { Doc, DocContent, Recipe, SegmentId, Stage } from '../../core/segment/segment';
import type { TreeNode } from '../../core/snapshot/nodes';
import type { Snapshot } from '../../core/snapshot/snapshot';
import type { Matrix, Vector } from '../../core/vector/vectors';
import type {
  Build,
  Freshness,
  IndexSummary,
  Missing,
  ModelWork,
  Preferences,
  Progress,
  RepoSettings,
  Via,
} from '../api';

export interface Records extends LegacyRecords {
  /** By repo id. It points at an index's records, which never change. */
  repos: RepoRecord;
  /** By repo id. */
  missing: Missing;
  /** One record, under 'all'. */
  preferences: Partial<Preferences>;
  /** By snapshot id. `nodes` has the hashes of all its tree's nodes, the top first. */
  snapshotRoots: Omit<Snapshot, 'tree'> & { nodes: string[] };
  /** By hash. */
  treeNodes: TreeNode;
  /** Vectors of single texts: cards by `cardKey`, and a chosen model's chunks by `chunkKey`. */
  cards: Vector;
  /** Only those that the user asked to keep. */
  secrets: string;
  /** By source id: a folder's handle or path, or a copy of an archive. */
  locations: FolderLocation | Blob;
  /** By source id, then by path. It is only a cache, which avoids reading files again. */
  fileStats: Map<string, FileStat>;
}

/** Database 1 kept an index in these. The migration empties them. */
interface LegacyRecords {
  snapshots: Snapshot;
  segmentDocs: Doc[];
  segments: FlatChunks;
  vectors: Matrix;
  texts: DocContent & { language: Language };
}

/**
 * The tables of files, which are read by range: by segment id, and by `vectorsKey`. A store keeps a file in pages of this
 * size. Small pages are quick to read one by one, and large ones all together.
 */
export const PAGE_BYTES = { segmentFiles: 2 ** 15, vectorFiles: 2 ** 19 } as const;

export type RecordTable = keyof Records;
export type FileTable = keyof typeof PAGE_BYTES;
export type TableName = RecordTable | FileTable;

export const isFileTable = (table: TableName): table is FileTable => table in PAGE_BYTES;

export const LEGACY_TABLES: readonly (keyof LegacyRecords)[] = [
  'snapshots',
  'segmentDocs',
  'segments',
  'vectors',
  'texts',
];

export const TABLES: readonly TableName[] = [
  'repos',
  'missing',
  'preferences',
  'snapshotRoots',
  'treeNodes',
  'segmentFiles',
  'vectorFiles',
  'cards',
  'locations',
  'fileStats',
  'secrets',
  ...LEGACY_TABLES,
];

export interface RemoteSpec {
  kind: 'remote';
  url: string;
  /** A full name, such as `refs/heads/main`, or a commit id. */
  ref: string;
  defaultBranch: string | null;
  /** The name that goes with a token, where the address gave one. */
  user?: string;
}

/** A revision is a ref or a commit of a folder. Unlike a folder, an upload or an archive cannot be checked. */
export type SourceSpec =
  RemoteSpec | { kind: 'revision'; ref: string } | { kind: 'folder' | 'upload' | 'archive' | 'sample' | 'import' };

/** A handle in the browser, a path in Node. */
export type FolderLocation = FileSystemDirectoryHandle | string;

export interface FileStat {
  size: number;
  /** NaN for a file that was read so soon after a write that another write could have the same time. */
  modified: number;
  /** Other metadata that changes with the file. A move or an unpacked archive can keep its size and time. */
  witness?: string;
  blob: string;
  /** The id that git gives it in a checkout that converts line ends. */
  blobWithLf?: string;
  /** With a git filter: `blob` is a content that the file had on disk while git stored it as `stored`. */
  filtered?: { blob: string; stored: string };
}

export interface RepoRecord {
  id: string;
  name: string;
  sourceId: string;
  source: SourceSpec;
  /** The ref that the live index was built from. A folder may since have been switched to another. */
  ref: string | null;
  root: string;
  /** Where a folder is on disk. */
  path?: string;
  addedAt: number;
  settings: RepoSettings;
  /** The patterns of the daemon's clients that have asked about it lately, each set once. */
  clients?: { patterns: ClientPatterns; seenAt: number }[];
  /** The pointer, which moves last. */
  index: LiveIndex | null;
  /** The index before the last build that changed a file. Its texts are kept, to show what that build changed. */
  previous?: Pick<LiveIndex, 'snapshot' | 'recipe' | 'commit' | 'gates'>;
  /** What an unfinished or failed build has stored so far. */
  draft: (IndexVersion & { running?: RunningDraft }) | null;
  /** 'all': the next build must not rely on stored segments. Database 1 could also have a list, which means nothing now. */
  redo?: 'all' | SegmentId[];
  /** The index before patterns took files out of it. It is kept while the source cannot supply those files again. */
  unnarrowed?: LiveIndex;
  /** For an import: an id that is shared by all index files that were exported from one folder or repo. */
  lineage?: string;
  /** It was imported, and the user has not yet asked for anything that contacts its remote. */
  awaitsConsent?: boolean;
  /** Absent for the built-in model, whose vectors are always kept. */
  servingModel?: ChosenModel;
  /** Earlier models, whose vectors are kept so that switching back costs nothing. */
  keptModels?: ChosenModel[];
  modelWork?: ModelWork;
  /** Newest first. */
  builds: Build[];
  check: CheckRecord | null;
  /** Why the last update failed. A later check or build can clear it. */
  updateError?: Failure;
}

/** A gate as plain data: a scope, and the snapshot whose ignore files go with it. */
export interface GateSpec {
  scope: Scope;
  rulesOf: string | undefined;
}

/** A snapshot and the segments that hold its docs. */
export interface IndexVersion {
  snapshot: string;
  /** Only a view has gates, and they are never stored. The snapshot is read without the files that they withhold. */
  gates?: GateSpec[];
  /** The scope that it was built under, as JSON. */
  scope?: string;
  segments: SegmentId[];
  recipe: Recipe;
}

/** A draft has this while its build runs, and questions are answered from it. */
export interface RunningDraft {
  /** A random id of the listing of the source that the draft's snapshot is. */
  listing: string;
  /** The last stage that all files have reached. */
  done: 'listing' | Stage;
  hasTextStage: boolean;
  /** A command answers from the draft of a large build, and waits for a small one to end. */
  isLarge: boolean;
  /** The keys of the wants that the build has met on demand. */
  met: number[];
  /** For a client that has not heard the build's events yet. */
  progress?: Progress;
}

export interface LiveIndex extends IndexVersion, IndexSummary {
  scope: string;
  /** It may lack files that its commit has, so only comparing them can show that it is current. */
  isPartial?: boolean;
  /** When cards were last found lost. It tells a searcher to load them again once they are made. */
  cardsLostAt?: number;
}

/** The result of the last check. It always describes the live index, since a build replaces it. */
export interface CheckRecord {
  checkedAt: string | null;
  headCommit: string | null;
  headRef?: string | null;
  distance: { ahead: number; behind: number } | null;
  changedFiles: number | null;
  uncommittedFiles?: number;
  leftOutDiffers?: boolean;
  defaultBranch?: string | null;
  operation?: 'merge' | 'rebase';
  /** A folder's remote, which an export names. */
  origin?: string;
  /** The source is rate-limited, so no automatic check runs before this time. */
  restUntil?: number;
  via?: Via;
  /** The scope that `changedFiles` was counted with. */
  scope?: string;
  /** Why something above is null. */
  error?: Failure;
  lastKnown?: Freshness['lastKnown'];
}

/** Lists the versions whose snapshots and segments must be kept. */
export function versionsOf({ index, draft, unnarrowed }: RepoRecord): IndexVersion[] {
  return [index ?? [], draft ?? [], unnarrowed ?? []].flat();
}
