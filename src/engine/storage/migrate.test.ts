/** e2e/stored-formats.spec.ts opens real data from releases. These tests add more cases, and kill the migration. */
import { afterAll, expect, test } from 'vitest';
import { answerOf, engineOver, startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { memoryStore } from '../../../e2e/support/memory';
import { providerServer } from '../../../e2e/support/provider';
import { manyFiles, WEB_APP } from '../../../e2e/support/samples';
import { toFlat } from '../../core/segment/flat';
import { decodeSegment } from '../../core/segment/format';
import { Analyser } from '../analysis/analyser';
import { migratingStore } from './migrate';
import { isFileTable, LEGACY_TABLES, TABLES } from './records';
import { readVectors } from './segment-files';
import { Snapshots } from './snapshots';

const provider = await providerServer('openai');
afterAll(provider.close);
const source = new TestRepo({ ...WEB_APP, ...manyFiles(12, 1), 'blob.bin': '\0\0\0' });
const { engine, ports, addFolder, settled, searcher } = await startEngine({ cards: true });
const { id } = await addFolder(source.dir);
await engine.configure(id, { model: provider.model, autoUpdate: 'off' });
for (const text of ['export function first() {}', 'export function second() {}']) {
  source.commit({ 'src/later.js': text });
  await engine.update(id);
  await settled(id);
}

const answers = async (searcher) => {
  await searcher.waitForModels();
  await searcher.holdKey(provider.model, provider.model.key);
  const results = ['sign the cookie', '/hmac\\(/', 'symbol:second'].map((query) =>
    searcher.search(query).then(answerOf),
  );
  return Promise.all([...results, searcher.symbol(id, 'signCookie'), searcher.diff(id, 'src/later.js')]);
};
const expected = await answers(searcher);

/** The same records as database 1 had them: the previous index keeps its texts, and no segments. */
async function asDatabase1({ store }) {
  const writes = [];
  const put = (table, key, value) => writes.push({ table, key, value });
  for (const table of TABLES.filter((name) => !isFileTable(name) && !/snapshotRoots|treeNodes/.test(name)))
    for (const key of await store.keys(table)) put(table, key, await store.get(table, key));
  for (const key of await store.keys('snapshotRoots'))
    put('snapshots', key, await new Snapshots(store).get({ snapshot: key }));
  for (const key of await store.keys('vectorFiles')) put('vectors', key, await readVectors(store, key));
  const { index } = await store.get('repos', id);
  for (const key of await store.keys('segmentFiles')) {
    const segment = decodeSegment(await store.read('segmentFiles', key, 0, 2 ** 30));
    const { contents, ...chunks } = toFlat(segment);
    for (const [i, doc] of segment.docs.entries())
      if (!doc.skip) put('texts', doc.key, { ...contents[i], language: doc.language });
    if (!index.segments.includes(key)) continue;
    put('segmentDocs', key, segment.docs);
    put('segments', key, chunks);
  }
  const old = memoryStore();
  await old.write(writes);
  return old;
}

const over = (store) => ({ ...ports, store: migratingStore({ ...ports, store }) });

test('killed after any write, the migration goes on next time, and loses nothing', async () => {
  const sent = provider.embedded.length;
  for (let [allowed, wasKilled] = [0, true]; wasKilled; allowed++) {
    const store = await asDatabase1(ports);
    let left = allowed;
    // One at a time, as the command's store writes.
    const write = async (writes) => {
      for (const one of writes) await (left-- > 0 ? store.write([one]) : Promise.reject(new Error('killed')));
    };
    wasKilled = await over({ ...store, write })
      .store.keys('segmentFiles')
      .then(() => false, Boolean);
    const next = over(store);
    expect(await answers(engineOver(next)), `after ${allowed} writes`).toEqual(expected);
    expect((await engineOver(next).verify(id)).problems).toEqual([]);
    expect((await Promise.all(LEGACY_TABLES.map(store.keys))).flat()).toEqual([]);
  }
  expect(new Set(provider.embedded.slice(sent))).toEqual(new Set(['sign the cookie']));
});

test('a text that database 1 had lost costs one file, which an update makes again', async () => {
  const store = await asDatabase1(ports);
  const [{ blob }] = expected[1].hits;
  await store.write([{ table: 'texts', key: (await store.keys('texts')).find((key) => key.startsWith(blob)) }]);
  const next = over(store);
  const analysers = new Analyser(next);
  await expect(engineOver(next).search('cookie')).rejects.toMatchObject({ code: 'storage-damaged' });
  expect(await engineOver({ ...next, analysers }).update(id)).toMatchObject({ status: 'ok', parsedFiles: 1 });
  expect((await answers(engineOver(next))).slice(0, 4)).toEqual(expected.slice(0, 4));
});
