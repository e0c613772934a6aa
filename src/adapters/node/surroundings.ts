/** What lies around a folder on disk: the checkout that it is in, and git's settings for the user. */
import { execFile } from 'node:child_process';
import { existsSync, realpathSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join, relative, resolve, sep } from 'node:path';
import { promisify } from 'node:util';
import { decodeText } from '../../core/inclusion/content';
import type { Surroundings } from '../folder/folder';
import { checkoutTop } from './checkout-top';

const withSlashes = (path: string): string => path.replaceAll(sep, '/');

/** Only git knows all its config files and their conditions. Without git, or without the setting, its default holds. */
async function globalIgnoreRules(cwd: string, observe: (file: string) => unknown): Promise<string> {
  const configs = join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git');
  const asking = promisify(execFile)('git', ['config', '-z', '--show-origin', '--path', 'core.excludesFile'], { cwd });
  const [origin, named] = (await asking.catch(() => undefined))?.stdout.split('\0') ?? [];
  const file = resolve(cwd, named ?? join(configs, 'ignore'));
  const settings = [process.env.GIT_CONFIG_GLOBAL, origin?.replace(/^file:/, ''), join(homedir(), '.gitconfig')];
  try {
    for (const path of [...settings, join(configs, 'config'), file]) if (path) observe(resolve(cwd, path));
    return decodeText(await readFile(file));
  } catch {
    return '';
  }
}

/** `observe` is told of the files elsewhere whose change would change a scan. */
export function surroundingsOf(location: string, observe: (file: string) => unknown): Surroundings {
  const root = (): string => (existsSync(location) ? realpathSync.native(location) : location);
  return {
    placeInCheckout: () => withSlashes(relative(checkoutTop(root()), root())),
    locate: (from, target) => withSlashes(relative(root(), resolve(root(), from, target))),
    globalIgnoreRules: (top) => globalIgnoreRules(join(root(), top), observe),
  };
}
