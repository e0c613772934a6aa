import { inGroupsOf } from '../../core/collections';
import { languageOfPath } from '../../core/languages';
import { docKeyOf } from '../../core/segment/segment';
import { type Context, LOCK } from '../context';
import { readRecord } from '../storage/read';

/** Stores HEAD's version of a folder's uncommitted files, which a build has no need to read. */
export function storeCommittedFiles(
  { store, repos, sources, analysers, locks }: Context,
  repoId: string,
): Promise<void> {
  return locks.hold(LOCK.records, 'shared', async () => {
    const repo = await repos.get(repoId);
    if (!repo.index) return;
    const { snapshot, recipe } = repo.index;
    const { committed = [] } = await readRecord(store, 'snapshots', snapshot);
    const stored = new Set(await store.keys('texts'));
    const source = sources.open(repo);
    for (const group of inGroupsOf(
      100,
      committed.filter((file) => !stored.has(docKeyOf(file, recipe))),
    )) {
      const files = await Promise.all(
        group.map(async (file) => ({
          key: docKeyOf(file, recipe),
          language: languageOfPath(file.path),
          bytes: (await source.readCommitted?.(file)) ?? new Uint8Array(),
        })),
      );
      const { texts } = await analysers.analyse({ files, reusable: new Map() });
      await store.write(texts.map(([key, value]) => ({ table: 'texts', key, value })));
    }
  });
}
