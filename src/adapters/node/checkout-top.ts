import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { TidemarkError } from '../../core/errors';
import { gitDirLink } from '../../core/source/git-config';

export function realFolder(path: string): string {
  const stats = existsSync(path) ? statSync(path) : undefined;
  if (!stats) throw new TidemarkError('source-missing', `${path} does not exist. Give the path of a folder.`);
  if (!stats.isDirectory())
    throw new TidemarkError('bad-argument', `${path} is a file, not a folder. Give the folder that holds it.`);
  return realpathSync.native(path);
}

/** Returns the git directory of the checkout whose root is `folder`, or undefined if it is not such a root. */
export function gitDirOf(folder: string): string | undefined {
  const dotGit = join(folder, '.git');
  const isLink = statSync(dotGit, { throwIfNoEntry: false })?.isFile();
  const link = isLink ? gitDirLink(readFileSync(dotGit, 'utf8')) : undefined;
  const gitDir = resolve(folder, link ?? '.git');
  return existsSync(join(gitDir, 'HEAD')) ? gitDir : undefined;
}

/** Returns the root of the checkout that contains `folder`, or else `folder`, which must have its symlinks resolved. */
export function checkoutTop(folder: string): string {
  for (let above = folder; basename(above) !== '.git'; above = dirname(above)) {
    if (gitDirOf(above)) return above;
    if (above === dirname(above)) break;
  }
  return folder;
}
