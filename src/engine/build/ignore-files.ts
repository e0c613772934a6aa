import { decodeText } from '../../core/inclusion/content';
import { type FolderRules, IGNORE_FILES } from '../../core/inclusion/scope';
import { type FileOrLink, textThroughLinks } from '../../core/inclusion/symlinks';
import { joinPath, type RepoPath } from '../../core/paths';
import type { SourceTree, TreeEntry } from '../ports';
import { entryAt } from './remote-layout';

/** Reads the ignore files among a folder's `entries`. */
export async function ignoreFilesIn(
  tree: SourceTree,
  folder: RepoPath,
  entries: readonly TreeEntry[],
): Promise<FolderRules['ignoreFiles']> {
  const texts: FolderRules['ignoreFiles'] = {};
  for (const name of IGNORE_FILES) {
    const entry = entries.find((one) => one.name === name && !one.unavailable);
    // All of a commit's files are tracked, so .gitignore has no effect there. Git also skips a symlinked .gitignore.
    if (!entry || (name === '.gitignore' && (!tree.gitRules || entry.kind !== 'file'))) continue;
    const path = joinPath(folder, name);
    const readTarget = async (at: RepoPath): Promise<FileOrLink | undefined> =>
      tree.readFileOrLink ? tree.readFileOrLink(at) : read(tree, at, await entryAt(tree, at));
    const text =
      entry.kind === 'symlink' ? await textThroughLinks(path, readTarget) : (await read(tree, path, entry))?.text;
    if (text !== undefined) texts[name] = text;
  }
  return texts;
}

async function read(tree: SourceTree, path: RepoPath, entry: TreeEntry | undefined): Promise<FileOrLink | undefined> {
  const isSymlink = entry?.kind === 'symlink';
  const blob = (isSymlink || entry?.kind === 'file') && (await tree.identify(path));
  return typeof blob === 'string' ? { text: decodeText(await tree.read({ path, blob })), isSymlink } : undefined;
}
