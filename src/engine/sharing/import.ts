import { bytesToHex } from '@noble/hashes/utils.js';
import * as v from 'valibot';
import { badIndexFile, unpackIndexFile } from '../../core/index-file';
import { fromFlat } from '../../core/segment/flat';
import { docKeyOf, type Recipe, type SegmentId } from '../../core/segment/segment';
import { buildTree } from '../../core/snapshot/merkle';
import { takeSnapshot } from '../../core/snapshot/snapshot';
import { rowOf } from '../../core/vector/vectors';
import type { ReplaceOptions } from '../api';
import { summariseFiles } from '../build/summary';
import { LOCK, type Needs } from '../context';
import type { RepoRecord } from '../storage/records';
import { segmentWrites } from '../storage/segment-files';
import { repoFor } from './replace';
import { type IndexFile, indexFileSchema } from './schema';

/** Everything is checked before anything is written. A repo that takes the file as its new index keeps its settings. */
export async function storeIndexFile(
  context: Needs<'store' | 'repos' | 'locks' | 'sources' | 'secrets' | 'catalog' | 'snapshots' | 'fingerprints'>,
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
  const keys = new Set(file.segments.flatMap(({ docs }) => docs.map(({ key }) => `${key}:${recipe}`)));
  const lacking = file.files.find((entry) => !keys.has(docKeyOf(entry, recipe)));
  if (lacking) throw badIndexFile(`it lacks the content of ${lacking.path}.`);

  const { store, repos, locks, catalog, snapshots } = context;
  const write = async (fresh: RepoRecord): Promise<RepoRecord> => {
    const { segments, unembedded } = await storeSegments(context, file, recipe);
    const writes = await snapshots.writesOf(snapshot);
    const known = new Set(await store.keys('cards'));
    file.cards?.keys.forEach((key, row) => {
      const { values, scale } = rowOf((file.cards as NonNullable<IndexFile['cards']>).vectors, row);
      if (!known.has(key)) writes.push({ table: 'cards', key, value: { values: values.slice(), scale } });
    });
    await store.write(writes);
    const files = await catalog.filesOf({ snapshot: snapshot.id, segments, recipe });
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
        name: fresh.name,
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
  return locks.hold(LOCK.import, 'exclusive', async () => {
    const repo = await repoFor(context, file, options);
    return locks.hold(LOCK.build(repo.id), 'exclusive', () => locks.hold(LOCK.records, 'shared', () => write(repo)));
  });
}

async function storeSegments(
  { store, fingerprints }: Needs<'store' | 'fingerprints'>,
  file: IndexFile,
  recipe: Recipe,
): Promise<{ segments: SegmentId[]; unembedded: Set<SegmentId> }> {
  const [segments, unembedded]: [SegmentId[], Set<SegmentId>] = [[], new Set()];
  for (const { docs: given, vectors, ...chunks } of file.segments) {
    const docs = given.map(({ key, language, chunkCount, summaryHash, caveat, crRuns }) => ({
      key: `${key}:${recipe}`,
      language,
      chunkCount,
      summaryHash,
      caveat,
      crRuns,
    }));
    const contents = given.map(({ text, definitions, links, summary }) => ({ text, definitions, links, summary }));
    const { id, writes } = await segmentWrites(fromFlat(docs, contents, chunks), file.fingerprints.chunks, vectors);
    await store.write(writes);
    segments.push(id);
    if (!vectors || file.fingerprints.chunks !== fingerprints.chunks) unembedded.add(id);
  }
  return { segments, unembedded };
}
