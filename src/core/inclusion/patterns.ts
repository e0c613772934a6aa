import ignore, { type Ignore } from 'ignore';
import { joinPath, type RepoPath } from '../paths';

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

/** The patterns of one ignore file or setting, asked about one path at a time on the way down. */
export class Patterns {
  readonly #text: string;
  readonly #matcher: Ignore;
  readonly #origin: Origin;

  static of(text: string, from: string, folder: RepoPath = '', ignoresCase = false): Patterns {
    return new Patterns(text, { from, folder, ignoresCase, prefix: '' });
  }

  private constructor(text: string, origin: Origin, rules: string | (string | Ignore)[] = text) {
    this.#text = text;
    this.#origin = origin;
    this.#matcher = ignore({ ignorecase: origin.ignoresCase, allowRelativePaths: true }).add(rules);
  }

  match(path: RepoPath, isFolder: boolean): Match | undefined {
    const { ignored, unignored, rule } = this.#matcher.test(this.#relative(path) + (isFolder ? '/' : ''));
    return ignored || unignored ? { ignored, rule: rule?.pattern ?? '', from: this.#origin.from } : undefined;
  }

  /** For the inside of a folder. The library would match everything below a folder that it matches, and the caller decides that. */
  inside(folder: RepoPath): Patterns {
    if (!this.match(folder, true)?.ignored) return this;
    const exception = `!/${this.#relative(folder).replace(/[\\*?[\] ]/g, '\\$&')}/`;
    return new Patterns(`${this.#text}\n${exception}`, this.#origin, [this.#matcher, exception]);
  }

  /** Without the patterns that ignore a folder. */
  sparing(folder: RepoPath): Patterns {
    const match = this.match(folder, true);
    const text = this.#text
      .split('\n')
      .filter((line) => line !== match?.rule)
      .join('\n');
    return match?.ignored && text !== this.#text ? new Patterns(text, this.#origin).sparing(folder) : this;
  }

  /** The same patterns, for paths that are relative to `prefix`. */
  below(prefix: RepoPath): Patterns {
    return new Patterns(this.#text, { ...this.#origin, prefix }, [this.#matcher]);
  }

  #relative(path: RepoPath): string {
    const { folder, prefix } = this.#origin;
    return joinPath(prefix, path).slice(folder ? folder.length + 1 : 0);
  }
}
