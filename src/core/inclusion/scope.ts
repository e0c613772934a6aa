/** The inputs of the rules: what users and clients have set, and what a scan finds in the source. */
import type { RepoPath } from '../paths';

/** Raise this when the defaults exclude more, so that indexes built with older defaults can be recognised. */
export const DEFAULTS_VERSION = 2;

export const OWN_IGNORE_FILES: readonly string[] = ['.tidemarkignore', '.contextignore', '.cursorignore', '.rooignore'];
export const IGNORE_FILES: readonly string[] = ['.gitignore', ...OWN_IGNORE_FILES];

/** The exclusions that come from the environment of one client: a command, MCP server, editor or page. */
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
  /** For a sub-folder of a checkout, these are the whole checkout's exclude patterns, relative to its root. */
  excludeAbove?: readonly string[];
  excludeByAgent?: readonly string[];
  defaults?: typeof DEFAULTS_VERSION;
}

export const NO_PATTERNS: Scope = { root: '', include: [], exclude: [], excludeEverywhere: [] };

export interface FolderRules {
  path: RepoPath;
  /** The texts of the folder's ignore files, by name. */
  ignoreFiles: Record<string, string>;
  /** This is set at the source's root, and at the root of a nested checkout. */
  git?: GitRules;
}

/** What a checkout ignores, besides the .gitignore files that a scan meets. */
export interface GitRules {
  /** These are ordered from the most to the least specific. */
  excludes: { text: string; from: string }[];
  /** False if the folder is no git repository, or if its own config names another file. */
  usesGlobalIgnore: boolean;
  ignoresCase: boolean;
  /** This is set if the source is a sub-folder of the checkout. Its paths are relative to the checkout's root. */
  above?: {
    prefix: RepoPath;
    /** Git tracks something in the source. */
    isTracked: boolean;
    folders: FolderRules[];
  };
  /** For a source on disk: the path of its checkout (or its own, if it has none), and every folder above that. */
  outside?: { path: RepoPath; folders: FolderRules[] };
}

/** With these, the rules can judge any path without the source, even one that the source no longer has. */
export interface SourceRules {
  /** Only folders that have rules are listed, sorted by path. */
  folders: FolderRules[];
  /** The files and folders that git does not track. The contents of such a folder are not listed. */
  untracked: RepoPath[];
}

/** Returns patterns that exclude only what every client excludes. Negations go last, where they only admit more. */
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
