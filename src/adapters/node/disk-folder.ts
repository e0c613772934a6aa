/** A folder through Node's file system. */
import type { Dirent } from 'node:fs';
import { open, readdir, realpath, stat } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { TidemarkError } from '../../core/errors';
import { changedWhileRead, type Folder, type FolderEntry, type Folders } from '../folder/folder';

export const diskFolders: Folders = {
  nameOf: async (location) => basename(await realpath(location as string)),
  async isSame(a, b) {
    const [first, second] = await Promise.all([a, b].map((path) => realpath(path as string).catch(() => path)));
    return first === second;
  },
  open: (location) => diskFolder(location as string),
};

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code === 'ENOENT' || error.code === 'ENOTDIR') return undefined;
  throw new TidemarkError('source-missing', `Cannot read ${error.path} (${error.code}).`);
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
    list: async (path) =>
      (await readdir(join(root, path), { withFileTypes: true }).catch(unlessMissing))?.flatMap(entryOf),
    async open(path) {
      const stats = await stat(join(root, path)).catch(unlessMissing);
      if (!stats?.isFile()) return undefined;
      const read = async (start = 0, end = stats.size): Promise<Uint8Array<ArrayBuffer>> => {
        const handle = await open(join(root, path)).catch(unlessMissing);
        if (!handle) throw changedWhileRead(path);
        const bytes = new Uint8Array(Math.max(0, Math.min(end, stats.size) - start));
        const { bytesRead } = await handle.read(bytes, 0, bytes.length, start).finally(() => handle.close());
        return bytes.subarray(0, bytesRead);
      };
      return { size: stats.size, modified: stats.mtimeMs, read };
    },
  };
}
