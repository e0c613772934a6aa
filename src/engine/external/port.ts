/** An index outside the process, such as Milvus. It has a row for each chunk, and a ranked search's candidates come from it. */
import type { RepoPath } from '../../core/paths';
import type { DocKey } from '../../core/segment/segment';
import type { Vector } from '../../core/vector/vectors';

export type TermWeights = Map<string, number>;

/** A doc's rows, in the order of its chunks. */
export interface DocRows {
  key: DocKey;
  chunks: { vector: Vector; terms: TermWeights }[];
}

/** Like a doc, a row knows no repo and no path. */
export interface RowId {
  key: DocKey;
  ordinal: number;
}

/** Rows are scored by their inner product with it. */
export type Probe = { vector: Vector } | { terms: TermWeights };

/** A file that keeps a doc's rows alive. */
export interface Holder {
  repoId: string;
  path: RepoPath;
  key: DocKey;
}

export interface HeldFile extends Omit<Holder, 'repoId'> {
  chunkCount: number;
}

/** Until a search gives this back, the index keeps all rows and holders that were live when it was taken. */
export interface SearchLease {
  id: number;
  /** It rises whenever a repo lets go of files. Pointers that were read at a lower one can lead to deleted rows. */
  generation: number;
}

/** While the index cannot be reached, `best` and `write` reject with 'retriever-unavailable'. */
export interface ExternalReader {
  beginSearch(): Promise<SearchLease>;
  endSearch(leaseId: number): Promise<void>;
  endAllSearches(): Promise<void>;
  /** The best rows first, of all docs or only of `among`. They can be dead, and the search is approximate. */
  best(probe: Probe, count: number, among?: { keys: DocKey[]; chunks: number }): Promise<RowId[]>;
  /** Also the files of a build whose pointer has not moved, and those that only a running search still has. */
  holders(keys: DocKey[]): Promise<Holder[]>;
  /** The repos whose live files have all their rows. */
  filledRepos(): Promise<string[]>;
}

export interface ExternalIndex extends ExternalReader {
  /** Keeps these files' rows from being collected. Returns the docs whose rows are not there. */
  hold(repoId: string, files: readonly HeldFile[]): Promise<DocKey[]>;
  write(docs: readonly DocRows[]): Promise<void>;
  /** For a pointer that has moved to a snapshot with these files: lets go of the repo's other files. */
  keepOnly(repoId: string, snapshot: string, files: readonly HeldFile[]): Promise<void>;
  forget(repoId: string): Promise<void>;
  /** Some repos that together hold all of these docs that any repo holds. */
  reposCovering(keys: readonly DocKey[]): Promise<string[]>;
}
