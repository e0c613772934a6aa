/** Embeds a repo's texts with one client's own model. Its vectors are stored for all, and its key for none. */
import { TidemarkError, toFailure } from '../../core/errors';
import { type ChosenModel, fingerprintOf, isSameModel, type RemoteModel } from '../../core/models/choice';
import type { Abortable, ModelWork } from '../api';
import { awaitsPatterns } from '../build/scan';
import { LOCK, type Needs } from '../context';
import { keepModel } from './filler';
import { embedGaps, gaps } from './gaps';

export interface OwnFilling extends Abortable {
  /** The client's `excludeByEnvironment`. An index that was built under another client's is not sent. */
  exclude: string[];
}

/** Its failure is in the result. */
export async function fillWithOwnModel(
  context: Needs<'store' | 'repos' | 'locks' | 'bus' | 'catalog' | 'reader' | 'models'>,
  repoId: string,
  given: ChosenModel,
  { exclude, signal }: OwnFilling,
): Promise<ModelWork> {
  const { store, repos, locks, bus, models } = context;
  const { key, rememberKey: _, ...model } = given as RemoteModel;
  const fingerprint = fingerprintOf(model);
  let work: ModelWork = { done: 0, total: 1 };
  const fill = async (): Promise<void> => {
    const { index, keptModels = [] } = await repos.get(repoId);
    if (!index) throw new TidemarkError('no-index', 'There is no finished index to embed yet.');
    if (!keptModels.some((kept) => isSameModel(kept, model)))
      await repos.edit(repoId, (repo) => keepModel(repo, model));
    const found = await gaps(context, index, model);
    await embedGaps(context, found, {
      embedder: models(model, key),
      signal,
      async beforeBatch() {
        const now = await repos.get(repoId);
        const isAsAsked = String(now.settings.excludeByEnvironment ?? '') === String(exclude);
        if (!isAsAsked || now.index?.scope !== index.scope || (await awaitsPatterns(store, now)))
          throw new TidemarkError('source-changed', 'The patterns to exclude have changed, so no more was sent.');
      },
      async report(latest) {
        work = latest;
        bus.send({ type: 'embedding', repoId, fingerprint, work });
      },
    });
    work = { done: found.total, total: found.total };
  };
  try {
    // So that two clients of one model do not pay twice.
    await locks.hold(LOCK.model(`${repoId}/${fingerprint}`), 'exclusive', fill, signal);
    return work;
  } catch (error) {
    return { done: work.done, total: work.total, error: toFailure(error) };
  }
}
