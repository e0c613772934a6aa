/** What a build learns of a remote from its tree, besides its files. */
import { decodeText } from '../../core/inclusion/content';
import { fileName, folderOf, type RepoPath } from '../../core/paths';
import type { SkippedPath } from '../../core/snapshot/snapshot';
import { submoduleUrls } from '../../core/source/submodules';
import type { Submodule } from '../api';
import type { SourceTree, TreeEntry } from '../ports';

/** Lists every folder on the way down, since a tree can list a folder only after its parent. */
export async function entryAt(tree: SourceTree, path: RepoPath): Promise<TreeEntry | undefined> {
  const folder = folderOf(path);
  if (folder !== '' && (await entryAt(tree, folder))?.kind !== 'folder') return undefined;
  return (await tree.list(folder)).find(({ name }) => name === fileName(path));
}

/** On most hosts a file's URL looks like a folder's, so the root that was taken from a URL may be a file. */
export async function namesAFile(tree: SourceTree, root: RepoPath): Promise<boolean> {
  return root !== '' && (await entryAt(tree, root))?.kind === 'file';
}

export async function findSubmodules(
  tree: SourceTree,
  skipped: readonly SkippedPath[],
  url: string,
): Promise<Submodule[]> {
  const paths = skipped.filter(({ reason }) => reason.kind === 'submodule').map(({ path }) => path);
  const blob = paths.length > 0 && (await entryAt(tree, '.gitmodules')) && (await tree.identify('.gitmodules'));
  if (typeof blob !== 'string') return [];
  const urls = submoduleUrls(decodeText(await tree.read({ path: '.gitmodules', blob })), url);
  const found: Submodule[] = [];
  for (const path of paths) {
    const [url, commit] = [urls.get(path), (await entryAt(tree, path)) && tree.submoduleCommit?.(path)];
    if (url && commit) found.push({ path, url, commit });
  }
  return found;
}
