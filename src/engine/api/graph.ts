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

/** A reference. `resolved` is false for a likely one, and where the repo does not define the name. */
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
  /** Of the affected places in it. */
  count: number;
  distance: number;
  resolved: boolean;
  hasTests: boolean;
}

export interface Abortable {
  signal?: AbortSignal;
}

export interface Noticed {
  /** What the answer leaves out. */
  notices: string[];
}

export interface Uses extends Noticed {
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
  /** Chooses among namesakes: a file that defines the symbol or uses it, and the line where it does. */
  path?: string;
  line?: number;
}

export interface FileOutline {
  path: string;
  lines: number;
  /** Of a file in a folder, only those at its top level. */
  symbols: (Place & { depth: number; signature?: string })[];
}

/** Of a file, or of what lies directly in a folder. */
export interface Outline extends Noticed {
  kind: 'file' | 'folder';
  files: FileOutline[];
  folders: { path: string; files: number }[];
}

/** From imports and names alone, so `map` can lack arrows that `folderMap` has, and `users` is an estimate. */
export interface Overview extends Noticed {
  readme?: string;
  languages: { language: Language; files: number }[];
  /** Absent for a very large repo. */
  map?: FolderMap;
  /** The first of `entryPointCount`. */
  entryPoints: EntryPoint[];
  entryPointCount: number;
  /** `users` are other source files. */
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

export interface CallPath extends Noticed {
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
  /** For a removed one: an added one in its file has the same text but for this name. */
  renamedTo?: string;
}

/** A line that the change may have broken. `resolved` is false if it may be of a namesake. */
export interface UseAtRisk extends Mention {
  /**
   * 'removed': it uses a symbol that is gone. 'redirected': it did, and now `reaches` the member which that one overrode.
   * 'unmatched': it declares a member above or below one that is gone. 'signature': it calls one whose signature has changed.
   */
  why: 'removed' | 'redirected' | 'unmatched' | 'signature';
  reaches?: string;
  /** The symbol, with its container. */
  symbol: string;
  /** The symbol whose code the line is in. */
  within?: string;
}

export interface Changes extends Noticed {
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

export interface GraphExport extends Noticed {
  format: 'tidemark-graph';
  version: 1;
  commit: string | null;
  symbols: Place[];
  /** `from` and `to` are positions in `symbols`. */
  references: (Mention & { from: number | null; to: number })[];
  dependencies: Dependency[];
}
