import { docKeyOf } from '../../core/segment/segment';
import { buildTree, listFiles } from '../../core/snapshot/merkle';
import { counted } from '../../core/wording';
import { cardsToMake } from '../build/pending-cards';
import { LOCK, type Needs } from '../context';
import { locateFiles, locatorOf } from './catalog';
import { unlessDamaged } from './read';
import { readAsStored, vectorsKey } from './segment-files';
import { Snapshots } from './snapshots';

/** Reads everything that a repo's pointer references. A damaged file is deleted, so that a build makes it again. */
export function findDamage(
  context: Needs<'store' | 'repos' | 'locks' | 'catalog' | 'reader' | 'fingerprints'>,
  repoId: string,
): Promise<string[]> {
  const { store, repos, catalog, reader, locks, fingerprints } = context;
  return locks.hold(LOCK.records, 'shared', async () => {
    const { index } = await repos.get(repoId);
    if (!index) return [];
    const problems: string[] = [];
    // A new `Snapshots` is used, since a cached snapshot would hide a loss.
    const snapshot = await new Snapshots(store).get(index).catch(unlessDamaged);
    const files = snapshot ? listFiles(snapshot.tree) : [];
    if (buildTree(files).hash !== index.merkleRoot) problems.push('The list of files does not match its Merkle root.');

    let lacksVectors = false;
    for (const id of index.segments) {
      const key = vectorsKey(fingerprints.chunks, id);
      const whole = reader.open(id).then((segment) => reader.whole(segment));
      if (!(await whole.catch(unlessDamaged))) await store.write([{ table: 'segmentFiles', key: id }]);
      if (await readAsStored(store, key)) continue;
      lacksVectors = true;
      await store.write([{ table: 'vectorFiles', key }]);
    }
    const found = locateFiles(
      files.map((file) => ({ ...file, key: docKeyOf(file, index.recipe) })),
      locatorOf(await catalog.stored(index.segments)),
    );
    if (found.length < files.length)
      problems.push(`The records of ${counted(files.length - found.length, 'file')} are missing.`);
    if (lacksVectors && index.embedded === index.chunks) problems.push('Some vectors are missing.');
    if ((await cardsToMake(context, found)).length > index.cardsPending)
      problems.push('The summaries of some files are missing.');
    return problems;
  });
}
