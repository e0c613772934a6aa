/** The questions that need both the engine and the searcher, answered in the same way for the page, the command and agents. */
import { onceMoreIfDamaged } from '../core/errors';
import { conditionsIn } from '../core/query/expression';
import { parseQuery } from '../core/query/query';
import type { Changes, CompareOptions, Comparison, FileDiff, SearchOptions, SearchResult } from '../engine/api';
import type { Engine } from '../engine/engine';
import type { Histories } from '../engine/history/histories';
import type { Searcher } from '../engine/search/searcher';

/** Runs a call on a part that may live in another thread. */
type Ask<Part> = <T>(use: (part: Part) => Promise<T>) => Promise<T>;

export interface Parts {
  engine: Ask<Pick<Engine, 'storeCommittedFiles'>>;
  history: Ask<Pick<Histories, 'search' | 'changedPaths' | 'compare' | 'diff' | 'storeOverlay'>>;
  searcher: Ask<Pick<Searcher, 'search' | 'changes' | 'compare' | 'diff'>>;
}

type DiffOptions = CompareOptions & { oldPath?: string };

export interface Questions {
  search(query: string, options?: SearchOptions): Promise<SearchResult>;
  compare(repoId: string, options?: CompareOptions): Promise<Comparison>;
  changes(repoId: string, options?: CompareOptions): Promise<Changes>;
  diff(repoId: string, path: string, options?: DiffOptions): Promise<FileDiff>;
  changedText(repoId: string, path: string, options?: CompareOptions): Promise<{ before: string; after: string }>;
}

const needsHistory = ({ against, head }: CompareOptions): boolean =>
  head !== undefined || /^(ref:|(parent|target)$)/.test(against ?? '');

export function questionsOver({ engine, history, searcher }: Parts): Questions {
  const storeBaseline = async (repoId: string, { against }: CompareOptions): Promise<void> => {
    if (against === 'HEAD') await engine((part) => part.storeCommittedFiles(repoId));
  };
  const diff: Questions['diff'] = async (repoId, path, options = {}) => {
    if (needsHistory(options)) return history((part) => part.diff(repoId, path, options));
    await storeBaseline(repoId, options);
    return searcher((part) => part.diff(repoId, path, options.against, options.oldPath));
  };
  return {
    async search(typed, options) {
      const text = String(typed ?? '');
      // Most queries need no second reading.
      const query = /(type|changed):/i.test(text) ? parseQuery(text) : undefined;
      if (query?.type) return history((part) => part.search(text, options));
      const isLimited = query && conditionsIn(query.expression).some(({ name }) => name === 'changed');
      const changed = isLimited ? await history((part) => part.changedPaths(text, options)) : undefined;
      return searcher((part) => part.search(text, options, changed));
    },
    async compare(repoId, options = {}) {
      if (needsHistory(options)) return history((part) => part.compare(repoId, options));
      await storeBaseline(repoId, options);
      return searcher((part) => part.compare(repoId, options.against));
    },
    async changes(repoId, options = {}) {
      const attempt = async (): Promise<Changes> => {
        await storeBaseline(repoId, options);
        const baseline = needsHistory(options)
          ? await history((part) => part.storeOverlay(repoId, options))
          : options.against;
        return searcher((part) => part.changes(repoId, baseline, { signal: options.signal }));
      };
      // The docs that were stored for it can be collected before they are read.
      return onceMoreIfDamaged(attempt);
    },
    diff,
    changedText: (repoId, path, options) =>
      diff(repoId, path, options).then(({ before, after }) => ({ before, after })),
  };
}
