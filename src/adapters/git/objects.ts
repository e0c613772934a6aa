import { TidemarkError } from '../../core/errors';
import type { Commit } from '../../core/freshness/distance';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { joinPath, type RepoPath } from '../../core/paths';
import type { FileAddress, SourceTree, TreeEntry } from '../../engine/ports';

export interface GitTreeEntry {
  name: string;
  kind: TreeEntry['kind'];
  mode: string;
  id: string;
}

/** Read access to git's objects, wherever they are kept. */
export interface GitObjects {
  commit(id: string): Promise<Commit & { tree: string }>;
  tree(id: string): Promise<GitTreeEntry[]>;
  blob(id: string): Promise<Uint8Array>;
  /** Returns plain data from which another thread can get the blob. */
  addressOf?(id: string): Promise<FileAddress>;
  /** Returns the blob's size, if that is known without reading it. */
  sizeOf?(id: string): number | undefined;
}

export function kindOfMode(mode: string): TreeEntry['kind'] {
  if (mode === '120000') return 'symlink';
  if (mode === '160000') return 'submodule';
  return mode.endsWith('40000') ? 'folder' : 'file';
}

/** Presents a commit's files below `top` as a source tree. A folder must be listed before its entries are used. */
export async function commitTree(
  objects: GitObjects,
  commit: string,
  whyAbsent: (blob: string) => Promise<SkipReason | undefined>,
  top: RepoPath = '',
): Promise<SourceTree> {
  let { tree } = await objects.commit(commit);
  for (const step of top ? top.split('/') : []) {
    const entry = (await objects.tree(tree)).find(({ name, kind }) => name === step && kind === 'folder');
    if (!entry) throw new TidemarkError('root-not-found', `There is no folder “${top}” in this ref.`);
    tree = entry.id;
  }
  const ids = new Map<RepoPath, string>([['', tree]]);
  const addressOf = objects.addressOf?.bind(objects);
  return {
    async list(folder) {
      const entries = await objects.tree(ids.get(folder) as string);
      for (const { name, id } of entries) ids.set(joinPath(folder, name), id);
      return entries.map(({ name, kind }) => ({ name, kind, tracked: true }));
    },
    folderId: (folder) => ids.get(folder),
    identify: async (path) => (await whyAbsent(ids.get(path) as string)) ?? (ids.get(path) as string),
    submoduleCommit: (path) => ids.get(path),
    read: ({ blob }) => objects.blob(blob),
    addressOf: addressOf && (({ blob }) => addressOf(blob)),
    sizeOf: ({ blob }) => objects.sizeOf?.(blob),
  };
}
