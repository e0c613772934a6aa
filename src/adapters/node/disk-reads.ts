/** Reads the disk with Node's synchronous calls, since a scan makes thousands and each takes microseconds. */
import {
  closeSync,
  constants,
  fstatSync,
  lstatSync,
  openSync,
  readdirSync,
  readSync,
  type Stats,
  statSync,
} from 'node:fs';
import { resolve, sep } from 'node:path';
import { TidemarkError } from '../../core/errors';
import { tooLarge } from '../../core/inclusion/content';
import type { RepoPath } from '../../core/paths';
import { changedWhileRead, type FileFacts, type FolderEntry, type WholeFile } from '../folder/folder';

/** Since it was listed, a file may have become a symlink out of the folder, or a pipe that would block for ever. */
const AS_LISTED = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
const MISSING = ['ENOENT', 'ENOTDIR'];
const MISSING_OR_LINK = [...MISSING, 'ELOOP'];
/** Matches a path that may be absolute or may lead upwards. */
const NEEDS_RESOLVING = /^$|^[/\\]|:|\.\./;

/** `resolve` takes a third as long as a stat, and most paths do not need it. */
const fullPath = (root: string, path: string): string =>
  NEEDS_RESOLVING.test(path) || root.endsWith(sep) ? resolve(root, path) : root + sep + path;

/** The error's message may be stored and exported, so it contains no absolute path. */
function unlessMissing<T>(path: string, work: () => T, missing = MISSING): T | undefined {
  try {
    return work();
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (missing.includes(code as string)) return undefined;
    throw new TidemarkError('source-missing', `Cannot read ${path || 'the folder'} (${code}).`, { cause });
  }
}

/** Sockets, pipes and devices are left out: reading one could block for ever. */
export function listFolder(root: string, path: RepoPath): FolderEntry[] | undefined {
  const dirents = unlessMissing(path, () => readdirSync(fullPath(root, path), { withFileTypes: true }));
  if (!dirents) return undefined;
  const entries: FolderEntry[] = [];
  for (const dirent of dirents) {
    const kind = dirent.isFile() ? 'file' : dirent.isDirectory() ? 'folder' : dirent.isSymbolicLink() && 'symlink';
    if (kind) entries.push({ name: dirent.name, kind });
  }
  return entries;
}

/** Gives undefined for anything but a file. */
export function statFile(root: string, path: string): FileFacts | undefined {
  const look = (stat: typeof statSync): Stats | undefined =>
    unlessMissing(path, () => stat(fullPath(root, path), { throwIfNoEntry: false }));
  const own = look(lstatSync);
  if (!own?.isSymbolicLink()) return factsOf(own);
  const facts = factsOf(look(statSync));
  return facts && { ...facts, isLinked: true };
}

export function factsOf(stats: Stats | undefined): FileFacts | undefined {
  if (!stats?.isFile()) return undefined;
  const inode = { id: stats.ino, changed: stats.ctimeMs };
  return { size: stats.size, modified: stats.mtimeMs, inode, isLinked: stats.nlink > 1 };
}

export function readWholeFile(root: string, path: RepoPath, spare?: Uint8Array<ArrayBuffer>): WholeFile | undefined {
  const file = unlessMissing(path, () => openSync(fullPath(root, path), AS_LISTED), MISSING_OR_LINK);
  if (file === undefined) return undefined;
  try {
    const facts = factsOf(fstatSync(file));
    if (!facts || tooLarge(facts.size)) return facts && { facts, bytes: undefined };
    return { facts, bytes: fill(spare?.subarray(0, facts.size) ?? new Uint8Array(facts.size), file, 0) };
  } finally {
    closeSync(file);
  }
}

export function readRange(root: string, path: RepoPath, start: number, end: number): Uint8Array<ArrayBuffer> {
  const file = unlessMissing(path, () => openSync(fullPath(root, path), 'r'));
  if (file === undefined) throw changedWhileRead(path);
  try {
    return fill(new Uint8Array(Math.max(0, end - start)), file, start);
  } finally {
    closeSync(file);
  }
}

/** Gives fewer bytes only at the file's end. */
function fill(bytes: Uint8Array<ArrayBuffer>, file: number, start: number): Uint8Array<ArrayBuffer> {
  for (let done = 0; done < bytes.length; ) {
    const count = readSync(file, bytes, done, bytes.length - done, start + done);
    if (count === 0) return bytes.subarray(0, done);
    done += count;
  }
  return bytes;
}
