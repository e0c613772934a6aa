/**
 * Turns the records of database 1 into segment files and tree nodes. Ids stay, so no repo record changes, and each step
 * deletes the old only after it has written the new: a run that is killed leaves the rest to the next.
 */
import { memoiseAsync } from '../../core/async';
import { groupBy, inGroupsOf } from '../../core/collections';
import { fromFlat } from '../../core/segment/flat';
import { assembleSegment, encodeSegment } from '../../core/segment/format';
import { mergeSegments } from '../../core/segment/merge';
import { PostingsWriter } from '../../core/segment/postings';
import { type Doc, type DocKey, makeColumns, NO_CONTENT, type SegmentId } from '../../core/segment/segment';
import type { EnginePorts, Store, Write } from '../ports';
import { LEGACY_TABLES, type TableName, versionsOf } from './records';
import { readRepos } from './repo-table';
import { mergeVectors, segmentWrites, vectorsWrite } from './segment-files';
import { Snapshots } from './snapshots';

const MIGRATED: readonly TableName[] = ['snapshotRoots', 'treeNodes', 'segmentFiles', 'vectorFiles'];
const TEXTS_PER_SEGMENT = 500;

export async function migrateIfDue({ store, locks, bus }: Pick<EnginePorts, 'store' | 'locks' | 'bus'>): Promise<void> {
  if ((await Promise.all(LEGACY_TABLES.map((table) => store.keys(table)))).every((keys) => keys.length === 0)) return;
  const run = (): Promise<void> => migrate(store, (done, total) => bus.send({ type: 'migration', done, total }));
  await locks.hold('tidemark/migration', 'exclusive', run).finally(() => bus.send({ type: 'migration-ended' }));
}

/** The same store, where the first use of an index waits for the migration. Repos can be listed meanwhile. */
export function migratingStore({ store, locks, bus }: Pick<EnginePorts, 'store' | 'locks' | 'bus'>): Store {
  const migrated = memoiseAsync(() => migrateIfDue({ store, locks, bus }));
  const using = <T>(tables: TableName[], use: () => Promise<T>): Promise<T> =>
    tables.some((table) => MIGRATED.includes(table)) ? migrated().then(use) : use();
  return {
    get: (table, key) => using([table], () => store.get(table, key)),
    getMany: (table, keys) => using([table], () => store.getMany(table, keys)),
    all: (table) => using([table], () => store.all(table)),
    keys: (table) => using([table], () => store.keys(table)),
    read: (table, ...range) => using([table], () => store.read(table, ...range)),
    write: (writes) =>
      using(
        writes.map(({ table }) => table),
        () => store.write(writes),
      ),
  };
}

async function migrate(store: Store, onProgress: (done: number, total: number) => void): Promise<void> {
  for (const key of await store.keys('snapshots')) {
    const snapshot = await store.get('snapshots', key);
    await store.write([
      ...(snapshot ? await new Snapshots(store).writesOf(snapshot) : []),
      { table: 'snapshots', key },
    ]);
  }

  const reached = new Set(
    (await readRepos(store, { withRetired: true })).flatMap(versionsOf).flatMap(({ segments }) => segments),
  );
  const ids = (await store.keys('segments')).filter((id) => reached.has(id));
  const docLists = await store.getMany('segmentDocs', ids);
  const vectorKeys = groupBy(await store.keys('vectors'), (key) => key.split('/')[0]);
  // A text is deleted with the last segment that needs it, so that the migration needs little extra space.
  const lastNeededBy = new Map(docLists.flatMap((docs = [], i) => docs.map(({ key }) => [key, i] as const)));
  for (const [i, id] of ids.entries()) {
    onProgress(i, ids.length);
    const docs = docLists[i] ?? [];
    await store.write([
      ...(await convertSegment(store, id, docs, vectorKeys.get(id) ?? [])),
      { table: 'segments', key: id },
      ...(vectorKeys.get(id) ?? []).map((key): Write => ({ table: 'vectors', key })),
      ...docs.flatMap(({ key }): Write[] => (lastNeededBy.get(key) === i ? [{ table: 'texts', key }] : [])),
    ]);
  }

  for (const table of ['segments', 'segmentDocs', 'vectors'] as const)
    await store.write((await store.keys(table)).map((key) => ({ table, key })));
  for (const keys of inGroupsOf(TEXTS_PER_SEGMENT, await store.keys('texts')))
    await store.write([...(await convertTexts(store, keys)), ...keys.map((key): Write => ({ table: 'texts', key }))]);
}

/** A doc that has lost its text is left out, and the next update makes it again. */
async function convertSegment(store: Store, id: SegmentId, docs: Doc[], vectorKeys: string[]): Promise<Write[]> {
  const [chunks, texts, matrices] = await Promise.all([
    store.get('segments', id),
    store.getMany(
      'texts',
      docs.map(({ key }) => key),
    ),
    store.getMany('vectors', vectorKeys),
  ]);
  if (!chunks || docs.length === 0) return [];
  const contents = texts.map((text) => text ?? NO_CONTENT);
  const whole = new Set(docs.filter(({ skip }, i) => skip || texts[i]).map(({ key }) => key));
  const { segment, origins } = mergeSegments([fromFlat(docs, contents, chunks)], whole);
  return [
    ...matrices.flatMap((matrix, i) => (matrix ? vectorsWrite(vectorKeys[i], mergeVectors([matrix], origins)) : [])),
    { table: 'segmentFiles', key: id, value: encodeSegment(segment) },
  ];
}

/** The texts that no segment had are earlier versions of files, which comparisons show. */
async function convertTexts(store: Store, keys: DocKey[]): Promise<Write[]> {
  const found = (await store.getMany('texts', keys)).flatMap((text, i) => (text ? { ...text, key: keys[i] } : []));
  const segment = assembleSegment(
    found.map(({ key, language }) => ({ key, language, chunkCount: 0, summaryHash: 0, isUnsearchable: true })),
    found,
    {
      columns: makeColumns(() => new Uint32Array()),
      hashes: new Float64Array(),
      terms: new PostingsWriter().finish(),
    },
  );
  return (await segmentWrites(segment, '', undefined)).writes;
}
