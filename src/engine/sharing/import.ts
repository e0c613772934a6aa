import { bytesToHex } from '@noble/hashes/utils.js';
import * as v from 'valibot';
import { badIndexFile, unpackIndexFile } from '../../core/index-file';
import { docKeyOf, segmentIdOf } from '../../core/segment/segment';
import { buildTree } from '../../core/snapshot/merkle';
import { takeSnapshot } from '../../core/snapshot/snapshot';
import { rowOf } from '../../core/vector/vectors';
import type { ReplaceOptions } from '../api';
import { summariseFiles } from '../build/summary';
import { type Context, LOCK } from '../context';
import type { Write } from '../ports';
import type { Placed } from '../storage/catalog';
import { segmentWrites } from '../storage/read';
import { type RepoRecord, vectorsKey } from '../storage/records';
import { repoFor } from './replace';
import { type IndexFile, indexFileSchema } from './schema';

/** Everything is checked before anything is written. A repo that takes the file as its new index keeps its settings. */
export async function importIndex(
  context: Context,
  blob: Blob,
  options: ReplaceOptions & { into?: string },
): Promise<RepoRecord> {
  if (!(blob instanceof Blob)) throw badIndexFile('it is not a file.');
  const { content, arrays, checksum } = await unpackIndexFile(blob);
  const result = v.safeParse(indexFileSchema(arrays), content, { abortEarly: true });
  if (!result.success) throw badIndexFile(`it is corrupt at ${v.getDotPath(result.issues[0]) ?? 'its top'}.`);
  const file = result.output;
  const snapshot = takeSnapshot(buildTree(file.files), file.skipped);
  if (snapshot.tree.hash !== file.merkleRoot) throw badIndexFile('its files do not match its Merkle root.');

  const recipe = `${file.recipe}-${bytesToHex(checksum).slice(0, 16)}`;
  const writes: Write[] = [{ table: 'snapshots', key: snapshot.id, value: snapshot }];
  const placed = new Map<string, Placed>();
  const unembedded = new Set<string>();
  for (const { docs: stored, vectors, ...body } of file.segments) {
    const docs = stored.map(({ key, language, chunkCount, summaryHash, caveat }) => ({
      key: `${key}:${recipe}`,
      language,
      chunkCount,
      summaryHash,
      caveat,
    }));
    const id = segmentIdOf(docs);
    writes.push(...segmentWrites({ id, docs, ...body }));
    if (vectors) writes.push({ table: 'vectors', key: vectorsKey(file.fingerprints.chunks, id), value: vectors });
    if (!vectors || file.fingerprints.chunks !== context.fingerprints.chunks) unembedded.add(id);
    stored.forEach(({ text, language, definitions, links, summary }, i) => {
      writes.push({ table: 'texts', key: docs[i].key, value: { text, language, definitions, links, summary } });
      placed.set(docs[i].key, { doc: docs[i], segment: id });
    });
  }
  const files = file.files.map((entry) => {
    const found = placed.get(docKeyOf(entry, recipe));
    if (!found) throw badIndexFile(`it lacks the content of ${entry.path}.`);
    return { ...entry, ...found };
  });
  const fresh = await repoFor(context, file, options);

  const { store, repos, locks } = context;
  const write = async (): Promise<RepoRecord> => {
    const known = new Set(await store.keys('cards'));
    file.cards?.keys.forEach((key, row) => {
      const { values, scale } = rowOf((file.cards as NonNullable<IndexFile['cards']>).vectors, row);
      if (!known.has(key)) writes.push({ table: 'cards', key, value: { values: values.slice(), scale } });
    });
    await store.write(writes);
    const { commit, merkleRoot, builtAt, scope } = file;
    const index = {
      ...(await summariseFiles(context, files, unembedded)),
      snapshot: snapshot.id,
      recipe,
      commit,
      merkleRoot,
      builtAt,
      scope,
      isPartial: false,
    };
    await repos.add({ ...fresh, index });
    return repos.edit(fresh.id, (repo, along) => {
      along.push({ table: 'missing', key: repo.id });
      Object.assign(repo, {
        index,
        draft: null,
        check: null,
        updateError: undefined,
        redo: undefined,
        previous: undefined,
        unnarrowed: undefined,
        lineage: file.lineage,
      });
    });
  };
  return locks.hold(LOCK.build(fresh.id), 'exclusive', () => locks.hold(LOCK.records, 'shared', write));
}
