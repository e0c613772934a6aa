import { expect, test } from 'vitest';
import { answerOf, engineOver, searcherOver, startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { providerServer } from '../../../e2e/support/provider';
import { manyFiles, WEB_APP } from '../../../e2e/support/samples';
import { decodeSegment } from '../../core/segment/format';

test.each(['snapshotRoots', 'treeNodes', 'segmentFiles', 'vectorFiles', 'cards'])(
  'Verify finds and repairs a lost record of %s',
  async (table) => {
    const { engine, addFolder, ports, settled, searcher } = await startEngine({ cards: true });
    const { id } = await addFolder(new TestRepo(WEB_APP).dir);
    const before = await searcher.search('session cookie').then(answerOf);
    expect(await engine.verify(id)).toEqual({ problems: [], repair: null });
    await ports.store.write((await ports.store.keys(table)).map((key) => ({ table, key })));
    expect(await engine.verify(id)).toMatchObject({
      problems: expect.arrayContaining([expect.any(String)]),
      repair: { status: 'ok' },
    });
    await settled(id);
    expect((await engine.verify(id)).problems).toEqual([]);
    expect(await searcher.search('session cookie').then(answerOf)).toEqual(before);
  },
);

test.each([
  ['snapshotRoots', 'an error'],
  ['treeNodes', 'an error'],
  ['segmentFiles', 'an error'],
  ['vectorFiles', 'a notice'],
])('a search says that %s are lost, in %s, and any update repairs them', async (table, how) => {
  const { engine, addFolder, ports, searcher } = await startEngine();
  const { id } = await addFolder(new TestRepo(WEB_APP).dir);
  const before = await searcher.search('session cookie').then(answerOf);
  const afterReload = async () => {
    const reopened = searcherOver(ports);
    await reopened.waitForModels();
    return reopened.search('session cookie').then(answerOf);
  };
  await ports.store.write((await ports.store.keys(table)).map((key) => ({ table, key })));
  const said = await afterReload().then(
    ({ notes }) => ['a notice', notes.map(({ message }) => message).join()],
    ({ message }) => ['an error', message],
  );
  expect(said).toEqual([how, expect.stringMatching(/missing from storage/)]);
  expect((await engine.update(id)).status).toBe('ok');
  expect(await afterReload()).toEqual(before);
});

test.each(['snapshotRoots', 'treeNodes', 'segmentFiles'])(
  'a repo that has lost its %s harms no other',
  async (table) => {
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
    await engine.compactionIdle();
    const lost = await ports.store.keys(table);
    const [whole, removed] = [
      await addFolder(new TestRepo(WEB_APP).dir),
      await addFolder(new TestRepo({ 'b.txt': 'withdrawn' }).dir),
    ];
    await engine.compactionIdle();
    await ports.store.write(lost.map((key) => ({ table, key })));

    const [reloaded, searcher] = [engineOver(ports), searcherOver(ports)];
    await searcher.prepare(whole.id);
    const { hits, notes, leftOut } = await searcher.search('cookie');
    expect([hits[0].repoId, notes[0].kind, leftOut.damagedRepos]).toEqual([whole.id, 'damaged', [damaged.id]]);
    expect((await searcher.findSymbols('signCookie'))[0].repoId).toBe(whole.id);

    const [removedSegment] = (await ports.store.get('repos', removed.id)).index.segments;
    await reloaded.remove(removed.id);
    expect(await ports.store.keys('segmentFiles')).not.toContain(removedSegment);
    expect(await ports.store.keys('cards')).toContain(paidFor);
    await reloaded.setPreferences({ cardsPaused: false });
    expect((await reloaded.settled(whole.id, { fully: true })).index.cardsPending).toBe(0);
    await reloaded.settled(damaged.id, { fully: true });
  },
);

test('Verify finds a segment that is cut short, and parses only its files again', async () => {
  const { engine, addFolder, ports } = await startEngine({ upkeepDelayMs: 60_000 });
  const { id } = await addFolder(new TestRepo(manyFiles(300, 1)).dir);
  const [key] = await ports.store.keys('segmentFiles');
  const whole = await ports.store.read('segmentFiles', key, 0, 2 ** 30);
  await ports.store.write([{ table: 'segmentFiles', key, value: whole.slice(0, -1) }]);
  const { length } = decodeSegment(whole).docs;
  expect(length).toBeLessThan(300);
  expect(await engine.verify(id)).toMatchObject({
    problems: [expect.stringContaining(`${length} files`)],
    repair: { parsedFiles: length },
  });
});

test('a rebuild that fails part way leaves the old index answering, and only the rest is done afterwards', async () => {
  const { engine, addFolder, ports, paths } = await startEngine();
  const { id, index } = await addFolder(new TestRepo(manyFiles(200)).dir);
  const { write } = ports.store;
  let batches = 0;
  ports.store.write = (writes) =>
    writes.some(({ table }) => table === 'segmentFiles') && ++batches > 2
      ? Promise.reject(new DOMException('full', 'QuotaExceededError'))
      : write(writes);
  const failed = await engine.rebuild(id);
  expect(failed).toMatchObject({ status: 'failed', error: { code: 'storage-full' } });
  expect((await paths('unit199Step3'))[0]).toBe('src/part19/unit199.js');
  ports.store.write = write;
  expect((await engine.update(id)).parsedFiles).toBe(200 - failed.parsedFiles);
  expect((await engine.repos())[0].index.merkleRoot).toBe(index.merkleRoot);
});
