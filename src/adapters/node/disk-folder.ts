/** Reads a folder with Node's synchronous calls, since a scan makes thousands and each takes microseconds. */
import { createHash } from 'node:crypto';
import {
  closeSync,
  constants,
  type Dirent,
  fstatSync,
  openSync,
  readdirSync,
  readSync,
  realpathSync,
  type Stats,
  statSync,
} from 'node:fs';
import { homedir } from 'node:os';
import { basename, isAbsolute, resolve } from 'node:path';
import { TidemarkError } from '../../core/errors';
import { tooLarge } from '../../core/inclusion/content';
import { folderOf, type RepoPath } from '../../core/paths';
import {
  changedWhileRead,
  type FileFacts,
  type Folder,
  type FolderEntry,
  type Folders,
  type WholeFile,
} from '../folder/folder';
import { realFolder } from './checkout-top';
import { diskContextOf } from './disk-context';
import { DiskWatch } from './disk-watch';
import { fileComparer, Observations } from './observations';

/** Git's object files are not checked for changes: they are immutable, and a history query reads thousands. */
const GIT_OBJECT = /(^|\/)\.git\/(.*\/)?objects\/([0-9a-f]{2}\/|pack\/)/;

/** Since it was listed, a file may have become a symlink out of the folder, or a pipe that would block for ever. */
const AS_LISTED = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;

export function diskFolders({ watches }: { watches: boolean }): Folders {
  return {
    async find(given) {
      const typed = typeof given === 'string' ? given.replace(/^~(?=$|[/\\])/, homedir()) : '';
      if (!isAbsolute(typed)) throw new TidemarkError('bad-argument', 'Give the absolute path of a folder.');
      const path = realFolder(typed);
      return { name: basename(path), location: path, path };
    },
    isSame: async (a, b) => a === b || orNothing(() => realpathSync.native(b as string)) === a,
    open: (location) => diskFolder(location as string, watches),
    readWhole: async (location, path) => readWhole(location as string, path),
    blobIdOf: (bytes) => createHash('sha1').update(`blob ${bytes.length}\0`).update(bytes).digest('hex'),
  };
}

function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}

/** The error's message may be stored and exported, so it contains no absolute path. */
function unlessMissing<T>(path: string, work: () => T, alsoMissing?: string): T | undefined {
  try {
    return work();
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR' || (code && code === alsoMissing)) return undefined;
    throw new TidemarkError('source-missing', `Cannot read ${path || 'the folder'} (${code}).`, { cause });
  }
}

/** Sockets, pipes and devices are left out: reading one could block for ever. */
function entryOf(dirent: Dirent): FolderEntry[] {
  const kind = dirent.isSymbolicLink()
    ? 'symlink'
    : dirent.isDirectory()
      ? 'folder'
      : dirent.isFile()
        ? 'file'
        : undefined;
  return kind ? [{ name: dirent.name, kind }] : [];
}

const isSameListing = (a: FolderEntry[] | undefined, b: FolderEntry[] | undefined): boolean =>
  a?.length === b?.length && (a ?? []).every(({ name, kind }, i) => name === b?.[i].name && kind === b[i].kind);

function diskFolder(root: string, watches: boolean): Folder {
  const [listings, files] = [new Observations(), new Observations()];
  const watch = new DiskWatch(root);
  const stat = (path: RepoPath): Stats | undefined => {
    const full = resolve(root, path);
    const look = (): Stats | undefined => unlessMissing(path, () => statSync(full, { throwIfNoEntry: false }));
    return GIT_OBJECT.test(path) ? look() : files.observe(path, look, fileComparer);
  };
  return {
    location: root,
    diskContext: diskContextOf(root, stat),
    changes: async () => [...(await listings.changed()), ...(await files.changed())],
    watch: watches ? async (onChange) => watch.start(onChange) : undefined,
    async list(path) {
      const full = resolve(root, path);
      watch.include(path);
      return listings.observe(
        path,
        () => unlessMissing(path, () => readdirSync(full, { withFileTypes: true }))?.flatMap(entryOf),
        (seen) => (now) => isSameListing(seen, now),
      );
    },
    async open(path) {
      if (/(^|\/)(HEAD|refs\/heads\/.+)$/.test(path)) watch.include(folderOf(path));
      const stats = stat(path);
      if (!stats?.isFile()) return undefined;
      const read = async (start = 0, end = stats.size): Promise<Uint8Array<ArrayBuffer>> => {
        try {
          return readRange(resolve(root, path), path, start, Math.min(end, stats.size));
        } catch (error) {
          files.distrust(path);
          throw error;
        }
      };
      return { ...factsOf(stats), read };
    },
  };
}

function factsOf({ size, mtimeMs, ino, ctimeMs }: Stats): FileFacts {
  return { size, modified: mtimeMs, inode: { id: ino, changed: ctimeMs } };
}

function readWhole(root: string, path: RepoPath): WholeFile | undefined {
  const file = unlessMissing(path, () => openSync(`${root}/${path}`, AS_LISTED), 'ELOOP');
  if (file === undefined) return undefined;
  try {
    const stats = fstatSync(file);
    if (!stats.isFile()) return undefined;
    return { ...factsOf(stats), bytes: tooLarge(stats.size) ? undefined : readAt(file, 0, stats.size) };
  } finally {
    closeSync(file);
  }
}

/** Gives fewer bytes only at the file's end. */
function readAt(file: number, start: number, length: number): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(length);
  for (let done = 0; done < length; ) {
    const count = readSync(file, bytes, done, length - done, start + done);
    if (count === 0) return bytes.subarray(0, done);
    done += count;
  }
  return bytes;
}

function readRange(full: string, path: RepoPath, start: number, end: number): Uint8Array<ArrayBuffer> {
  const file = unlessMissing(path, () => openSync(full, 'r'));
  if (file === undefined) throw changedWhileRead(path);
  try {
    return readAt(file, start, Math.max(0, end - start));
  } finally {
    closeSync(file);
  }
}
