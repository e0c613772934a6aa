/** Reads a folder with Node's synchronous calls, since a scan makes thousands and each takes microseconds. */
import { closeSync, type Dirent, openSync, readdirSync, readSync, realpathSync, type Stats, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, isAbsolute, resolve } from 'node:path';
import { TidemarkError } from '../../core/errors';
import { folderOf, type RepoPath } from '../../core/paths';
import { changedWhileRead, type Folder, type FolderEntry, type Folders } from '../folder/folder';
import { realFolder } from './checkout-top';
import { diskContextOf } from './disk-context';
import { DiskWatch } from './disk-watch';
import { fileComparer, Observations } from './observations';

/** Git's object files are not checked for changes: they are immutable, and a history query reads thousands. */
const GIT_OBJECT = /(^|\/)\.git\/(.*\/)?objects\/([0-9a-f]{2}\/|pack\/)/;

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
function unlessMissing<T>(path: string, work: () => T): T | undefined {
  try {
    return work();
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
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
      return { size: stats.size, modified: stats.mtimeMs, inode: { id: stats.ino, changed: stats.ctimeMs }, read };
    },
  };
}

function readRange(full: string, path: RepoPath, start: number, end: number): Uint8Array<ArrayBuffer> {
  const file = unlessMissing(path, () => openSync(full, 'r'));
  if (file === undefined) throw changedWhileRead(path);
  try {
    const bytes = new Uint8Array(Math.max(0, end - start));
    return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
  } finally {
    closeSync(file);
  }
}
