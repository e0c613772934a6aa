import type { Commit } from '../freshness/distance';
import type { RepoPath } from '../paths';
import type { BlobId } from '../snapshot/merkle';
import type { VersionText } from './version-text';

/** A commit, as a log shows it. */
export interface LogEntry extends Commit {
  /** The message after its subject. */
  body: string;
  email: string;
  authorTime: number;
  /** The known history ends at this commit, so it also represents all earlier ones. */
  isBoundary?: true;
}

/** One version of a file's content. A host can serve it by its id, or by its commit and path. */
export interface Blob {
  id: BlobId;
  commit: string;
  path: RepoPath;
  /** For a submodule, `id` is a commit in another repository. */
  isSubmodule?: boolean;
  isSymlink?: boolean;
}

/** The state of a file after a commit that changed it. */
export interface FileVersion {
  commit: LogEntry;
  path: RepoPath;
  /** This is undefined for a folder, or if the commit deleted the file. */
  blob: Blob | undefined;
  /** The versions that it was made from, in the order of the commit's parents. */
  parents: FileVersion[];
}

/** A path that differs between two states. */
export interface FileChange<Content = Blob> {
  path: RepoPath;
  /** This is set only for a rename. */
  oldPath?: RepoPath;
  before?: Content;
  after?: Content;
}

/** Reads texts that may have to be downloaded. Calling `fetch` with many at once saves requests. */
export interface Texts<Content = Blob> {
  fetch(contents: readonly Content[]): Promise<void>;
  /** Returns undefined if the content is binary or too large. */
  read(content: Content): Promise<VersionText | undefined>;
}

/** The line that git shows for a submodule. */
export function submoduleBytes({ id }: Blob): Uint8Array {
  return new TextEncoder().encode(`Subproject commit ${id}\n`);
}
