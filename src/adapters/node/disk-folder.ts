/** A folder through Node's file system. */
import type { Dirent } from 'node:fs';
import { open, readdir, realpath, stat } from 'node:fs/promises';
import { basename, resolve } from 'node:path';
import { TidemarkError } from '../../core/errors';
import { changedWhileRead, type Folder, type FolderEntry, type Folders } from '../folder/folder';
import { surroundingsOf } from './surroundings';

export const diskFolders: Folders = {
  nameOf: async (location) => basename(await realpath(location as string)),
  async isSame(a, b) {
    const [first, second] = await Promise.all([a, b].map((path) => realpath(path as string).catch(() => path)));
    return first === second;
  },
  open: (location) => diskFolder(location as string),
};

/** The message may be stored and exported, so it holds no path of the machine. */
function unlessMissing(path: string): (error: NodeJS.ErrnoException) => undefined {
  return (cause) => {
    const { code } = cause;
    if (code === 'ENOENT' || code === 'ENOTDIR') return undefined;
    throw new TidemarkError('source-missing', `Cannot read ${path || 'the folder'} (${code}).`, { cause });
  };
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

function diskFolder(root: string): Folder {
  return {
    surroundings: surroundingsOf(root),
    list: async (path) =>
      (await readdir(resolve(root, path), { withFileTypes: true }).catch(unlessMissing(path)))?.flatMap(entryOf),
    async open(path) {
      const stats = await stat(resolve(root, path)).catch(unlessMissing(path));
      if (!stats?.isFile()) return undefined;
      const read = async (start = 0, end = stats.size): Promise<Uint8Array<ArrayBuffer>> => {
        const handle = await open(resolve(root, path)).catch(unlessMissing(path));
        if (!handle) throw changedWhileRead(path);
        const bytes = new Uint8Array(Math.max(0, Math.min(end, stats.size) - start));
        const { bytesRead } = await handle.read(bytes, 0, bytes.length, start).finally(() => handle.close());
        return bytes.subarray(0, bytesRead);
      };
      return { size: stats.size, modified: stats.mtimeMs, inode: { id: stats.ino, changed: stats.ctimeMs }, read };
    },
  };
}
