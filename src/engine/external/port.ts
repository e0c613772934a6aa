/** An index outside the process, such as Milvus. It has a row for each chunk, and finds those that are near a vector. */
import type { RepoPath } from '../../core/paths';
import type { DocKey } from '../../core/segment/segment';
import type { Vector } from '../../core/vector/vectors';

/** A doc's rows, in the order of its chunks. */
export interface DocRows {
  key: DocKey;
  vectors: Vector[];
}

/** Like a doc, a row knows no repo and no path. */
export interface RowId {
  key: DocKey;
  ordinal: number;
}

/** A file that keeps a doc's rows alive. */
export interface HeldFile {
  path: RepoPath;
  key: DocKey;
  chunkCount: number;
}

/** While the index cannot be reached, these and `write` reject with 'retriever-unavailable'. */
export interface ExternalReader {
  /** Finds the approximately nearest rows of all docs, or of those in `among`. Some may belong to no live file. */
  nearest(vector: Vector, count: number, among?: { keys: DocKey[]; chunks: number }): Promise<RowId[]>;
  /** The repos whose live files have all their rows. */
  filledRepos(): Promise<string[]>;
}

export interface ExternalIndex extends ExternalReader {
  /** Keeps these files' rows from being collected. Returns the docs whose rows are not there. */
  hold(repoId: string, files: readonly HeldFile[]): Promise<DocKey[]>;
  write(docs: readonly DocRows[]): Promise<void>;
  /** Releases the repo's other files, once its pointer has moved to a snapshot with these files. */
  releaseOthers(repoId: string, snapshot: string, files: readonly HeldFile[]): Promise<void>;
  forget(repoId: string): Promise<void>;
  /** However long the search takes, the rows that were live when it began stay in the index. */
  whileSearching<T>(search: () => Promise<T>): Promise<T>;
}
