import { docKeyOf } from '../../core/segment/segment';
import { buildTree, listFiles } from '../../core/snapshot/merkle';
import { counted } from '../../core/wording';
import { cardsToMake } from '../cards';
import { type Context, LOCK } from '../context';
import { vectorsKey } from './records';

/** Checks that all that a repo's pointer promises is stored, and tells the next build where to look twice. */
export function findDamage(context: Context, repoId: string): Promise<string[]> {
  const { store, repos, catalog, locks, fingerprints } = context;
  return locks.hold(LOCK.records, 'shared', async () => {
    const { index } = await repos.get(repoId);
    if (!index) return [];
    const problems: string[] = [];
    const snapshot = await store.get('snapshots', index.snapshot);
    const files = snapshot ? listFiles(snapshot.tree) : [];
    if (buildTree(files).hash !== index.merkleRoot) problems.push('The list of files does not match its Merkle root.');

    catalog.forget();
    const placed = await catalog.place(index.segments);
    const [texts, vectors] = [new Set(await store.keys('texts')), new Set(await store.keys('vectors'))];
    const lost = files.map((file) => docKeyOf(file, index.recipe)).filter((key) => !placed.has(key) || !texts.has(key));
    if (lost.length > 0) problems.push(`The records of ${counted(lost.length, 'file')} are missing.`);
    if (
      index.embedded === index.chunks &&
      index.segments.some((id) => !vectors.has(vectorsKey(fingerprints.chunks, id)))
    ) {
      problems.push('Some vectors are missing.');
    }
    if (snapshot && (await cardsToMake(context, await catalog.filesOf(index))).length > index.cardsPending) {
      problems.push('Some file cards are missing.');
    }
    const broken = new Set(lost.flatMap((key) => placed.get(key)?.segment ?? []));
    if (broken.size > 0) await repos.edit(repoId, (repo) => Object.assign(repo, { redo: repo.redo ?? [...broken] }));
    return problems;
  });
}
