import { type DocKey, docKeyOf } from '../../core/segment/segment';
import { EMPTY_TREE } from '../../core/snapshot/merkle';
import type { Needs } from '../context';
import { unlessDamaged } from './read';
import type { RepoRecord } from './records';

/** The docs that a repo keeps to show what changed: those of its previous index, and HEAD's version of uncommitted files. */
export async function baselineDocs(
  { snapshots, catalog }: Needs<'catalog' | 'snapshots'>,
  { index, previous }: RepoRecord,
): Promise<DocKey[]> {
  const [now, before] = await Promise.all(
    [index, previous].map((version) => version && snapshots.get(version).catch(unlessDamaged)),
  );
  return [
    ...(index ? (now?.committed ?? []).map((file) => docKeyOf(file, index.recipe)) : []),
    ...(previous ? catalog.list(before?.tree ?? EMPTY_TREE, previous.recipe).map(({ key }) => key) : []),
  ];
}
