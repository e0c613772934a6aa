import ignore, { type Ignore } from 'ignore';
import type { RepoPath } from '../paths';

export interface Match {
  ignored: boolean;
  rule: string;
  from: string;
}

const matcher = (): Ignore => ignore({ ignorecase: false, allowRelativePaths: true });

/** The patterns of one ignore file or setting, asked about one path at a time on the way down. */
export class Patterns {
  readonly #matcher: Ignore;
  readonly #from: string;
  readonly #folder: RepoPath;

  /** `folder` is what the patterns are relative to. */
  static of(text: string, from: string, folder: RepoPath = ''): Patterns {
    return new Patterns(matcher().add(text), from, folder);
  }

  private constructor(rules: Ignore, from: string, folder: RepoPath) {
    this.#matcher = rules;
    this.#from = from;
    this.#folder = folder;
  }

  match(path: RepoPath, isFolder: boolean): Match | undefined {
    const { ignored, unignored, rule } = this.#matcher.test(this.#relative(path) + (isFolder ? '/' : ''));
    return ignored || unignored ? { ignored, rule: rule?.pattern ?? '', from: this.#from } : undefined;
  }

  /** For the inside of a folder. The library would match everything below a folder that it matches, and the caller decides that. */
  inside(folder: RepoPath): Patterns {
    if (!this.match(folder, true)?.ignored) return this;
    const literal = this.#relative(folder).replace(/[\\*?[\] ]/g, '\\$&');
    return new Patterns(matcher().add(this.#matcher).add(`!/${literal}/`), this.#from, this.#folder);
  }

  #relative(path: RepoPath): string {
    return this.#folder ? path.slice(this.#folder.length + 1) : path;
  }
}
