import { type Context, LOCK } from '../context';

/** Its stored docs stay until garbage is next collected. */
export async function removeRepo(context: Context, repoId: string): Promise<void> {
  const { repos, locks, bus, sources, secrets } = context;
  const removed = await repos.get(repoId);
  const { sourceId } = removed;
  // The record goes first, so that a build that is still queued finds nothing to do.
  await repos.delete(repoId);
  bus.send({ type: 'cancel', repoId });
  bus.send({ type: 'cancel-history', repoId });
  await locks.hold(LOCK.build(repoId), 'exclusive', async () => {
    await context.external?.forget(repoId);
    if ((await repos.all()).some((repo) => repo.sourceId === sourceId)) return;
    await locks.hold(LOCK.source(sourceId), 'exclusive', () =>
      locks.hold(LOCK.history(sourceId), 'exclusive', () => sources.forget(removed)),
    );
    await secrets.set(sourceId, '');
  });
}
