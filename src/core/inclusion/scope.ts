/** The inputs of the rules: what users and clients have set, and what a scan finds in the source. */
import type { RepoPath } from '../paths';

/** Raise it when the defaults leave out more, so that stored indexes are known to predate that. */
export const DEFAULTS_VERSION = 2;

export const OWN_IGNORE_FILES: readonly string[] = ['.tidemarkignore', '.contextignore', '.cursorignore', '.rooignore'];
export const IGNORE_FILES: readonly string[] = ['.gitignore', ...OWN_IGNORE_FILES];

/** What the environment of one command, MCP server, editor or page leaves out. */
export interface ClientPatterns {
  excludeByEnvironment?: readonly string[];
  /** The lines of git's global ignore file. */
  globalIgnore?: readonly string[];
}

/** Everything besides the source that decides which files are indexed. */
export interface Scope extends ClientPatterns {
  root: RepoPath;
  include: readonly string[];
  exclude: readonly string[];
  excludeEverywhere: readonly string[];
  /** For a sub-folder of a checkout: the exclude patterns of the whole, relative to its top. */
  excludeAbove?: readonly string[];
  excludeByAgent?: readonly string[];
  defaults?: typeof DEFAULTS_VERSION;
}

export const NO_PATTERNS: Scope = { root: '', include: [], exclude: [], excludeEverywhere: [] };

export interface FolderRules {
  path: RepoPath;
  /** The texts of the folder's ignore files, by name. */
  ignoreFiles: Record<string, string>;
  /** Set at the source's top, and where another checkout begins. */
  git?: GitRules;
}

/** What a checkout ignores, besides the .gitignore files that a scan meets. */
export interface GitRules {
  /** From the most to the least specific. */
  excludes: { text: string; from: string }[];
  /** False if the folder is no git repository, or if its own config names another file. */
  usesGlobalIgnore: boolean;
  ignoresCase: boolean;
  /** For a source that is a sub-folder of the checkout. These paths are from the checkout's top. */
  above?: {
    prefix: RepoPath;
    /** Git tracks something in the source. */
    isTracked: boolean;
    folders: FolderRules[];
  };
  /** For a source on a disk: the path of its checkout's top, or else its own, and the folders above that from the disk's top. */
  outside?: { path: RepoPath; folders: FolderRules[] };
}

/** With these, the rules can judge any path without the source, even one that the source no longer has. */
export interface SourceRules {
  /** Only the folders that have any, in order of path. */
  folders: FolderRules[];
  /** The files and folders that git does not track, without what is inside such a folder. */
  untracked: RepoPath[];
}

/** Patterns that leave out only what each of the clients does. A negation comes last, where it can only admit more. */
export function commonPatterns(clients: readonly ClientPatterns[]): ClientPatterns {
  const common = (name: keyof ClientPatterns): ClientPatterns => {
    const [first = [], ...others] = clients.map((client) => client[name] ?? []);
    const lines = others.every((other) => other.join('\n') === first.join('\n'))
      ? first
      : [
          ...first.filter((line) => !line.startsWith('!') && others.every((other) => other.includes(line))),
          ...new Set([first, ...others].flat().filter((line) => line.startsWith('!'))),
        ];
    return lines.length > 0 ? { [name]: lines } : {};
  };
  return { ...common('excludeByEnvironment'), ...common('globalIgnore') };
}
