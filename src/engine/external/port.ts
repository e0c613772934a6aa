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

/** A query for the index. A row's score is its inner product with the probe. */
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

/** While a search holds a lease, the index keeps all rows and holders that were live when the lease was taken. */
export interface SearchLease {
  id: number;
  /** It rises whenever a repo releases files. Pointers that were read before that can lead to deleted rows. */
  generation: number;
}

/** While the index cannot be reached, `best` and `write` reject with 'retriever-unavailable'. */
export interface ExternalReader {
  beginSearch(): Promise<SearchLease>;
  endSearch(leaseId: number): Promise<void>;
  endAllSearches(): Promise<void>;
  /** Finds the approximately best rows of all docs, or of those in `among`. Some may belong to no live file. */
  best(probe: Probe, count: number, among?: { keys: DocKey[]; chunks: number }): Promise<RowId[]>;
  /** The result includes the files of unfinished builds, and those that only a running search still uses. */
  holders(keys: DocKey[]): Promise<Holder[]>;
  /** The repos whose live files have all their rows. */
  filledRepos(): Promise<string[]>;
}

export interface ExternalIndex extends ExternalReader {
  /** Keeps these files' rows from being collected. Returns the docs whose rows are not there. */
  hold(repoId: string, files: readonly HeldFile[]): Promise<DocKey[]>;
  write(docs: readonly DocRows[]): Promise<void>;
  /** Releases the repo's other files, once its pointer has moved to a snapshot with these files. */
  keepOnly(repoId: string, snapshot: string, files: readonly HeldFile[]): Promise<void>;
  forget(repoId: string): Promise<void>;
  /** Returns a set of repos that covers these docs, apart from any that no repo holds. */
  reposCovering(keys: readonly DocKey[]): Promise<string[]>;
}
