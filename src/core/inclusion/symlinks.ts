/** Projects often keep one ignore file for several tools, and link to it. No other link is followed. */
import { folderOf, type RepoPath, resolveInside } from '../paths';

const MOST_LINKS = 8;

/** As in a commit, the text of a symlink is its target. */
export interface FileOrLink {
  text: string;
  isSymlink?: boolean;
}

/** Undefined if there is no such file, or if its links lead out of the source or in a circle. */
export async function textThroughLinks(
  path: RepoPath,
  read: (path: RepoPath) => Promise<FileOrLink | undefined>,
  linksLeft = MOST_LINKS,
): Promise<string | undefined> {
  const parts = path.split('/');
  // A link's target can itself lie in a linked folder.
  const shortest = linksLeft < MOST_LINKS ? 1 : parts.length;
  for (let depth = parts.length; depth >= shortest; depth--) {
    const link = parts.slice(0, depth).join('/');
    const found = await read(link);
    if (!found) continue;
    if (!found.isSymlink) return link === path ? found.text : undefined;
    const target = linksLeft > 0 && resolveInside(folderOf(link), [found.text, ...parts.slice(depth)].join('/'));
    return target ? textThroughLinks(target, read, linksLeft - 1) : undefined;
  }
  return undefined;
}
