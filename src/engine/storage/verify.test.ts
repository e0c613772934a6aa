import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { providerServer } from '../../../e2e/support/provider';
import { manyFiles, WEB_APP } from '../../../e2e/support/samples';
import { Engine } from '../engine';
import { Searcher } from '../search/searcher';

test.each(['snapshots', 'segments', 'segmentDocs', 'vectors', 'texts', 'cards'])(
  'Verify finds and repairs a lost record of %s',
  async (table) => {
    const { engine, addFolder, ports, settled, searcher } = await startEngine({ cards: true });
    const { id } = await addFolder(new TestRepo(WEB_APP).dir);
    const before = await searcher.search('session cookie');
    expect(await engine.verify(id)).toEqual({ problems: [], repair: null });
    await ports.store.write((await ports.store.keys(table)).map((key) => ({ table, key })));
    expect(await engine.verify(id)).toMatchObject({
      problems: expect.arrayContaining([expect.any(String)]),
      repair: { status: 'ok' },
    });
    await settled(id);
    expect((await engine.verify(id)).problems).toEqual([]);
    expect(await searcher.search('session cookie')).toEqual(before);
  },
);

test.each([
  ['snapshots', 'an error'],
  ['segments', 'an error'],
  ['segmentDocs', 'an error'],
  ['texts', 'an error'],
  ['vectors', 'a notice'],
])('a search says that %s are lost, in %s, and any update repairs them', async (table, how) => {
  const { engine, addFolder, ports, searcher } = await startEngine();
  const { id } = await addFolder(new TestRepo(WEB_APP).dir);
  const before = await searcher.search('session cookie');
  const afterReload = async () => {
    const reopened = new Searcher(ports);
    await reopened.prepare(id, true);
    return reopened.search('session cookie');
  };
  await ports.store.write((await ports.store.keys(table)).map((key) => ({ table, key })));
  const said = await afterReload().then(
    ({ notices }) => ['a notice', notices.join()],
    ({ message }) => ['an error', message],
  );
  expect(said).toEqual([how, expect.stringMatching(/missing from storage/)]);
  expect((await engine.update(id)).status).toBe('ok');
  expect(await afterReload()).toEqual(before);
});

test.each(['snapshots', 'segments', 'texts'])('a repo that has lost its %s harms no other', async (table) => {
  const { engine, addFolder, ports } = await startEngine();
  const provider = await providerServer('openai');
  const damaged = await addFolder(new TestRepo({ 'a.txt': 'a lost cookie' }).dir);
  await engine.configure(damaged.id, { model: provider.model });
  await engine.setPreferences({ cardsPaused: false });
  await engine.settled(damaged.id, { fully: true }).finally(provider.close);
  await engine.setPreferences({ cardsPaused: true });
  await engine.configure(damaged.id, { model: { provider: 'built-in' }, autoUpdate: 'off' });
  const [paidFor] = (await ports.store.keys('cards')).filter((key) => !key.startsWith('minilm'));
  await ports.store.write(
    (await ports.store.keys('cards')).filter((key) => key !== paidFor).map((key) => ({ table: 'cards', key })),
  );
  await engine.update(damaged.id);
  await engine.tidied();
  const lost = await ports.store.keys(table);
  const [whole, removed] = [
    await addFolder(new TestRepo(WEB_APP).dir),
    await addFolder(new TestRepo({ 'b.txt': 'withdrawn' }).dir),
  ];
  await engine.tidied();
  await ports.store.write(lost.map((key) => ({ table, key })));

  const [reloaded, searcher] = [new Engine(ports), new Searcher(ports)];
  await searcher.prepare(whole.id, true);
  const { hits, notes, leftOut } = await searcher.search('cookie');
  expect([hits[0].repoId, notes[0].kind, leftOut.damagedRepos]).toEqual([whole.id, 'damaged', [damaged.id]]);
  expect((await searcher.findSymbols('signCookie'))[0].repoId).toBe(whole.id);

  await reloaded.remove(removed.id);
  expect(JSON.stringify(await ports.store.all('texts'))).not.toContain('withdrawn');
  expect(await ports.store.keys('cards')).toContain(paidFor);
  await reloaded.setPreferences({ cardsPaused: false });
  expect((await reloaded.settled(whole.id, { fully: true })).index.cardsPending).toBe(0);
  await reloaded.settled(damaged.id, { fully: true });
});

test('Verify finds and repairs one lost text among many', async () => {
  const { engine, addFolder, ports } = await startEngine();
  const { id } = await addFolder(new TestRepo(manyFiles(600, 1)).dir);
  await ports.store.write([{ table: 'texts', key: (await ports.store.keys('texts'))[7] }]);
  expect(await engine.verify(id)).toMatchObject({
    problems: [expect.stringContaining('1 file')],
    repair: { parsedFiles: 1 },
  });
});

test('a rebuild that fails part way leaves the old index answering, and only the rest is done afterwards', async () => {
  const { engine, addFolder, ports, paths } = await startEngine();
  const { id, index } = await addFolder(new TestRepo(manyFiles(200)).dir);
  const { write } = ports.store;
  let batches = 0;
  ports.store.write = (writes) =>
    writes.some(({ table }) => table === 'texts') && ++batches > 2
      ? Promise.reject(new DOMException('full', 'QuotaExceededError'))
      : write(writes);
  const failed = await engine.rebuild(id);
  expect(failed).toMatchObject({ status: 'failed', error: { code: 'storage-full' } });
  expect((await paths('unit199Step3'))[0]).toBe('src/part19/unit199.js');
  ports.store.write = write;
  expect((await engine.update(id)).parsedFiles).toBe(200 - failed.parsedFiles);
  expect((await engine.repos())[0].index.merkleRoot).toBe(index.merkleRoot);
});
