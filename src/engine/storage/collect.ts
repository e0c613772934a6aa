import { fingerprintOf } from '../../core/models/choice';
import { docKeyOf } from '../../core/segment/segment';
import { EMPTY_TREE } from '../../core/snapshot/merkle';
import { cardKey } from '../../core/vector/card';
import { type Context, LOCK } from '../context';
import { wantedTexts } from '../models/wanted';
import type { Write } from '../ports';
import { unlessDamaged } from './read';
import type { TableName } from './records';

/**
 * Deletes what no repo reaches. While anything is being written it does nothing: every writer ends by calling it,
 * and it starts from the pointers each time, so the last one clears up for all.
 */
export function collectGarbage(context: Context): Promise<void> {
  const { store, repos, catalog, locks, fingerprints } = context;
  return locks.holdIfFree(LOCK.records, async () => {
    const all = await repos.all();
    const shelves = all.flatMap(({ index, draft, unnarrowed }) => [index ?? [], draft ?? [], unnarrowed ?? []].flat());
    const snapshots = new Set(shelves.map((shelf) => shelf.snapshot));
    const segments = new Set(shelves.flatMap((shelf) => shelf.segments));
    const docs = new Set((await catalog.place(segments)).keys());
    for (const { snapshot, recipe } of all.flatMap(({ index, previous }) => [index ?? [], previous ?? []].flat())) {
      snapshots.add(snapshot);
      const { tree = EMPTY_TREE, committed = [] } = (await catalog.snapshot(snapshot)) ?? {};
      for (const { key } of catalog.list(tree, recipe)) docs.add(key);
      for (const file of committed) docs.add(docKeyOf(file, recipe));
    }
    const files = (await Promise.all(shelves.map((shelf) => catalog.filesOf(shelf).catch(unlessDamaged)))).flatMap(
      (found) => found ?? [],
    );
    const cards = new Set(files.map(({ path, doc }) => cardKey(fingerprints.cards, path, doc)));

    // A damaged repo cannot say which vectors are its own, and a provider's have been paid for.
    const spared = new Set<string>();
    for (const { index, settings, servingModel, keptModels = [] } of all) {
      for (const model of [settings.model, servingModel, ...keptModels]) {
        if (!index || !model || model.provider === 'built-in') continue;
        const wanted = await wantedTexts(context, index, model).catch(unlessDamaged);
        if (!wanted) spared.add(fingerprintOf(model));
        for (const key of wanted?.keys() ?? []) cards.add(key);
      }
    }

    const unless = async (table: TableName, isReached: (key: string) => boolean): Promise<Write[]> =>
      (await store.keys(table)).filter((key) => !isReached(key)).map((key) => ({ table, key }));
    const deletions = await Promise.all([
      unless('snapshots', (id) => snapshots.has(id)),
      unless('segments', (id) => segments.has(id)),
      unless('segmentDocs', (id) => segments.has(id)),
      unless('vectors', (key) => segments.has(key.split('/')[0])),
      unless('texts', (key) => docs.has(key)),
      unless('cards', (key) => cards.has(key) || spared.has(key.split('/')[0])),
    ]);
    await store.write(deletions.flat());
  });
}
