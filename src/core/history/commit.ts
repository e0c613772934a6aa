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
  /** The known history stops here, so it stands for all that came before it too. */
  isBoundary?: true;
}

/** One content of a file. A host can give it by its id, or by its commit and path. */
export interface Blob {
  id: BlobId;
  commit: string;
  path: RepoPath;
  /** Its id is that of a commit in another repository. */
  isSubmodule?: boolean;
  isSymlink?: boolean;
}

/** A file as a commit that changed it left it. */
export interface FileVersion {
  commit: LogEntry;
  path: RepoPath;
  /** None where the commit deleted it, and for a folder. */
  blob: Blob | undefined;
  /** The versions that it was made from, in the order of the commit's parents. */
  parents: FileVersion[];
}

/** A path that differs between two states. */
export interface FileChange<Content = Blob> {
  path: RepoPath;
  /** For a rename. */
  oldPath?: RepoPath;
  before?: Content;
  after?: Content;
}

/** Texts that may have to be downloaded. Asking for many at once spares requests. */
export interface Texts<Content = Blob> {
  fetch(contents: readonly Content[]): Promise<void>;
  /** Undefined for what is not text, or is too large. */
  read(content: Content): Promise<VersionText | undefined>;
}

/** The line that git shows for a submodule. */
export function submoduleBytes({ id }: Blob): Uint8Array {
  return new TextEncoder().encode(`Subproject commit ${id}\n`);
}
