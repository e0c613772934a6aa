/** Embeds a repo's texts with one client's own model. The vectors are stored and shared; the key is never stored. */
import { TidemarkError, toFailure } from '../../core/errors';
import { type ChosenModel, fingerprintOf, isSameModel, type RemoteModel } from '../../core/models/choice';
import type { Abortable, ModelWork } from '../api';
import { LOCK, type Needs } from '../context';
import { policyOf, readView } from '../gate/views';
import { keepModel } from './filler';
import { embedGaps, gaps } from './gaps';

/** A failure is returned in `error`, not thrown. */
export async function fillWithOwnModel(
  context: Needs<
    'store' | 'repos' | 'locks' | 'bus' | 'catalog' | 'reader' | 'models' | 'snapshots' | 'patternsIn' | 'client'
  >,
  repoId: string,
  given: ChosenModel,
  { signal }: Abortable,
): Promise<ModelWork> {
  const { repos, locks, bus, models } = context;
  const { key, rememberKey: _, ...model } = given as RemoteModel;
  const fingerprint = fingerprintOf(model);
  let work: ModelWork = { done: 0, total: 1 };
  const fill = async (): Promise<void> => {
    const view = await readView(context, repoId);
    const [{ index, keptModels = [] }, policy] = [view, await policyOf(context, view)];
    if (!index) throw new TidemarkError('no-index', 'There is no finished index to embed yet.');
    if (!keptModels.some((kept) => isSameModel(kept, model)))
      await repos.edit(repoId, (repo) => keepModel(repo, model));
    const found = await gaps(context, index, model);
    await embedGaps(context, found, {
      embedder: models(model, key),
      signal,
      async beforeBatch() {
        if ((await policyOf(context, await readView(context, repoId))) !== policy)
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
    // The lock keeps two clients with the same model from paying for the same vectors twice.
    await locks.hold(
      LOCK.model(`${repoId}/${fingerprint}`),
      'exclusive',
      () => repos.retryIfIndexMoves(repoId, fill),
      signal,
    );
    return work;
  } catch (error) {
    return { done: work.done, total: work.total, error: toFailure(error) };
  }
}
