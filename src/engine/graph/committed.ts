import { inGroupsOf } from '../../core/collections';
import { languageOfPath } from '../../core/languages';
import { docKeyOf } from '../../core/segment/segment';
import { LOCK, type Needs } from '../context';

/** Stores HEAD's version of a folder's uncommitted files, which a build has no need to read. */
export function storeCommittedFiles(
  {
    snapshots,
    catalog,
    repos,
    sources,
    analysers,
    locks,
  }: Needs<'repos' | 'locks' | 'sources' | 'catalog' | 'snapshots' | 'analysers'>,
  repoId: string,
): Promise<void> {
  return locks.hold(LOCK.records, 'shared', async () => {
    const repo = await repos.get(repoId);
    if (!repo.index) return;
    const { snapshot, recipe } = repo.index;
    const { committed = [] } = await snapshots.get(snapshot);
    const locate = catalog.locator(await catalog.stored(), { searchable: false });
    const source = sources.open(repo);
    for (const group of inGroupsOf(
      100,
      committed.filter((file) => !locate(docKeyOf(file, recipe))),
    )) {
      const files = await Promise.all(
        group.map(async (file) => ({
          key: docKeyOf(file, recipe),
          language: languageOfPath(file.path),
          bytes: (await source.readCommitted?.(file)) ?? new Uint8Array(),
        })),
      );
      await analysers.analyse({ files, reusable: new Map() });
    }
  });
}
