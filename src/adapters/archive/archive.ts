/** Unpacks and validates a whole .zip or .tar.gz in memory, so that a bad one is rejected before anything changes. */
import { partNotLoaded, TidemarkError } from '../../core/errors';
import { decodeText, MAX_FILE_BYTES } from '../../core/inclusion/content';
import { type RepoPath, tidyPath } from '../../core/paths';
import { isCommitId } from '../../core/source/remote-address';
import { byteSize, grouped } from '../../core/wording';
import { type Folder, type FolderFile, memoryFolder } from '../folder/folder';
import type { ArchiveEntry } from './reader';

const MAX_UNPACKED_BYTES = 2 ** 30;
const MAX_ARCHIVE_ENTRIES = 200_000;

export interface Unpacked {
  folder: Folder;
  /** Each file's modification time, or NaN if the archive has none. */
  times: Map<RepoPath, number>;
  /** The name of the archive's only top-level folder, which has been stripped from the paths. */
  top: string | undefined;
}

export async function unpackArchive(file: Blob, name: string): Promise<Unpacked> {
  const refuse = (why: string): TidemarkError => new TidemarkError('bad-archive', `${name} cannot be opened: ${why}`);
  const entries: ArchiveEntry[] = [];
  let unpacked = 0;
  const admit = (entry: ArchiveEntry): boolean => {
    if (/^([\\/]|[a-z]:[\\/])|(^|[\\/])\.\.([\\/]|$)/i.test(entry.name))
      throw refuse(`its entry “${entry.name}” points outside the archive.`);
    unpacked += entry.size;
    if (unpacked > MAX_UNPACKED_BYTES || entries.push(entry) > MAX_ARCHIVE_ENTRIES) {
      const limits = `${byteSize(MAX_UNPACKED_BYTES)} or ${grouped(MAX_ARCHIVE_ENTRIES)} entries`;
      throw new TidemarkError(
        'too-large',
        `${name} unpacks past the limit of ${limits}. Unpack it and open the folder instead.`,
      );
    }
    return entry.kind !== 'folder' && entry.size <= MAX_FILE_BYTES;
  };

  const [first, second] = new Uint8Array(await file.slice(0, 2).arrayBuffer());
  const [isZip, isGzip] = [first === 0x50 && second === 0x4b, first === 0x1f && second === 0x8b];
  if (!isZip && !isGzip) throw refuse('it is neither a .zip nor a .tar.gz.');
  const loading = isZip
    ? import('./zip').then(({ readZip }) => readZip)
    : import('./tar').then(({ readTarGz }) => readTarGz);
  const read = await loading.catch(() => Promise.reject(partNotLoaded()));
  const { contents, comment } = await read(file, admit).catch((error: unknown) => {
    throw error instanceof TidemarkError ? error : refuse('it is cut short or corrupt. Download it again.');
  });

  const kept = entries.filter(({ kind, name }) => kind !== 'folder' && tidyPath(name) && !name.startsWith('__MACOSX/'));
  const tops = new Set(kept.map(({ name }) => /^[^/]+\//.exec(tidyPath(name))?.[0] ?? ''));
  const [prefix = ''] = tops.size === 1 ? tops : [];
  const files = new Map<RepoPath, FolderFile | string>();
  const times: Unpacked['times'] = new Map();
  for (const { name, size, kind, modified, target } of kept) {
    const path = tidyPath(name).slice(prefix.length);
    const bytes = contents.get(name) ?? new Uint8Array();
    // `git archive` gives every file the same time, so times cannot show which files have changed.
    const content: FolderFile = { size, modified: Number.NaN, read: async (start, end) => bytes.subarray(start, end) };
    files.set(path, kind === 'symlink' ? (target ?? decodeText(bytes)) : content);
    times.set(path, modified?.getTime() ?? Number.NaN);
  }
  // `git archive` writes the commit id as the comment.
  const exportOf = isCommitId(comment) ? comment : undefined;
  return {
    folder: { ...memoryFolder(files), exportOf },
    times,
    top: prefix.slice(0, -1) || undefined,
  };
}
