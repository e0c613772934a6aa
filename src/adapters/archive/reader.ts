export interface ArchiveEntry {
  name: string;
  size: number;
  modified: Date | undefined;
  kind: 'file' | 'folder' | 'symlink';
  /** The target of a symlink in a tar file. A zip file stores the target as the entry's content instead. */
  target?: string;
}

/** `admit` throws for an entry that is refused, and says whether its bytes are wanted. */
export type ArchiveReader = (
  file: Blob,
  admit: (entry: ArchiveEntry) => boolean,
) => Promise<{ contents: Map<string, Uint8Array<ArrayBuffer>>; comment: string }>;
