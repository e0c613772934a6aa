/** Getting folders and archives from the user: pickers, drops and permissions, which only the page can handle. */

import { isOnDaemon } from '../../client/host';
import { tidemark, uploadOf } from '../../client/page-api';
import { navigate, view } from '../../client/view';
import { TidemarkError } from '../../core/errors';
import { MAGIC } from '../../core/index-file';
import type { Repo } from '../../engine/api';
import { openLinkIn } from '../sharing/land';
import { addWithReplacePrompt } from './confirmations';
import { mayIndexPrivateCode } from './private-code';

declare global {
  var showDirectoryPicker: ((options: { id: string; mode: 'read' }) => Promise<FileSystemDirectoryHandle>) | undefined;
  interface DataTransferItem {
    getAsFileSystemHandle?(): Promise<FileSystemHandle | null>;
  }
  interface FileSystemHandle {
    requestPermission(options: { mode: 'read' }): Promise<PermissionState>;
  }
}

/** Shows a new repo: in the view of a pending shared link, or else on its home page, unless a file is open. */
export function showAdded(repo: Repo | undefined): void {
  const { repo: address, index, file } = view.get();
  if (repo && (address || index)) openLinkIn(repo);
  else if (repo && !file) navigate({ in: repo.id }, { replace: true });
}

/** Resolves to an empty list if the user cancels. */
export function chooseFiles(settings: Partial<Pick<HTMLInputElement, 'accept' | 'webkitdirectory'>>): Promise<File[]> {
  const input = Object.assign(document.createElement('input'), { type: 'file' }, settings);
  input.click();
  return new Promise((resolve) => {
    for (const event of ['change', 'cancel']) input.addEventListener(event, () => resolve([...(input.files ?? [])]));
  });
}

export async function pickFolder(): Promise<Repo | undefined> {
  if (!globalThis.showDirectoryPicker) return pickUpload();
  if (!(await mayIndexPrivateCode())) return undefined;
  const handle = await globalThis.showDirectoryPicker({ id: 'tidemark', mode: 'read' }).catch((error: Error) => {
    if (error.name !== 'AbortError') throw error;
  });
  return handle ? tidemark.addFolder(handle) : undefined;
}

export async function pickUpload(into?: string): Promise<Repo | undefined> {
  if (!(await mayIndexPrivateCode())) return undefined;
  const files = await chooseFiles({ webkitdirectory: true });
  return files.length > 0
    ? addWithReplacePrompt((options) => tidemark.addLocal(uploadOf(files), { ...options, into }))
    : undefined;
}

export async function pickArchive(repoId?: string): Promise<Repo | undefined> {
  if (!(await mayIndexPrivateCode())) return undefined;
  const [file] = await chooseFiles({ accept: '.zip,.gz,.tgz,.tidemark' });
  return file && addFile(file, repoId);
}

async function addFile(file: File, into?: string): Promise<Repo | undefined> {
  const isIndex = file.name.endsWith('.tidemark') || (await file.slice(0, MAGIC.length).text()) === MAGIC;
  return addWithReplacePrompt((options) =>
    isIndex
      ? tidemark.importIndex(file, { ...options, into })
      : tidemark.addLocal({ kind: 'archive', file }, { ...options, into }),
  );
}

export async function reconnect(repoId: string): Promise<Repo> {
  const handle = (await tidemark.folderLocation(repoId)) as FileSystemDirectoryHandle;
  if ((await handle.requestPermission({ mode: 'read' })) === 'granted') return tidemark.addFolder(handle);
  throw new TidemarkError(
    'no-permission',
    `Access to ${handle.name} was not granted. Try again, or drop the folder here.`,
  );
}

/** Must be called within the drop event, after which its items are gone. */
export async function addDropped({ items }: DataTransfer): Promise<(Repo | undefined)[]> {
  const dropped = [...items]
    .filter(({ kind }) => kind === 'file')
    .map((item) => ({
      entry: item.webkitGetAsEntry(),
      file: item.getAsFile(),
      pending: item.getAsFileSystemHandle?.(),
    }));
  if (!(await mayIndexPrivateCode())) return [];
  return Promise.all(
    dropped.map(async ({ entry, file, pending }) => {
      if (!entry?.isDirectory) return addFile(file as File);
      if (isOnDaemon)
        throw new TidemarkError(
          'bad-argument',
          'A browser does not tell where a dropped folder is. Type its path under Add repo.',
        );
      const handle = await pending;
      if (handle) return tidemark.addFolder(handle as FileSystemDirectoryHandle);
      const files = await filesUnder(entry);
      return addWithReplacePrompt((options) => tidemark.addLocal({ kind: 'upload', files }, options));
    }),
  );
}

async function filesUnder(entry: FileSystemEntry): Promise<[string, File][]> {
  if (entry.isFile)
    return [
      [
        entry.fullPath.slice(1),
        await new Promise<File>((resolve, reject) => (entry as FileSystemFileEntry).file(resolve, reject)),
      ],
    ];
  const reader = (entry as FileSystemDirectoryEntry).createReader();
  const found: [string, File][][] = [];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((resolve, reject) => reader.readEntries(resolve, reject));
    if (batch.length === 0) return found.flat();
    found.push(...(await Promise.all(batch.map(filesUnder))));
  }
}
