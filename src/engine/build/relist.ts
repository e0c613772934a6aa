/** Lists the source again if it changes during a long build and a command asks about it. No work is lost by that. */
import { TidemarkError } from '../../core/errors';
import type { Needs } from '../context';
import { scopeOf } from '../gate/scope';
import type { Source } from '../ports';
import type { Want } from '../stages/want';
import { DocQueue } from './doc-queue';
import type { BuildJob, BuildRequest } from './job';

/** `build` lists the source and stores its docs. It is run again whenever its listing is found to be out of date. */
export async function untilListingHolds<T>(
  context: Needs<'store' | 'repos' | 'catalog' | 'analysers'>,
  request: BuildRequest,
  source: Source,
  build: (job: BuildJob) => Promise<T>,
): Promise<T> {
  const { repoId, signal } = request;
  const queue = new DocQueue(context, request);
  /** Undefined if the source cannot tell whether its files have changed. */
  const stateOfSource = async (): Promise<string | undefined> => {
    const stamp = source.stamp ? await source.stamp() : '';
    const scope = await scopeOf(context.store, await context.repos.get(repoId));
    return stamp === undefined ? undefined : JSON.stringify([stamp, scope]);
  };
  try {
    for (let listedFor: Want[] = []; ; ) {
      const outdated = new AbortController();
      const [asking, { index }] = [[] as Want[], await context.repos.get(repoId)];
      // A stamp costs a look at every file, which most updates are too short to need.
      const listed = index && listedFor.length === 0 ? undefined : await stateOfSource();
      const confirmListing = async (want: Want): Promise<void> => {
        const [head, { builds }] = await Promise.all([source.head(signal).catch(() => {}), context.repos.get(repoId)]);
        if (listed && head?.commit === builds[0].commit && listed === (await stateOfSource())) return;
        asking.push(want);
        outdated.abort(new TidemarkError('interrupted', 'The source has changed since it was listed.'));
        outdated.signal.throwIfAborted();
      };
      try {
        return await build({ ...request, queue, listingSignal: outdated.signal, listedFor, confirmListing });
      } catch (error) {
        if (error !== outdated.signal.reason || !outdated.signal.aborted) throw error;
        listedFor = [...asking];
      }
    }
  } finally {
    await queue.close();
  }
}
