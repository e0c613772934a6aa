import type { EntryPoint } from '../../core/graph/entry-points';
import type { FolderMap } from '../../core/graph/folder-map';
import type { UnlinkedLine } from '../../core/graph/unlinked';
import type { Language } from '../../core/languages';
import type { Delta } from '../../core/snapshot/merkle';

export interface Place {
  name: string;
  kind: string;
  path: string;
  line: number;
  endLine?: number;
  container?: string;
}

/** A reference. `resolved` is false if the link is only likely, or if the repo does not define the name. */
export interface Mention extends Place {
  column: number;
  resolved: boolean;
  text?: string;
}

export interface Related extends Place {
  resolved: boolean;
  isTest: boolean;
  /** No use was found in this file. It only imports the file that the symbol is in. */
  isImporter?: true;
}

export interface Caller extends Related {
  /** The lines of the caller that use the symbol. */
  calls: { line: number; text: string }[];
}

export interface Affected extends Related {
  /** 1 for a direct use. */
  distance: number;
}

export interface AffectedFile {
  path: string;
  /** The number of affected places in the file. */
  count: number;
  distance: number;
  resolved: boolean;
  hasTests: boolean;
}

export interface Abortable {
  signal?: AbortSignal;
}

export interface WithNotices {
  /** What the answer leaves out. */
  notices: string[];
}

export interface Uses extends WithNotices {
  references: Mention[];
  /** Every other line that has the name as a word. */
  unlinked: UnlinkedLine[];
  /** Subtypes and implementers of a type; overrides and implementations of a method. */
  implementations: Related[];
}

export interface SymbolUses extends Uses {
  definitions: Place[];
}

export interface SymbolOptions extends Abortable {
  /** Chooses among symbols of the same name, by a file and a line that define or use the symbol. */
  path?: string;
  line?: number;
}

export interface FileOutline {
  path: string;
  lines: number;
  /** In the outline of a folder, only top-level symbols are listed. */
  symbols: (Place & { depth: number; signature?: string })[];
}

/** The outline of a file, or of the files and folders directly in a folder. */
export interface Outline extends WithNotices {
  kind: 'file' | 'folder';
  files: FileOutline[];
  folders: { path: string; files: number }[];
}

/** It uses only imports and names, so `map` can lack edges that `folderMap` has, and `users` is an estimate. */
export interface Overview extends WithNotices {
  readme?: string;
  languages: { language: Language; files: number }[];
  /** Absent for a very large repo. */
  map?: FolderMap;
  /** The first few entry points. `entryPointCount` is their total. */
  entryPoints: EntryPoint[];
  entryPointCount: number;
  /** `users` is the number of other source files that use the symbol. */
  mostUsed: (Place & { users: number })[];
}

export interface NeighbourhoodOptions extends Abortable {
  /** Chooses among the symbols of one line. */
  name?: string;
  /** How many steps the impact follows. */
  depth?: number;
}

/** For a file, callers are the files that depend on it, and callees those that it depends on. */
export interface Neighbourhood extends Uses {
  place: Place;
  callers: Caller[];
  callees: Related[];
  impact: Affected[];
  affectedFiles: AffectedFile[];
  /** The test files to run, the nearest first. */
  tests: string[];
}

export interface CallPath extends WithNotices {
  /** From the first symbol to the second. `usedAt` is where the step before uses this one. */
  steps: (Related & { usedAt?: { path: string; line: number } })[];
}

/**
 * From the index: 'previous' for its state before the last change, 'HEAD' for a folder's last commit, or another repo's id.
 * From history: 'ref:NAME', 'parent' for the head's first parent, or 'target' for what a pull request is meant for.
 */
export type Baseline = string;

export interface Dependency {
  from: string;
  to: string;
}

export interface ChangedSymbol extends Place {
  /** For a function whose parameters or result have changed. */
  signature?: { before: string; after: string };
  /** Set for a removed symbol if its file has an added one that differs only in having this name. */
  renamedTo?: string;
}

/** A line that the change may have broken. `resolved` is false if it may refer to another symbol of that name. */
export interface UseAtRisk extends Mention {
  /**
   * 'removed': it uses a symbol that is gone. 'redirected': it did, and now `reaches` the member which that one overrode.
   * 'unmatched': it declares a member above or below one that is gone. 'signature': it calls one whose signature has changed.
   */
  why: 'removed' | 'redirected' | 'unmatched' | 'signature';
  reaches?: string;
  /** The changed symbol's name, qualified by its container. */
  symbol: string;
  /** The symbol whose code the line is in. */
  within?: string;
}

export interface Changes extends WithNotices {
  files: Delta<string>;
  symbols: Delta<ChangedSymbol>;
  dependencies: { added: Dependency[]; removed: Dependency[] };
  atRisk: UseAtRisk[];
  /** What depends on the modified and removed symbols. */
  affected: Affected[];
  affectedFiles: AffectedFile[];
  /** The test files to run, the likeliest to fail first. */
  tests: string[];
}

export interface GraphExport extends WithNotices {
  format: 'tidemark-graph';
  version: 1;
  commit: string | null;
  symbols: Place[];
  /** `from` and `to` are positions in `symbols`. */
  references: (Mention & { from: number | null; to: number })[];
  dependencies: Dependency[];
}
