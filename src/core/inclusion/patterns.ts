import ignore, { type Ignore } from 'ignore';
import { LRUCache } from 'lru-cache';
import { memoised, remembered } from '../collections';
import { joinPath, type RepoPath } from '../paths';
import { nameFilter, RuleIndex } from './rule-index';

export interface Match {
  ignored: boolean;
  rule: string;
  from: string;
}

interface Origin {
  /** The name of the ignore file or setting, for messages. */
  from: string;
  /** The folder that the patterns are relative to. */
  folder: RepoPath;
  ignoresCase: boolean;
  /** This is prepended to every tested path, for patterns that come from above the source's root. */
  prefix: RepoPath;
}

const PATHS_KEPT = 10_000;
const EMPTY_NAME = /^\/|\/\//;

/** Holds the rules of one ignore file, and caches a matcher for each subset of them that a path has needed. */
class RuleFile {
  readonly lines: string[];
  /** A path whose last name fails this test is matched by no rule, unless through a folder above it. */
  readonly names: RegExp;
  readonly #index: RuleIndex;
  readonly #ignoresCase: boolean;
  readonly #rulesFor = memoised((path) => this.#index.rulesFor(path), PATHS_KEPT);
  readonly #matchers = new LRUCache<string, Ignore>({ max: 256 });

  constructor(lines: string[], ignoresCase: boolean) {
    this.lines = lines.filter((line) => line.trim() !== '' && !line.startsWith('#'));
    this.names = nameFilter(this.lines, ignoresCase);
    this.#index = new RuleIndex(this.lines);
    this.#ignoresCase = ignoresCase;
  }

  /** `after` are extra rules that follow the file's own. Returns undefined if no rule can match the path. */
  matcherFor(path: string, after: readonly string[]): Ignore | undefined {
    const places = this.#rulesFor(path);
    if (places.length + after.length === 0) return undefined;
    return remembered(this.#matchers, `${places} ${after.join('\n')}`, () =>
      ignore({ ignorecase: this.#ignoresCase, allowRelativePaths: true }).add([
        ...places.map((place) => this.lines[place]),
        ...after,
      ]),
    );
  }
}

/** This cache pays off because every scan tests the same paths against the same ignore files. */
const ruleFiles = new LRUCache<string, RuleFile>({ max: 64 });

/** The patterns of one ignore file or setting. A scan tests paths against them as it descends through folders. */
export class Patterns {
  readonly #file: RuleFile;
  readonly #origin: Origin;
  /** Negated rules for the ignored folders that have been entered anyway. */
  readonly #exceptions: readonly string[];
  /** The match that the paths in the last folder inherit from it. A folder's paths mostly come together. */
  #inherited: { folder: string; match: Match | undefined } = { folder: '', match: undefined };

  static of(text: string, from: string, folder: RepoPath = '', ignoresCase = false): Patterns {
    const file = remembered(ruleFiles, `${ignoresCase} ${text}`, () => new RuleFile(text.split(/\r?\n/), ignoresCase));
    return new Patterns(file, { from, folder, ignoresCase, prefix: '' }, []);
  }

  private constructor(file: RuleFile, origin: Origin, exceptions: readonly string[]) {
    this.#file = file;
    this.#origin = origin;
    this.#exceptions = exceptions;
  }

  match(path: RepoPath, isFolder: boolean): Match | undefined {
    return this.#matchRelative(this.#relative(path), isFolder);
  }

  /** Enters a folder. If it is ignored, an exception is added, or the library would match everything inside it. */
  inside(folder: RepoPath): Patterns {
    if (!this.match(folder, true)?.ignored) return this;
    const exception = `!/${this.#relative(folder).replace(/[\\*?[\] ]/g, '\\$&')}/`;
    return new Patterns(this.#file, this.#origin, [...this.#exceptions, exception]);
  }

  /** Returns a copy without the patterns that ignore `folder`. */
  withoutRulesIgnoring(folder: RepoPath): Patterns {
    const match = this.match(folder, true);
    const lines = this.#file.lines.filter((line) => line !== match?.rule);
    if (!match?.ignored || lines.length === this.#file.lines.length) return this;
    return new Patterns(
      new RuleFile(lines, this.#origin.ignoresCase),
      this.#origin,
      this.#exceptions,
    ).withoutRulesIgnoring(folder);
  }

  /** Returns the same patterns for paths that are relative to `prefix`. */
  below(prefix: RepoPath): Patterns {
    return new Patterns(
      this.#file,
      { ...this.#origin, prefix: joinPath(this.#origin.prefix, prefix) },
      this.#exceptions,
    );
  }

  #matchRelative(path: string, isFolder: boolean): Match | undefined {
    const nameAt = path.lastIndexOf('/') + 1;
    const mayMatch = this.#file.names.test(path.slice(nameAt)) || (isFolder && this.#exceptions.length > 0);
    if (mayMatch) return this.#test(isFolder ? `${path}/` : path);
    if (nameAt === 0) return undefined;
    const folder = path.slice(0, nameAt);
    if (this.#inherited.folder !== folder) {
      // The library has its own way to find the parents of a path with an empty name in it.
      if (EMPTY_NAME.test(folder)) return this.#test(isFolder ? `${path}/` : path);
      const match = this.#matchRelative(folder.slice(0, -1), true);
      this.#inherited = { folder, match: match?.ignored ? match : undefined };
    }
    return this.#inherited.match;
  }

  #test(path: string): Match | undefined {
    const { ignored = false, unignored, rule } = this.#file.matcherFor(path, this.#exceptions)?.test(path) ?? {};
    return ignored || unignored ? { ignored, rule: rule?.pattern ?? '', from: this.#origin.from } : undefined;
  }

  #relative(path: RepoPath): string {
    const { folder, prefix } = this.#origin;
    return joinPath(prefix, path).slice(folder ? folder.length + 1 : 0);
  }
}
