/** Stores versions of files that a comparison needs and a build does not. */

import { inGroupsOf } from '../../core/collections';
import { languageOfPath } from '../../core/languages';
import { docKeyOf, type Recipe } from '../../core/segment/segment';
import type { TreeFile } from '../../core/snapshot/merkle';
import { LOCK, type Needs } from '../context';
import { readView } from '../gate/views';
import { locatorOf } from '../storage/catalog';

const FILES_AT_ONCE = 100;

/** The caller holds the lock on records. A file that `read` cannot give is left out. */
export async function storeBaselineDocs(
  { catalog, analysers }: Needs<'catalog' | 'analysers'>,
  files: readonly TreeFile[],
  recipe: Recipe,
  read: (file: TreeFile) => Promise<Uint8Array | undefined> | undefined,
): Promise<void> {
  const byKey = new Map(files.map((file) => [docKeyOf(file, recipe), file]));
  const locate = locatorOf(await catalog.holding([...byKey.keys()]), { searchable: false });
  const lacking = [...byKey].filter(([key]) => !locate(key));
  for (const group of inGroupsOf(FILES_AT_ONCE, lacking)) {
    const inputs = await Promise.all(
      group.map(async ([key, file]) => {
        const bytes = await read(file);
        return bytes ? { key, language: languageOfPath(file.path), bytes } : [];
      }),
    );
    if (inputs.flat().length > 0)
      await analysers.analyse({ files: inputs.flat(), stage: 'syntax', reusable: new Map() });
  }
}

/** Stores HEAD's versions of a folder's uncommitted files. */
export function storeCommittedFiles(
  context: Needs<
    'store' | 'repos' | 'patternsIn' | 'client' | 'locks' | 'sources' | 'catalog' | 'snapshots' | 'analysers'
  >,
  repoId: string,
): Promise<void> {
  return context.locks.hold(LOCK.records, 'shared', async () => {
    const repo = await readView(context, repoId);
    if (!repo.index) return;
    const { committed = [] } = await context.snapshots.get(repo.index);
    const source = context.sources.open(repo);
    await storeBaselineDocs(context, committed, repo.index.recipe, (file) => source.readCommitted?.(file));
  });
}
