/** Decides by path which files are indexed, one folder at a time: for every kind of source, and at any revision. */
import { fileName, isWithin, joinPath, type RepoPath, tidyPath } from '../paths';
import { DEFAULTS } from './defaults';
import { type Match, Patterns } from './patterns';
import { type FolderRules, type GitRules, OWN_IGNORE_FILES, type Scope } from './scope';
import type { SkipReason } from './skip-reason';
import { asGitignore, mayMatchInside } from './typed-patterns';

interface Settings extends Scope {
  ignoresCase: boolean;
  /** The source's own path on its disk, as far as it is known. */
  prefix: RepoPath;
  /** Whether dependencies, lock files and minified files are left out. They are not indexed, but may be read. */
  skipsNoise: boolean;
}

const given = (typed: readonly string[] = [], from: string): Patterns[] =>
  typed.length > 0 ? [Patterns.of(asGitignore(typed), from)] : [];
const byDefault = (lines: readonly string[]): Patterns => Patterns.of(lines.join('\n'), 'the defaults');
const SECRETS = byDefault(DEFAULTS.secrets);
const SECRET_PATHS = byDefault(DEFAULTS.secretPaths.map((path) => `**/${path}`));
const BACKUP_ENDING = /(?<=[^/])(~|\.(bak|backup|old|orig|save))$/;
const LOCK_FILES = byDefault(DEFAULTS.lockFiles);
const MINIFIED = byDefault(DEFAULTS.minified);

/**
 * `git` and `own` hold ignore files from the most to the least specific, and the first that matches decides.
 * The others hold lists that different people have set, so a negation in one has no effect on another.
 */
interface Layers {
  client: Patterns[];
  include: Patterns[];
  git: Patterns[];
  own: Patterns[];
  excludeEverywhere: Patterns[];
  exclude: Patterns[];
  dependencies: Patterns[];
  untrackedDependencies: Patterns[];
}

/** The inclusion state of a path, from rules that match it or one of its ancestors. */
interface PathStatus {
  included: boolean;
  /** An exclusion that applies only if git does not track the path. */
  unlessTracked?: SkipReason;
  excludedBy?: SkipReason;
  /** Even an include pattern cannot override `excludedBy`. */
  isFinal?: boolean;
  isDependency?: boolean;
}

/** The rules in effect inside one folder. */
export class Rules {
  readonly #layers: Layers;
  readonly #status: PathStatus;
  readonly #settings: Settings;

  static atTop(scope: Scope, { skipsNoise = true } = {}): Rules {
    const layers = {
      client: given(scope.excludeByEnvironment, 'CUSTOM_IGNORE_PATTERNS or ~/.context/.contextignore'),
      include: given(scope.include, ''),
      git: [],
      own: [],
      excludeEverywhere: given(scope.excludeEverywhere, 'the exclude patterns for all repos'),
      exclude: [
        ...given(scope.exclude, 'this repo’s exclude patterns'),
        ...given(scope.excludeByAgent, 'the ignorePatterns given to index_codebase'),
      ],
      dependencies: skipsNoise ? [byDefault(DEFAULTS.dependencies)] : [],
      untrackedDependencies: skipsNoise ? [byDefault(DEFAULTS.untrackedDependencies)] : [],
    };
    return new Rules(layers, { included: false }, { ...scope, ignoresCase: false, prefix: '', skipsNoise });
  }

  private constructor(layers: Layers, status: PathStatus, settings: Settings) {
    this.#layers = layers;
    this.#status = status;
    this.#settings = settings;
  }

  /** Adds the ignore files of a folder just entered. `tracked` says whether the enclosing checkout tracks it. */
  with(folder: FolderRules, tracked: boolean): Rules {
    const rules = folder.git ? this.#inCheckout(folder.path, folder.git, tracked) : this;
    const { git, own } = rules.#read(folder);
    if (git.length + own.length === 0) return rules;
    const layers = { ...rules.#layers, git: [...git, ...rules.#layers.git], own: [...own, ...rules.#layers.own] };
    return new Rules(layers, rules.#status, rules.#settings);
  }

  /** Returns the reason if the path is left out, the rules inside it if it is a folder, and otherwise undefined. */
  verdictOn(
    path: RepoPath,
    kind: 'file' | 'folder' | 'symlink' | 'submodule' | 'hidden',
    tracked: boolean,
  ): Rules | SkipReason | undefined {
    if (kind === 'folder') return this.#enter(path, tracked);
    return kind === 'file' ? this.#skipReasonOf(path, tracked) : { kind };
  }

  /** Enters a checkout, where an enclosing checkout's git rules end. `tracked` means that it is a submodule. */
  #inCheckout(folder: RepoPath, rules: GitRules, tracked: boolean): Rules {
    const { excludes, usesGlobalIgnore, ignoresCase, above, outside } = rules;
    const global = { text: this.#settings.globalIgnore?.join('\n'), from: 'git’s global ignore file' };
    const git = [...excludes, ...(usesGlobalIgnore ? [global] : [])].flatMap(({ text, from }) =>
      text ? Patterns.of(text, from, folder, ignoresCase) : [],
    );
    const { unlessTracked, ...status } = this.#status;
    const excludedBy = status.excludedBy ?? (tracked ? undefined : unlessTracked);
    const atTop = new Rules({ ...this.#layers, git }, { ...status, excludedBy }, { ...this.#settings, ignoresCase });
    const inProject = outside ? atTop.#within(outside) : atTop;
    return above ? inProject.#below(above) : inProject;
  }

  /** Adds the ignore files above the checkout. Those other than .gitignore apply across a checkout's boundary. */
  #within({ path, folders }: NonNullable<GitRules['outside']>): Rules {
    let own: Patterns[] = [];
    let excludedBy: SkipReason | undefined;
    folders.forEach((folder, depth) => {
      const next = folders[depth + 1]?.path ?? path;
      own = [...this.#read(folder, (name) => `${name} of a folder above`).own, ...own];
      excludedBy ??= asReason(firstMatch(own, next, true));
      own = own.map((patterns) => patterns.inside(next));
    });
    const layers = { ...this.#layers, own: own.map((patterns) => patterns.below(path)) };
    return new Rules(layers, { included: false, excludedBy }, { ...this.#settings, prefix: path });
  }

  /** Adds the rules between the checkout's root and the source, so that indexing a sub-folder lifts no exclusion. */
  #below({ prefix, isTracked, folders }: NonNullable<GitRules['above']>): Rules {
    const layers = this.#layers;
    let [git, own, client] = [layers.git, layers.own, layers.client];
    let exclude = given(this.#settings.excludeAbove, 'the exclude patterns of the whole repository');
    let everywhere = layers.excludeEverywhere;
    const status = { ...this.#status };
    folders.forEach((folder, depth) => {
      const next = folders[depth + 1]?.path ?? prefix;
      const found = this.#read(folder, (name) => `${joinPath(folder.path, name)} of the repository`);
      [git, own] = [
        [...found.git, ...git],
        [...found.own, ...own],
      ];
      const ignored = asReason(firstMatch(git, next, true));
      // As in ripgrep, naming an ignored folder searches it. If git tracks files in it, only those are searched.
      if (ignored && !isTracked) git = git.map((patterns) => patterns.withoutRulesIgnoring(next));
      else status.unlessTracked ??= ignored;
      status.excludedBy ??=
        asReason(firstMatch(own, next, true)) ?? excludedBySetting([...client, ...everywhere, ...exclude], next, true);
      [git, own, client, everywhere, exclude] = [git, own, client, everywhere, exclude].map((layer) =>
        layer.map((patterns) => patterns.inside(next)),
      );
    });
    const below = (layer: Patterns[]): Patterns[] => layer.map((patterns) => patterns.below(prefix));
    const joined: Layers = {
      ...layers,
      git: below(git),
      own: below(own),
      client: [...layers.client, ...below(client)],
      excludeEverywhere: [...layers.excludeEverywhere, ...below(everywhere)],
      exclude: [...layers.exclude, ...below(exclude)],
    };
    return new Rules(joined, status, { ...this.#settings, prefix: joinPath(this.#settings.prefix, prefix) });
  }

  /** `label` names a file for the user. */
  #read(
    { path, ignoreFiles }: FolderRules,
    label = (name: string): string => joinPath(path, name),
  ): Pick<Layers, 'git' | 'own'> {
    const read = (name: string, isGits: boolean): Patterns[] => {
      const text = ignoreFiles[name];
      if (text === undefined) return [];
      const patterns = isGits ? text : asGitignore(text.split('\n'));
      return [Patterns.of(patterns, label(name), path, isGits && this.#settings.ignoresCase)];
    };
    return { git: read('.gitignore', true), own: OWN_IGNORE_FILES.flatMap((name) => read(name, false)) };
  }

  /** `tracked` says that git tracks something in it. */
  #enter(folder: RepoPath, tracked: boolean): Rules | SkipReason {
    const { root, include } = this.#settings;
    // The chosen root is always entered, even in a dependency, but rules that exclude it still apply to its files.
    if (isWithin(root, folder)) return this.#inside(folder, this.#statusOf(folder, true, false));
    const status = this.#statusOf(folder, true);
    const reason = reasonFor(status, tracked);
    const mayInclude = (pattern: string): boolean => mayMatchInside(pattern, folder, status.isDependency ?? false);
    return reason && (status.isFinal || !include.some(mayInclude)) ? reason : this.#inside(folder, status);
  }

  #inside(folder: RepoPath, status: PathStatus): Rules {
    const layers = { ...this.#layers };
    for (const name of Object.keys(layers) as (keyof Layers)[])
      layers[name] = layers[name].map((patterns) => patterns.inside(folder));
    return new Rules(layers, status, this.#settings);
  }

  #skipReasonOf(path: RepoPath, tracked: boolean): SkipReason | undefined {
    const { include, prefix, skipsNoise } = this.#settings;
    const status = this.#statusOf(path, false, false, !tracked);
    const reason = reasonFor(status, tracked);
    if (reason) return reason;
    const name = fileName(path).toLowerCase();
    const secret = secretRuleFor(prefix, path);
    if (secret && !include.some((pattern) => tidyPath(pattern) === path)) return { kind: 'secret', rule: secret };
    if (status.included || !skipsNoise) return undefined;
    if (LOCK_FILES.match(name, false)) return { kind: 'lock-file' };
    return MINIFIED.match(name, false) && { kind: 'minified' };
  }

  #statusOf(path: RepoPath, isFolder: boolean, mayBeDependency = isFolder, mayBeUntracked = true): PathStatus {
    const layers = this.#layers;
    const ignoredBy = (layer: keyof Layers): SkipReason | undefined =>
      asReason(firstMatch(layers[layer], path, isFolder));
    const above = this.#status;
    const byClient = excludedBySetting(layers.client, path, isFolder);
    if (byClient) return { included: false, excludedBy: byClient, isFinal: true };
    const include = firstMatch(layers.include, path, isFolder)?.ignored;
    if (include) return { included: true };
    // Within an included folder, only the repo's own exclude patterns still apply.
    const excluded = excludedBySetting(layers.exclude, path, isFolder);
    if (above.included && include === undefined && !excluded) return above;
    const dependency = mayBeDependency ? ignoredBy('dependencies') : undefined;
    return {
      included: false,
      unlessTracked:
        above.unlessTracked ??
        (mayBeUntracked ? ignoredBy('git') : undefined) ??
        (mayBeDependency ? ignoredBy('untrackedDependencies') : undefined),
      excludedBy:
        above.excludedBy ??
        ignoredBy('own') ??
        excludedBySetting(layers.excludeEverywhere, path, isFolder) ??
        excluded ??
        dependency,
      isDependency: above.isDependency || dependency !== undefined,
    };
  }
}

function secretRuleFor(prefix: RepoPath, given: RepoPath): string | undefined {
  const path = given.toLowerCase().replace(BACKUP_ENDING, '');
  if (DEFAULTS.secretsAtTop.includes(path)) return `/${path}`;
  const whole = joinPath(prefix.toLowerCase(), path);
  const isInDotFolder = /(^|\/)\.[^/]*\//.test(whole);
  const match = SECRETS.match(fileName(path), false) ?? (isInDotFolder ? SECRET_PATHS.match(whole, false) : undefined);
  return match?.ignored ? match.rule : undefined;
}

function firstMatch(layer: readonly Patterns[], path: RepoPath, isFolder: boolean): Match | undefined {
  for (const patterns of layer) {
    const match = patterns.match(path, isFolder);
    if (match) return match;
  }
  return undefined;
}

function excludedBySetting(layer: readonly Patterns[], path: RepoPath, isFolder: boolean): SkipReason | undefined {
  for (const patterns of layer) {
    const match = patterns.match(path, isFolder);
    if (match?.ignored) return { kind: 'ignored', rule: match.rule, from: match.from, isSetting: true };
  }
  return undefined;
}

function asReason(match: Match | undefined): SkipReason | undefined {
  return match?.ignored ? { kind: 'ignored', rule: match.rule, from: match.from } : undefined;
}

function reasonFor({ unlessTracked, excludedBy }: PathStatus, tracked: boolean): SkipReason | undefined {
  return (tracked ? undefined : unlessTracked) ?? excludedBy;
}
