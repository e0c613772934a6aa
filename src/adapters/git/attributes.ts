/** Reads just enough of gitattributes(5) to tell whether git transforms a file's bytes when it stores them. */
import { Patterns } from '../../core/inclusion/patterns';
import type { RepoPath } from '../../core/paths';

/** Line-end conversion and Git LFS do not count, because Tidemark can compare such files without running git. */
const SETS_FILTER = /\s(filter=(?!lfs(\s|$))|working-tree-encoding=|ident(\s|$))/;
const UNSETS_FILTER = /\s[-!]filter(\s|$)/;

/** `files` are the attribute files, from the least to the most specific. */
export function hasFilter(path: RepoPath, files: readonly { folder: RepoPath; text: string | undefined }[]): boolean {
  const matches = files.map(({ folder, text = '' }) => {
    const lines = text.split('\n').flatMap((line) => {
      const [pattern] = line.trim().split(/\s/);
      return SETS_FILTER.test(line) ? pattern : UNSETS_FILTER.test(line) ? `!${pattern}` : [];
    });
    return Patterns.of(lines.join('\n'), '', folder).match(path, false);
  });
  return matches.findLast(Boolean)?.ignored ?? false;
}
