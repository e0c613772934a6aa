import { decodeText } from '../../core/inclusion/content';
import { type FolderRules, IGNORE_FILES } from '../../core/inclusion/scope';
import { folderOf, joinPath, type RepoPath, resolvePath } from '../../core/paths';
import type { SourceTree, TreeEntry } from '../ports';
import { entryAt } from './remote-layout';

/** `entries` is the folder's listing. */
export async function ignoreFilesIn(
  tree: SourceTree,
  folder: RepoPath,
  entries: readonly TreeEntry[],
): Promise<FolderRules['ignoreFiles']> {
  const texts: FolderRules['ignoreFiles'] = {};
  for (const name of IGNORE_FILES) {
    const entry = entries.find((one) => one.name === name && !one.unavailable);
    // Everything in a commit's tree is tracked, so its .gitignore files change nothing. Git follows no link to one.
    if (!entry || (name === '.gitignore' && (!tree.gitRules || entry.kind !== 'file'))) continue;
    const path = joinPath(folder, name);
    const bytes =
      entry.kind === 'symlink' ? await readLinked(tree, path) : entry.kind === 'file' && (await read(tree, path));
    if (bytes) texts[name] = decodeText(bytes);
  }
  return texts;
}

async function read(tree: SourceTree, path: RepoPath): Promise<Uint8Array | undefined> {
  const blob = await tree.identify(path);
  return typeof blob === 'string' ? tree.read({ path, blob }) : undefined;
}

/** Projects often keep one list for several tools, and link to it. In a commit, a link's content is its target. */
async function readLinked(tree: SourceTree, path: RepoPath): Promise<Uint8Array | undefined> {
  if (tree.readThroughLink) return tree.readThroughLink(path);
  const link = await read(tree, path);
  const target = link && resolvePath(folderOf(path), decodeText(link));
  return target && (await entryAt(tree, target))?.kind === 'file' ? read(tree, target) : undefined;
}
