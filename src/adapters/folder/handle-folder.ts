/** Reads a folder through the browser's File System Access API. */
import { remembered } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { blobIdOf } from '../../core/object-id';
import { fileName, folderOf, joinPath, type RepoPath } from '../../core/paths';
import {
  blobFile,
  changedWhileRead,
  type Folder,
  type FolderChange,
  type FolderEntry,
  type FolderFile,
  type Folders,
  readWhole,
  UNKNOWN_NAME,
} from './folder';

interface ChangeRecord {
  type: string;
  changedHandle?: FileSystemHandle | null;
  relativePathComponents: string[];
  relativePathMovedFrom?: string[] | null;
}

declare const FileSystemObserver:
  | (new (
      callback: (records: ChangeRecord[]) => void,
    ) => { observe(handle: FileSystemHandle, options: object): Promise<void>; disconnect(): void })
  | undefined;

/** The files of one message share their root's handle, and so the handles of the folders below it. */
const openedForReading = new WeakMap<FileSystemDirectoryHandle, Folder>();

export const handleFolders: Folders = {
  async find(location) {
    if (location instanceof FileSystemDirectoryHandle) return { name: location.name, location };
    throw new TidemarkError(
      'bad-argument',
      'That is not a folder. Give a FileSystemDirectoryHandle, as the folder picker does.',
    );
  },
  isSame: (a, b) => (a as FileSystemHandle).isSameEntry(b as FileSystemHandle).catch(() => false),
  open: (location) => new HandleFolder(location as FileSystemDirectoryHandle),
  readWhole(location, path) {
    const root = location as FileSystemDirectoryHandle;
    return readWhole(
      remembered(openedForReading, root, () => new HandleFolder(root)),
      path,
    );
  },
  blobIdOf,
};

class HandleFolder implements Folder {
  readonly location: FileSystemDirectoryHandle;
  /** A handle refers to a path, so a cached one never goes stale, and it saves a round trip. */
  readonly #handles = new Map<string, FileSystemHandle>();

  constructor(root: FileSystemDirectoryHandle) {
    this.location = root;
  }

  list(path: RepoPath): Promise<FolderEntry[] | undefined> {
    return this.#reading(path, async () => {
      const entries: FolderEntry[] = [];
      for await (const handle of (await this.#folder(path)).values()) {
        // Chromium gives a name that is not UTF-8 as an empty one, with a handle that leads back to this folder.
        if (handle.name) this.#handles.set(`${handle.kind} ${joinPath(path, handle.name)}`, handle);
        entries.push({ name: handle.name || UNKNOWN_NAME, kind: handle.kind === 'file' ? 'file' : 'folder' });
      }
      return entries;
    });
  }

  open(path: RepoPath): Promise<FolderFile | undefined> {
    return this.#reading(path, async () => {
      const known = this.#handles.get(`file ${path}`) as FileSystemFileHandle | undefined;
      const file = await (
        known ?? (await (await this.#folder(folderOf(path))).getFileHandle(fileName(path)))
      ).getFile();
      // A time in whole seconds was probably set by an archive or a build tool, so it can survive an edit.
      const { read, ...stat } = blobFile(file, file.lastModified % 1000 === 0 ? Number.NaN : file.lastModified);
      // The browser refuses to read a file that has changed since it was opened.
      return { ...stat, read: (start, end) => read(start, end).catch(() => Promise.reject(changedWhileRead(path))) };
    });
  }

  /** Chromium leaves names such as `aux.js` out of listings, and refuses them as arguments. */
  async hides(path: RepoPath): Promise<boolean> {
    const parent = await this.#folder(folderOf(path));
    return parent.getFileHandle(fileName(path)).then(
      () => false,
      (error: unknown) => error instanceof TypeError,
    );
  }

  async watch(onChange: (change: FolderChange) => void, onLost: () => void): Promise<(() => void) | undefined> {
    if (typeof FileSystemObserver === 'undefined') return undefined;
    const observer = new FileSystemObserver((records) => {
      for (const { type, changedHandle, relativePathComponents, relativePathMovedFrom } of records) {
        if (type === 'errored') return onLost();
        const isFolder = changedHandle?.kind === 'directory';
        if (relativePathMovedFrom) onChange({ path: relativePathMovedFrom.join('/'), isFolder });
        onChange({ path: type === 'unknown' ? '' : relativePathComponents.join('/'), isFolder });
      }
    });
    await observer.observe(this.location, { recursive: true });
    return () => observer.disconnect();
  }

  async #folder(path: RepoPath): Promise<FileSystemDirectoryHandle> {
    if (path === '') return this.location;
    const known = this.#handles.get(`directory ${path}`) as FileSystemDirectoryHandle | undefined;
    const handle = known ?? (await (await this.#folder(folderOf(path))).getDirectoryHandle(fileName(path)));
    this.#handles.set(`directory ${path}`, handle);
    return handle;
  }

  async #isPermitted(): Promise<boolean> {
    const root: FileSystemDirectoryHandle & { queryPermission?(): Promise<PermissionState> } = this.location;
    return (await root.queryPermission?.()) === 'granted';
  }

  async #reading<T>(path: RepoPath, read: () => Promise<T>): Promise<T | undefined> {
    try {
      return await read();
    } catch (error) {
      const { name, message } = error as Error;
      if (name === 'NotFoundError' || name === 'TypeMismatchError') return undefined;
      // The same errors occur when the OS denies access to a single entry, so the permission itself is checked.
      if ((name === 'NotAllowedError' || name === 'SecurityError') && !(await this.#isPermitted())) {
        throw new TidemarkError(
          'no-permission',
          `The browser's permission to read ${this.location.name} has lapsed. Reconnect the folder.`,
          { cause: error },
        );
      }
      throw new TidemarkError('source-missing', `Cannot read ${joinPath(this.location.name, path)}: ${message}`);
    }
  }
}
