import ignore, { type Ignore } from 'ignore';
import { LRUCache } from 'lru-cache';
import { memoised, remembered } from '../collections';
import { joinPath, type RepoPath } from '../paths';
import { RuleIndex } from './rule-index';

export interface Match {
  ignored: boolean;
  rule: string;
  from: string;
}

interface Origin {
  /** Names the file or setting. */
  from: string;
  /** What the patterns are relative to. */
  folder: RepoPath;
  ignoresCase: boolean;
  /** What stands before every path that is asked about, for patterns from above the source's top. */
  prefix: RepoPath;
}

const PATHS_KEPT = 10_000;

/** The lines of one ignore file, with a matcher for each set of them that a path has needed. */
class RuleFile {
  readonly lines: string[];
  readonly #index: RuleIndex;
  readonly #ignoresCase: boolean;
  readonly #rulesFor = memoised((path) => this.#index.rulesFor(path), PATHS_KEPT);
  readonly #matchers = new LRUCache<string, Ignore>({ max: 256 });

  constructor(lines: string[], ignoresCase: boolean) {
    this.lines = lines.filter((line) => line.trim() !== '' && !line.startsWith('#'));
    this.#index = new RuleIndex(this.lines);
    this.#ignoresCase = ignoresCase;
  }

  /** `after` are further rules. Undefined if none can match. */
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

/** Every scan asks the same files about the same paths. */
const ruleFiles = new LRUCache<string, RuleFile>({ max: 64 });

/** The patterns of one ignore file or setting, asked about one path at a time on the way down. */
export class Patterns {
  readonly #file: RuleFile;
  readonly #origin: Origin;
  /** For the ignored folders that have been entered. */
  readonly #exceptions: readonly string[];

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
    const relative = this.#relative(path) + (isFolder ? '/' : '');
    const {
      ignored = false,
      unignored,
      rule,
    } = this.#file.matcherFor(relative, this.#exceptions)?.test(relative) ?? {};
    return ignored || unignored ? { ignored, rule: rule?.pattern ?? '', from: this.#origin.from } : undefined;
  }

  /** For the inside of a folder. The library would match everything below a folder that it matches, and the caller decides that. */
  inside(folder: RepoPath): Patterns {
    if (!this.match(folder, true)?.ignored) return this;
    const exception = `!/${this.#relative(folder).replace(/[\\*?[\] ]/g, '\\$&')}/`;
    return new Patterns(this.#file, this.#origin, [...this.#exceptions, exception]);
  }

  /** Without the patterns that ignore a folder. */
  sparing(folder: RepoPath): Patterns {
    const match = this.match(folder, true);
    const lines = this.#file.lines.filter((line) => line !== match?.rule);
    if (!match?.ignored || lines.length === this.#file.lines.length) return this;
    return new Patterns(new RuleFile(lines, this.#origin.ignoresCase), this.#origin, this.#exceptions).sparing(folder);
  }

  /** The same patterns, for paths that are relative to `prefix`. */
  below(prefix: RepoPath): Patterns {
    return new Patterns(
      this.#file,
      { ...this.#origin, prefix: joinPath(this.#origin.prefix, prefix) },
      this.#exceptions,
    );
  }

  #relative(path: RepoPath): string {
    const { folder, prefix } = this.#origin;
    return joinPath(prefix, path).slice(folder ? folder.length + 1 : 0);
  }
}
