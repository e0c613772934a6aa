/** Git's global ignore file: the one that `core.excludesFile` names, or else the default. */
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { GitSettings, type Setting } from './git-settings';

/** Git treats a setting with this prefix as absent if its file is missing. */
const OPTIONAL = ':(optional)';

export interface GlobalIgnore {
  /** The text of the file. It is empty if there is no such file. */
  rules: string;
  /**
   * `repo` if the repo's own config names the file, so that it is the same for every client. `user` if the choice
   * depends on `env`, which includes a path with `~` in the repo's config.
   */
  scope: Setting['scope'];
}

/** Takes HOME, PATH and git's variables only from `env`. `observe` is called for each file that affects the result. */
export async function globalIgnoreRules(
  checkoutTop: string,
  env: NodeJS.ProcessEnv,
  observe: (file: string) => unknown = () => {},
): Promise<GlobalIgnore> {
  const settings = new GitSettings(checkoutTop, env, observe);
  for (const { name, value, scope } of (await settings.all()).reverse()) {
    if (name !== 'core.excludesfile') continue;
    const isOptional = value.startsWith(OPTIONAL);
    const path = isOptional ? value.slice(OPTIONAL.length) : value;
    const expanded = settings.expandPath(path);
    const file = expanded && resolve(checkoutTop, expanded);
    const rules = settings.readText(file);
    if (!isOptional || (file && existsSync(file))) return { rules, scope: expanded === path ? scope : 'user' };
  }
  return { rules: settings.readText(settings.xdgFile('ignore')), scope: 'user' };
}
