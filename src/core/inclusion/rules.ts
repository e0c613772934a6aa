/** Decides by path which files are indexed: for every kind of source, and for builds and checks alike. */
import { fileName, joinPath, type RepoPath, tidyPath } from '../paths';
import { DEFAULTS } from './defaults';
import { type Match, Patterns } from './patterns';
import type { SkipReason } from './skip-reason';
import { asGitignore, mayMatchInside } from './typed-patterns';

const OWN_IGNORE_FILES = ['.tidemarkignore', '.contextignore', '.cursorignore', '.rooignore'];
export const IGNORE_FILES: readonly string[] = ['.gitignore', ...OWN_IGNORE_FILES];

export interface UserPatterns {
  include: readonly string[];
  exclude: readonly string[];
  excludeEverywhere: readonly string[];
  /** For a sub-folder of a checkout: the exclude patterns of the whole, relative to its top. */
  excludeAbove?: readonly string[];
  excludeByEnvironment?: readonly string[];
}

/** What a checkout ignores, besides the .gitignore files that a walk meets. */
export interface GitRules {
  /** From the most to the least specific. */
  excludes: { text: string; from: string }[];
  ignoresCase: boolean;
  /** For a source that is a sub-folder of the checkout. These paths are from the checkout's top. */
  above?: {
    prefix: RepoPath;
    /** Git tracks something in the source. */
    isTracked: boolean;
    folders: { path: RepoPath; ignoreFiles: ReadonlyMap<string, string> }[];
  };
}

type Settings = UserPatterns & { ignoresCase: boolean };

const given = (typed: readonly string[] = [], from: string): Patterns[] =>
  typed.length > 0 ? [Patterns.of(asGitignore(typed), from)] : [];
const byDefault = (lines: readonly string[]): Patterns => Patterns.of(lines.join('\n'), 'the defaults');
const SECRETS = byDefault(DEFAULTS.secrets);
const LOCK_FILES = byDefault(DEFAULTS.lockFiles);
const MINIFIED = byDefault(DEFAULTS.minified);

/** Each layer holds its patterns from the most to the least specific; the first to match speaks for the layer. */
interface Layers {
  include: Patterns[];
  git: Patterns[];
  own: Patterns[];
  excludeEverywhere: Patterns[];
  exclude: Patterns[];
  dependencies: Patterns[];
  untrackedDependencies: Patterns[];
}

/** What holds for a path, from its own name or from a folder above it. */
interface Standing {
  included: boolean;
  /** Does not apply to what git tracks. */
  unlessTracked?: SkipReason;
  barred?: SkipReason;
  isDependency?: boolean;
}

/** The rules as they stand inside one folder. */
export class Rules {
  readonly #layers: Layers;
  readonly #standing: Standing;
  readonly #settings: Settings;

  static atTop(patterns: UserPatterns): Rules {
    const { include, exclude, excludeEverywhere } = patterns;
    const layers = {
      include: given(include, ''),
      git: [],
      own: [],
      excludeEverywhere: [
        ...given(excludeEverywhere, 'the exclude patterns for all repos'),
        ...given(patterns.excludeByEnvironment, 'CUSTOM_IGNORE_PATTERNS or ~/.context/.contextignore'),
      ],
      exclude: given(exclude, 'this repo’s exclude patterns'),
      dependencies: [byDefault(DEFAULTS.dependencies)],
      untrackedDependencies: [byDefault(DEFAULTS.untrackedDependencies)],
    };
    return new Rules(layers, { included: false }, { ...patterns, ignoresCase: false });
  }

  private constructor(layers: Layers, standing: Standing, settings: Settings) {
    this.#layers = layers;
    this.#standing = standing;
    this.#settings = settings;
  }

  /** At the top of a checkout, where the git rules of one around it end. `tracked`: that one has it as a submodule. */
  inCheckout(folder: RepoPath, { excludes, ignoresCase, above }: GitRules, tracked: boolean): Rules {
    const git = excludes.flatMap(({ text, from }) => (text ? Patterns.of(text, from, folder, ignoresCase) : []));
    const { unlessTracked, ...standing } = this.#standing;
    const barred = standing.barred ?? (tracked ? undefined : unlessTracked);
    const rules = new Rules({ ...this.#layers, git }, { ...standing, barred }, { ...this.#settings, ignoresCase });
    return above ? rules.#below(above) : rules;
  }

  /** Takes in the ignore files from the checkout's top down to the source. */
  #below({ prefix, isTracked, folders }: NonNullable<GitRules['above']>): Rules {
    let { git } = this.#layers;
    let own = given(this.#settings.excludeAbove, 'the exclude patterns of the whole repository');
    let unlessTracked: SkipReason | undefined;
    folders.forEach(({ path, ignoreFiles }, depth) => {
      const next = folders[depth + 1]?.path ?? prefix;
      const found = this.#read(path, ignoreFiles, ' of the repository');
      git = [...found.git, ...git];
      const ignored = asReason(firstMatch(git, next, true));
      // Whoever names an ignored folder means to search it, as with ripgrep. Where git tracks files in it, those are meant.
      if (ignored && !isTracked) git = git.map((patterns) => patterns.sparing(next));
      else unlessTracked ??= ignored;
      [git, own] = [git, [...found.own, ...own]].map((layer) => layer.map((patterns) => patterns.inside(next)));
    });
    [git, own] = [git, own].map((layer) => layer.map((patterns) => patterns.below(prefix)));
    return new Rules({ ...this.#layers, git, own }, { included: false, unlessTracked }, this.#settings);
  }

  /** `texts` holds the folder's own ignore files, by name. */
  withIgnoreFiles(folder: RepoPath, texts: ReadonlyMap<string, string>): Rules {
    if (texts.size === 0) return this;
    const { git, own } = this.#read(folder, texts);
    const layers = { ...this.#layers, git: [...git, ...this.#layers.git], own: [...own, ...this.#layers.own] };
    return new Rules(layers, this.#standing, this.#settings);
  }

  #read(folder: RepoPath, texts: ReadonlyMap<string, string>, whose = ''): Pick<Layers, 'git' | 'own'> {
    const read = (name: string, isGits: boolean): Patterns[] => {
      const text = texts.get(name);
      if (text === undefined) return [];
      const patterns = isGits ? text : asGitignore(text.split('\n'));
      return [Patterns.of(patterns, joinPath(folder, name) + whose, folder, isGits && this.#settings.ignoresCase)];
    };
    return { git: read('.gitignore', true), own: OWN_IGNORE_FILES.flatMap((name) => read(name, false)) };
  }

  /** For a folder that is entered, the rules inside it. For anything that is left out, the reason. */
  verdictOn(
    path: RepoPath,
    kind: 'file' | 'folder' | 'symlink' | 'submodule' | 'hidden',
    tracked: boolean,
  ): Rules | SkipReason | undefined {
    if (kind === 'folder') return this.#enter(path, tracked);
    return kind === 'file' ? this.#reasonAgainst(path, tracked) : { kind };
  }

  /** `tracked` says that git tracks something in it. */
  #enter(folder: RepoPath, tracked: boolean): Rules | SkipReason {
    const standing = this.#standingOf(folder, true);
    const reason = reasonFor(standing, tracked);
    if (
      reason &&
      !this.#settings.include.some((pattern) => mayMatchInside(pattern, folder, standing.isDependency ?? false))
    )
      return reason;
    return this.inside(folder, standing);
  }

  inside(folder: RepoPath, standing: Standing = { included: false }): Rules {
    const layers = Object.entries(this.#layers).map(([name, layer]: [string, Patterns[]]) => [
      name,
      layer.map((patterns) => patterns.inside(folder)),
    ]);
    return new Rules(Object.fromEntries(layers), standing, this.#settings);
  }

  #reasonAgainst(path: RepoPath, tracked: boolean): SkipReason | undefined {
    const standing = this.#standingOf(path, false);
    const reason = reasonFor(standing, tracked);
    if (reason) return reason;
    const name = fileName(path).toLowerCase();
    const secret = SECRETS.match(name, false);
    if (secret?.ignored && !this.#settings.include.some((pattern) => tidyPath(pattern) === path))
      return { kind: 'secret', rule: secret.rule };
    if (standing.included) return undefined;
    if (LOCK_FILES.match(name, false)) return { kind: 'lock-file' };
    return MINIFIED.match(name, false) && { kind: 'minified' };
  }

  #standingOf(path: RepoPath, isFolder: boolean): Standing {
    const ignoredBy = (layer: keyof Layers): SkipReason | undefined =>
      asReason(firstMatch(this.#layers[layer], path, isFolder));
    const above = this.#standing;
    const include = firstMatch(this.#layers.include, path, isFolder)?.ignored;
    if (include) return { included: true };
    // Within an included folder, only the repo's own exclude patterns still have a say.
    const excluded = asSetting(ignoredBy('exclude'));
    if (above.included && include === undefined && !excluded) return above;
    const dependency = isFolder ? ignoredBy('dependencies') : undefined;
    return {
      included: false,
      unlessTracked:
        above.unlessTracked ?? ignoredBy('git') ?? (isFolder ? ignoredBy('untrackedDependencies') : undefined),
      barred: above.barred ?? ignoredBy('own') ?? asSetting(ignoredBy('excludeEverywhere')) ?? excluded ?? dependency,
      isDependency: above.isDependency || dependency !== undefined,
    };
  }
}

function firstMatch(layer: readonly Patterns[], path: RepoPath, isFolder: boolean): Match | undefined {
  for (const patterns of layer) {
    const match = patterns.match(path, isFolder);
    if (match) return match;
  }
  return undefined;
}

function asReason(match: Match | undefined): SkipReason | undefined {
  return match?.ignored ? { kind: 'ignored', rule: match.rule, from: match.from } : undefined;
}

function asSetting(reason: SkipReason | undefined): SkipReason | undefined {
  return reason?.kind === 'ignored' ? { ...reason, isSetting: true } : reason;
}

function reasonFor({ unlessTracked, barred }: Standing, tracked: boolean): SkipReason | undefined {
  return (tracked ? undefined : unlessTracked) ?? barred;
}
