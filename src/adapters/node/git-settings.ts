/**
 * Git's settings for one checkout, read from its config files in the order that git-config(1) gives. Git itself is not
 * asked: on Windows, a program is looked for in the working directory first, so a repo could supply its own.
 */

import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { decodeText } from '../../core/inclusion/content';
import { type GitSetting, gitConfigEntries, parseGitConfig } from '../../core/source/git-config';
import { refsInTable } from '../git/reftable';
import { gitDirOf } from './checkout-top';
import { realPath, withSlashes } from './disk-paths';
import { trustedPath } from './program-path';

const IS_WINDOWS = process.platform === 'win32';
/** Git stops at the same depth. */
const DEEPEST_INCLUDE = 10;
/** Files that include each other several times would otherwise be read for hours. */
const MOST_INCLUDES = 1000;
/** The form in which `git -c` passes settings to a hook: `'name'='value'`, or `'name=value'` before git 2.31. */
const PARAMETER = /'([^'=]+)(?:'='|=)((?:[^']|'\\['!]')*)'/g;

export interface Setting {
  name: string;
  value: string;
  /** The scope is `repo` if the setting is the same for every user of the checkout. */
  scope: 'repo' | 'user';
}

const isTrue = (value: string | undefined): boolean => !/^(|0|false|no|off)$/i.test(value ?? '');
const escapeGlob = (path: string): string => path.replace(/[*?[\]\\]/g, '\\$&');
const andAllBelow = (glob: string): string => glob.replace(/\/$/, '/**/*');

/** Git's globs have only `*`, `**`, `?` and `[…]`, so picomatch's other special characters are escaped. */
async function matchesAny(glob: string, texts: readonly string[], nocase = false): Promise<boolean> {
  const { default: picomatch } = await import('picomatch');
  // The library reads `//` as one slash, and lets `a/**` match `a`.
  const fillEmptyParts = (text: string): string => text.replace(/\/(?=\/)/g, '/\u{e000}');
  const plain = fillEmptyParts(andAllBelow(glob.replace(/\/\*\*$/, '/'))).replace(/\\.|([(){}|+@"])/g, (all, sign) =>
    sign ? `\\${sign}` : all,
  );
  const options = { dot: true, nocase, nonegate: true, noextglob: true, posix: true, windows: false };
  return glob !== '' && texts.some((text) => picomatch.isMatch(fillEmptyParts(text), plain, options));
}

export class GitSettings {
  readonly #top: string;
  readonly #env: NodeJS.ProcessEnv;
  readonly #observe: (file: string) => unknown;
  readonly #gitDir: string | undefined;
  #includes = 0;
  #remoteUrls: Promise<string[]> | undefined;

  /** `observe` is called before each file is read, even one that is missing. */
  constructor(checkoutTop: string, env: NodeJS.ProcessEnv, observe: (file: string) => unknown) {
    this.#top = checkoutTop;
    this.#env = env;
    this.#observe = observe;
    this.#gitDir = gitDirOf(checkoutTop);
  }

  /** Returns every setting in order of precedence, lowest first. */
  all(): Promise<Setting[]> {
    return this.#collect(false);
  }

  /** Returns '' for a file that is missing or unreadable, and for a pipe or device, which could block for ever. */
  readText(file: string | undefined): string {
    try {
      if (!file) return '';
      this.#observe(file);
      return statSync(file, { throwIfNoEntry: false })?.isFile() ? decodeText(readFileSync(file)) : '';
    } catch {
      return '';
    }
  }

  /** Returns the path of a file in `$XDG_CONFIG_HOME/git`. */
  xdgFile(name: string): string | undefined {
    const configHome = this.#env.XDG_CONFIG_HOME || (this.#home && join(this.#home, '.config'));
    return configHome && resolve(this.#top, configHome, 'git', name);
  }

  /** Expands `~`, `~user` and `%(prefix)`. Undefined if that home folder is not known. */
  expandPath(path: string): string | undefined {
    if (path.startsWith('%(prefix)/')) return path.replace('%(prefix)', () => this.#gitPrefix());
    const [tilde, user] = /^~([^/]*)/.exec(path) ?? [];
    if (!tilde) return path;
    const home = user ? this.#homeOf(user) : this.#home;
    return home && home + path.slice(tilde.length);
  }

  get #home(): string | undefined {
    const { HOME, HOMEDRIVE, HOMEPATH, USERPROFILE } = this.#env;
    if (HOME || !IS_WINDOWS) return HOME;
    return HOMEDRIVE && HOMEPATH && existsSync(HOMEDRIVE + HOMEPATH) ? HOMEDRIVE + HOMEPATH : USERPROFILE;
  }

  /** macOS does not list its users in /etc/passwd, and keeps their homes side by side. */
  #homeOf(user: string): string | undefined {
    const accounts = this.readText('/etc/passwd').split('\n');
    const listed = accounts.find((line) => line.startsWith(`${user}:`))?.split(':')[5];
    return listed ?? (this.#home && join(dirname(this.#home), user));
  }

  /** Where the user's git is installed, which decides where its system-wide config is. */
  #gitPrefix(): string {
    const program = IS_WINDOWS ? 'git.exe' : 'git';
    const bin = trustedPath(this.#env, [this.#top]).find((folder) => existsSync(join(folder, program)));
    return dirname(bin ?? '/usr/bin').replace(/\\(mingw\d+|clangarm64|usr)$/i, '');
  }

  #userFiles(): (string | undefined)[] {
    const { GIT_CONFIG_NOSYSTEM, GIT_CONFIG_SYSTEM, GIT_CONFIG_GLOBAL } = this.#env;
    const system = (): string => join(this.#gitPrefix().replace(/^\/usr$/, '/'), 'etc/gitconfig');
    return [
      isTrue(GIT_CONFIG_NOSYSTEM) ? undefined : (GIT_CONFIG_SYSTEM ?? system()),
      ...(GIT_CONFIG_GLOBAL === undefined
        ? [this.xdgFile('config'), this.expandPath('~/.gitconfig')]
        : [GIT_CONFIG_GLOBAL]),
    ];
  }

  #repoFiles(): string[] {
    if (!this.#gitDir) return [];
    const shared = resolve(this.#gitDir, this.readText(join(this.#gitDir, 'commondir')).trim(), 'config');
    const hasOwnConfig = isTrue(parseGitConfig(this.readText(shared)).get('extensions.worktreeconfig'));
    return hasOwnConfig ? [shared, join(this.#gitDir, 'config.worktree')] : [shared];
  }

  #fromVariables(): GitSetting[] {
    const env = this.#env;
    const given: GitSetting[] = [];
    for (let i = 0; i < Number(env.GIT_CONFIG_COUNT) && env[`GIT_CONFIG_KEY_${i}`]; i++)
      given.push([env[`GIT_CONFIG_KEY_${i}`] ?? '', env[`GIT_CONFIG_VALUE_${i}`] ?? '']);
    for (const [, name, value] of (env.GIT_CONFIG_PARAMETERS ?? '').matchAll(PARAMETER))
      given.push([name, value.replace(/'\\(.)'/g, '$1')]);
    // Only the subsection of a name keeps its letter case.
    return given.map(([name, value]) => [name.replace(/^[^.]+|[^.]+$/g, (part) => part.toLowerCase()), value]);
  }

  /** A `hasconfig:` condition depends on the remotes in all files, so a first pass without it collects them. */
  async #collect(isFirstPass: boolean): Promise<Setting[]> {
    const settings: Setting[] = [];
    const add = async (entries: GitSetting[], scope: Setting['scope'], folder: string, depth = 0): Promise<void> => {
      for (const [name, value] of entries) {
        settings.push({ name, value, scope });
        const [isInclude, condition] = /^include(?:if\.(.*))?\.path$/.exec(name) ?? [];
        if (!isInclude || depth === DEEPEST_INCLUDE || ++this.#includes > MOST_INCLUDES) continue;
        if (condition !== undefined && !(await this.#holds(condition, folder, isFirstPass))) continue;
        const dependsOnUser = /^[~%]/.test(value) || /^(gitdir(\/i)?:~|hasconfig:)/.test(condition ?? '');
        await addFile(this.expandPath(value), dependsOnUser ? 'user' : scope, folder, depth + 1);
      }
    };
    const addFile = async (path: string | undefined, scope: Setting['scope'], from: string, depth = 0) => {
      const file = path && resolve(from, path);
      if (file) await add(gitConfigEntries(this.readText(file)), scope, dirname(file), depth);
    };
    for (const file of this.#userFiles()) await addFile(file, 'user', this.#top);
    for (const file of this.#repoFiles()) await addFile(file, 'repo', this.#top);
    await add(this.#fromVariables(), 'user', this.#top);
    return settings;
  }

  /** `folder` is the folder of the config file that contains the condition. */
  async #holds(condition: string, folder: string, isFirstPass: boolean): Promise<boolean> {
    const [, kind, glob] = /^(gitdir|gitdir\/i|onbranch|hasconfig:remote\.\*\.url):(.*)/.exec(condition) ?? [];
    if (!kind || !this.#gitDir) return false;
    if (kind === 'onbranch') return matchesAny(glob, this.#branch(this.#gitDir));
    if (kind.startsWith('gitdir')) {
      const spellings = [this.#gitDir, realPath(this.#gitDir)].map(withSlashes);
      return matchesAny(this.#gitDirGlob(glob, folder), spellings, kind === 'gitdir/i');
    }
    if (isFirstPass) return false;
    this.#remoteUrls ??= this.#collect(true).then((settings) =>
      settings.filter(({ name }) => /^remote\..+\.url$/.test(name)).map(({ value }) => value),
    );
    return !glob.endsWith('/') && matchesAny(glob, await this.#remoteUrls);
  }

  #gitDirGlob(glob: string, folder: string): string {
    const [start] = /^(\.|~[^/]*|%\(prefix\))\//.exec(glob) ?? [];
    if (!start) return isAbsolute(glob) ? glob : `**/${glob}`;
    const base = start === './' ? folder : this.expandPath(start);
    return base ? `${escapeGlob(withSlashes(realPath(base))).replace(/\/$/, '')}/${glob.slice(start.length)}` : '';
  }

  /** Returns the checked-out branch as a one-item list, which is empty if HEAD is detached. */
  #branch(gitDir: string): string[] {
    let head = this.readText(join(gitDir, 'HEAD'));
    for (const table of this.readText(join(gitDir, 'reftable/tables.list')).match(/.+/g) ?? [])
      head = new Map(refsInTable(readFileSync(join(gitDir, 'reftable', table)))).get('HEAD') ?? head;
    return /^ref: refs\/heads\/(.+)/.exec(head)?.slice(1) ?? [];
  }
}
