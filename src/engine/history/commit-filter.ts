/** What a query's conditions mean for a commit. */
import { memoised } from '../../core/collections';
import type { LogEntry } from '../../core/history/commit';
import { type RepoPath, tidyPath } from '../../core/paths';
import { readDate } from '../../core/query/dates';
import {
  type Condition,
  conditionsIn,
  type Expression,
  evaluate,
  failClosed,
  isInvalid,
} from '../../core/query/expression';
import { repoMeets, testByPath } from '../search/scope';
import type { RepoRecord } from '../storage/records';
import { indexedCommit, inIndex, type OpenedHistory } from './revisions';

type Test<T> = (subject: T) => boolean;

/** By commit id: the paths that it changed. A merge has none of its own. */
export type PathsByCommit = Map<string, RepoPath[]>;

export class CommitFilter {
  readonly notices: string[] = [];
  readonly #opened: OpenedHistory;
  #expression: Expression;
  /** The conditions that no commit can be tested for. */
  readonly #unanswerable = new Set<Condition>();
  readonly #paths: PathsByCommit;
  readonly #ofCommit = new Map<Condition, Test<LogEntry>>();
  readonly #ofPath = new Map<Condition, Test<RepoPath>>();

  static async of(
    opened: OpenedHistory,
    expression: Expression,
    repos: readonly RepoRecord[],
    paths: PathsByCommit,
  ): Promise<CommitFilter> {
    const filter = new CommitFilter(opened, expression, paths);
    for (const condition of conditionsIn(expression))
      if (condition.name !== 'text') await filter.#addTest(condition, repos);
    filter.#expression = failClosed(expression, (condition) => filter.#unanswerable.has(condition));
    return filter;
  }

  private constructor(opened: OpenedHistory, expression: Expression, paths: PathsByCommit) {
    this.#opened = opened;
    this.#expression = expression;
    this.#paths = paths;
  }

  /** Undefined if the answer depends on text that `ofText` cannot decide. Changes are read only if they are needed. */
  async admits(commit: LogEntry, ofText: (condition: Condition) => boolean | undefined): Promise<boolean | undefined> {
    const verdict = (paths: RepoPath[] | undefined): boolean | undefined =>
      evaluate(this.#expression, (condition) => {
        const ofPath = this.#ofPath.get(condition);
        return ofPath ? paths?.some(ofPath) : (this.#ofCommit.get(condition)?.(commit) ?? ofText(condition));
      });
    const { history } = this.#opened;
    const known = verdict(undefined);
    if (known !== undefined || this.#ofPath.size === 0) return known;
    if (!this.#paths.has(commit.id)) {
      const changes =
        commit.parents.length > 1 || commit.isBoundary ? [] : await history.changes(commit.parents[0], commit.id);
      this.#paths.set(
        commit.id,
        changes.map(({ path }) => inIndex(history, path)),
      );
    }
    return verdict(this.#paths.get(commit.id));
  }

  /** Like `admits`, but for one file that the commit changed. */
  admitsFile(
    commit: LogEntry,
    path: RepoPath,
    ofText: (condition: Condition) => boolean | undefined,
  ): boolean | undefined {
    return evaluate(
      this.#expression,
      (condition) =>
        this.#ofPath.get(condition)?.(path) ?? this.#ofCommit.get(condition)?.(commit) ?? ofText(condition),
    );
  }

  async #addTest(condition: Condition & { value: string }, repos: readonly RepoRecord[]): Promise<void> {
    const { history, repo } = this.#opened;
    const { name, value } = condition;
    const markUnanswerable = (notice: string): void => {
      this.notices.push(notice);
      this.#unanswerable.add(condition);
      this.#ofCommit.set(condition, () => false);
    };
    const ofPath = testByPath(condition);
    if (isInvalid(condition)) this.#ofCommit.set(condition, () => false);
    else if (name === 'author') {
      const wanted = value.toLowerCase();
      this.#ofCommit.set(condition, ({ author, email }) => `${author} <${email}>`.toLowerCase().includes(wanted));
    } else if (name === 'after' || name === 'before') {
      const date = readDate(value);
      if (date === undefined)
        markUnanswerable(`${name}:${value} is not a date. Write 2024-05-31, 2024-05, 2024, or an age such as 2w.`);
      else this.#ofCommit.set(condition, ({ time }) => time >= date === (name === 'after'));
    } else if (name === 'repo' || name === 'rev')
      this.#ofCommit.set(condition, () => Boolean(repoMeets(repo, condition, repos)));
    else if (!ofPath) markUnanswerable(`${name}:${value} is about the code as it is now, so no commit meets it.`);
    else if (!history.isRateLimited) this.#ofPath.set(condition, memoised(ofPath));
    else if (name !== 'path') markUnanswerable(`Without a git proxy, commits cannot be filtered by ${name}:.`);
    else {
      const { items } = await history.versions(indexedCommit(repo), tidyPath(value), {
        limit: history.limits.messages,
        purpose: 'log',
      });
      const touching = new Set(items.map(({ commit }) => commit.id));
      this.notices.push('Without a git proxy, path: must be a whole path from the top of the repository.');
      this.#ofCommit.set(condition, ({ id }) => touching.has(id));
    }
  }
}
