import type { Delta } from '../../core/snapshot/merkle';

export interface Place {
  name: string;
  kind: string;
  path: string;
  line: number;
  endLine?: number;
  container?: string;
}

/** A reference. `resolved` is false where its target is a guess by name, or lies outside the repo. */
export interface Mention extends Place {
  column: number;
  resolved: boolean;
  text?: string;
}

export interface Related extends Place {
  resolved: boolean;
  isTest: boolean;
}

export interface Affected extends Related {
  /** 1 for a direct use. */
  distance: number;
}

export interface SymbolUses {
  definitions: Place[];
  references: Mention[];
}

/** For a file, callers are the files that depend on it, and callees those that it depends on. */
export interface Neighbourhood {
  place: Place;
  references: Mention[];
  callers: Related[];
  callees: Related[];
  impact: Affected[];
}

/** 'previous' for the index before the last build, 'HEAD' for a folder's last commit, or another repo's id. */
export type Baseline = string;

export interface Dependency {
  from: string;
  to: string;
}

export interface Changes {
  files: Delta<string>;
  symbols: Delta<Place>;
  dependencies: { added: Dependency[]; removed: Dependency[] };
  /** What depends on the modified and removed symbols. */
  affected: Affected[];
}

export interface GraphExport {
  format: 'tidemark-graph';
  version: 1;
  commit: string | null;
  symbols: Place[];
  /** `from` and `to` are positions in `symbols`. */
  references: (Mention & { from: number | null; to: number })[];
  dependencies: Dependency[];
}
