/** What lies around a folder on disk: the checkout that it is in, and git's settings for the user. */
import { execFile } from 'node:child_process';
import { existsSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { basename, dirname, join, relative, resolve, sep } from 'node:path';
import { promisify } from 'node:util';
import { decodeText } from '../../core/inclusion/content';
import type { Surroundings } from '../folder/folder';

const withSlashes = (path: string): string => path.replaceAll(sep, '/');

function isCheckoutTop(folder: string): boolean {
  const dotGit = join(folder, '.git');
  const isLink = statSync(dotGit, { throwIfNoEntry: false })?.isFile();
  const link = isLink ? /^gitdir: (.+)/.exec(readFileSync(dotGit, 'utf8'))?.[1] : undefined;
  return existsSync(resolve(folder, link ?? '.git', 'HEAD'));
}

/** The top of the checkout that holds a folder, or the folder itself if none does. `folder` is a real path. */
export function checkoutTop(folder: string): string {
  for (let above = folder; basename(above) !== '.git'; above = dirname(above)) {
    if (isCheckoutTop(above)) return above;
    if (above === dirname(above)) break;
  }
  return folder;
}

/** Only git knows all its config files and their conditions. Without git, or without the setting, its default holds. */
async function globalIgnoreFile(cwd: string): Promise<string> {
  const asking = promisify(execFile)('git', ['config', '--path', '--get', 'core.excludesFile'], { cwd });
  const named = (await asking.catch(() => undefined))?.stdout.trim();
  return resolve(cwd, named ?? join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', 'ignore'));
}

export function surroundingsOf(location: string): Surroundings {
  const root = (): string => (existsSync(location) ? realpathSync.native(location) : location);
  return {
    placeInCheckout: () => withSlashes(relative(checkoutTop(root()), root())),
    locate: (from, target) => withSlashes(relative(root(), resolve(root(), from, target))),
    globalIgnoreRules: async (top) => readFile(await globalIgnoreFile(join(root(), top))).then(decodeText, () => ''),
  };
}
