import { fingerprintOf } from '../../core/models/choice';
import type { SegmentId } from '../../core/segment/segment';
import { cardKey } from '../../core/vector/card';
import { LOCK, type Needs } from '../context';
import { wantedTexts } from '../models/wanted';
import type { Write } from '../ports';
import { baselineDocs } from './baselines';
import { locatorOf } from './catalog';
import { unlessDamaged } from './read';
import { type RepoRecord, type TableName, versionsOf } from './records';
import { readRepos } from './repo-table';

/**
 * Deletes the records that no repo references. While anything holds the lock on records it does nothing, and resolves with
 * false, unless `waits` is set.
 */
export async function collectGarbage(
  context: Needs<'store' | 'locks' | 'catalog' | 'snapshots' | 'reader' | 'fingerprints'>,
  { waits = false } = {},
): Promise<boolean> {
  const { store, locks } = context;
  let hasRun = false;
  const collect = async (): Promise<void> => {
    hasRun = true;
    const all = await readRepos(store, { withRetired: true });
    const roots = new Set(
      all.flatMap((repo) => [...versionsOf(repo), repo.previous].flatMap((version) => version?.snapshot ?? [])),
    );
    const nodes = new Set((await store.getMany('snapshotRoots', [...roots])).flatMap((root) => root?.nodes ?? []));
    const segments = await reachedSegments(context, all);
    const isCardReached = await reachedCards(context, all);

    const deletionsIn = async (table: TableName, isReached: (key: string) => boolean): Promise<Write[]> =>
      (await store.keys(table)).filter((key) => !isReached(key)).map((key) => ({ table, key }));
    const deletions = await Promise.all([
      deletionsIn('snapshotRoots', (id) => roots.has(id)),
      deletionsIn('treeNodes', (hash) => nodes.has(hash)),
      deletionsIn('segmentFiles', (id) => segments.has(id)),
      deletionsIn('vectorFiles', (key) => segments.has(key.split('/')[0])),
      deletionsIn('cards', isCardReached),
    ]);
    await store.write(deletions.flat());
  };
  await (waits ? locks.hold(LOCK.records, 'exclusive', collect) : locks.holdIfFree(LOCK.records, collect));
  return hasRun;
}

/** A baseline lists no segments, so each of its docs that the repo's segments lack keeps one other segment alive. */
async function reachedSegments(
  context: Needs<'store' | 'catalog' | 'snapshots'>,
  repos: readonly RepoRecord[],
): Promise<Set<SegmentId>> {
  const { store, catalog } = context;
  const segmentsOf = (repo: RepoRecord): SegmentId[] => versionsOf(repo).flatMap(({ segments }) => segments);
  const reached = new Set(repos.flatMap(segmentsOf));
  const others = await catalog.stored((await store.keys('segmentFiles')).filter((id) => !reached.has(id)));
  const inOthers = locatorOf(
    others.sort((a, b) => a.size - b.size),
    { searchable: false },
  );
  // One repo at a time, so that not all segments are open at once.
  for (const repo of repos) {
    const keys = await baselineDocs(context, repo);
    if (keys.length === 0) continue;
    const inOwn = locatorOf(await catalog.stored(segmentsOf(repo)), { searchable: false });
    for (const key of keys) {
      const doc = inOwn(key) ?? inOthers(key);
      if (doc) reached.add(doc.segment.id);
    }
  }
  return reached;
}

async function reachedCards(
  context: Needs<'catalog' | 'reader' | 'fingerprints'>,
  repos: readonly RepoRecord[],
): Promise<(key: string) => boolean> {
  const { catalog, fingerprints } = context;
  const cards = new Set<string>();
  for (const version of repos.flatMap(versionsOf))
    for (const { path, doc } of (await catalog.filesOf(version).catch(unlessDamaged)) ?? [])
      cards.add(cardKey(fingerprints.cards, path, doc));

  // A damaged repo cannot list its vectors, so all of its model's are kept: they may have been paid for.
  const spared = new Set<string>();
  for (const { index, settings, servingModel, keptModels = [] } of repos) {
    for (const model of [settings.model, servingModel, ...keptModels]) {
      if (!index || !model || model.provider === 'built-in') continue;
      const wanted = await wantedTexts(context, index, model).catch(unlessDamaged);
      if (!wanted) spared.add(fingerprintOf(model));
      for (const key of wanted?.keys() ?? []) cards.add(key);
    }
  }
  return (key) => cards.has(key) || spared.has(key.split('/')[0]);
}
