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
  const found = await read(path);
  if (!found?.isSymlink) return found?.text;
  const target = linksLeft > 0 && resolveInside(folderOf(path), found.text);
  return target ? textThroughLinks(target, read, linksLeft - 1) : undefined;
}
