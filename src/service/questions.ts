/** The questions that need both the engine and the searcher. */
import { onceMoreIfDamaged } from '../core/errors';
import { conditionsIn } from '../core/query/expression';
import { parseQuery } from '../core/query/query';
import type { Changes, CompareOptions } from '../engine/api';
import type { Questions } from './api';
import type { ClientModel } from './client-model';
import type { Parts } from './parts';

const needsHistory = ({ against, head }: CompareOptions): boolean =>
  head !== undefined || /^(ref:|(parent|target)$)/.test(against ?? '');

export function questionsOver({ engine, history, searcher }: Parts, model: ClientModel): Questions {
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
      return searcher((part) => part.search(text, options, { changed, ownModel: model.own }));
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
  };
}
