import fc from 'fast-check';
import { afterAll, expect, test, vi } from 'vitest';
import { answerOf, startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { functionsFile, manyFiles, WEB_APP } from '../../../e2e/support/samples';
import { gitHost } from '../../../e2e/support/servers';
import { TidemarkError } from '../../core/errors';
import { TABLES } from '../storage/records';

const host = await gitHost();
afterAll(host.close);

const CONTENTS = [
  null,
  'binary\0',
  '',
  ...['cart', 'order', 'invoice'].flatMap((name) => [1, 4, 9].map((size) => functionsFile(name, size))),
];
const anyCommit = fc.dictionary(
  fc.constantFrom('a.js', 'b.ts', 'notes.txt', 'lib/cart.js', 'lib/deep/order.js', 'test/a.js', 'c.js', 'd.js', 'e.js'),
  fc.constantFrom(...CONTENTS),
  { minKeys: 1, maxKeys: 3 },
);

test('updating commit by commit equals indexing the last commit afresh', async () => {
  const outcome = async ({ engine, searcher, settled }, id) => {
    const { builtAt: _, ...index } = (await settled(id)).index;
    const queries = ['cart input ready', 'orderStep3', 'bill for a purchase'];
    return {
      index,
      files: await engine.files(id),
      results: await Promise.all(queries.map((query) => searcher.search(query).then(answerOf))),
    };
  };
  await fc.assert(
    fc.asyncProperty(fc.array(anyCommit, { minLength: 8, maxLength: 16 }), async (commits) => {
      const source = new TestRepo(WEB_APP);
      const url = host.serve(source);
      const stepwise = await startEngine({ cards: true });
      const { id } = await stepwise.index(url);
      for (const files of commits) {
        source.commit(files);
        expect((await stepwise.engine.update(id)).status).toBe('ok');
      }
      const fresh = await startEngine({ cards: true });
      await fresh.index(url);
      expect(await outcome(stepwise, id)).toEqual(await outcome(fresh, id));
    }),
    { seed: 1, numRuns: 8 },
  );
});

test('a new ignore file applies to folders that have not changed, and so does its removal', async () => {
  const source = new TestRepo({ 'lib/deep/a.js': 'a', 'lib/deep/b.txt': 'b' });
  const { engine, index } = await startEngine();
  const { id } = await index(host.serve(source));
  const statusAfter = async (ignored) => {
    source.commit({ '.tidemarkignore': ignored });
    await engine.update(id);
    return (await engine.files(id)).find(({ path }) => path === 'lib/deep/b.txt').status;
  };
  expect([await statusAfter('*.txt'), await statusAfter(null)]).toEqual(['skipped', 'indexed']);
});

test('an update parses only changed files, embeds only changed chunks, and downloads little', async () => {
  const files = manyFiles(60);
  const source = new TestRepo({ ...files, 'noise.bin': crypto.getRandomValues(new Uint8Array(60_000)) });
  const { engine, index } = await startEngine();
  const { id } = await index(host.serve(source));
  host.bytesSent = 0;
  source.git('mv', 'src/part1/unit1.js', 'moved.js');
  source.commit({ 'src/part0/unit0.js': files['src/part0/unit0.js'].replace('stage 7', 'the seventh stage') });
  expect(await engine.update(id)).toMatchObject({
    status: 'ok',
    parsedFiles: 1,
    embeddedChunks: 1,
    commit: source.head,
  });
  expect(host.bytesSent).toBeLessThan(3000);
});

test('a build of very many segments moves its pointer before they are merged, and finds what a small one does', async () => {
  const source = new TestRepo(manyFiles(80, 1));
  // Crashes make it halve each batch down to single files.
  const analyse = (request, analyser) =>
    request.files.length > 1 ? Promise.reject(new TidemarkError('worker-crashed', '')) : analyser.analyse(request);
  const [usual, split] = [await startEngine(), await startEngine({ analyse })];
  const { merge } = split.ports.analysers;
  let allowMerges;
  const allowed = new Promise((resolve) => {
    allowMerges = resolve;
  });
  split.ports.analysers.merge = (...args) => allowed.then(() => merge(...args));
  const url = host.serve(source);
  const [{ id }] = [await usual.index(url), await split.index(url)];
  const expected = answerOf(await usual.searcher.search('unit7 input ready'));
  const segments = async () => (await split.ports.store.get('repos', id)).index.segments;
  expect(await segments()).toHaveLength(80);
  expect(answerOf(await split.searcher.search('unit7 input ready'))).toEqual(expected);
  allowMerges();
  await split.engine.compactionIdle();
  expect(await segments()).toHaveLength(1);
  expect(answerOf(await split.searcher.search('unit7 input ready'))).toEqual(expected);
});

test('a root limits the index, and paths stay relative to the top', async () => {
  const { engine, index } = await startEngine();
  const url = host.serve(new TestRepo(WEB_APP));
  const { id } = await index(url, { root: './test/' });
  expect(await engine.files(id)).toEqual([{ path: 'test/session.test.js', status: 'indexed' }]);
  expect((await index(url, { root: 'test' })).id).toBe(id);
  expect((await index(url, { root: 'tset' })).lastBuild.error.code).toBe('root-not-found');
});

test('a file that crashes its parser is indexed by lines, and the others as usual', async () => {
  const analyse = async (request, analyser) => {
    if (request.files.some(({ language, unparsed }) => language === 'go' && !unparsed))
      throw new TidemarkError('worker-crashed', 'aborted');
    return analyser.analyse(request);
  };
  const { engine, index, paths } = await startEngine({ analyse });
  const { id } = await index(host.serve(new TestRepo(WEB_APP)));
  expect((await engine.files(id)).filter(({ status, reason }) => status === 'indexed' && reason)).toEqual([
    { path: 'src/retry.go', status: 'indexed', reason: expect.stringMatching(/by lines/) },
  ]);
  expect(await paths('attempts', { mode: 'keyword' })).toEqual(['src/retry.go']);
});

test('a cancelled build keeps its work, answers from it, and a retry does only the rest', async () => {
  const { engine, ports, searcher } = await startEngine();
  const stop = ports.bus.listen(async ({ type }) => {
    const [repo] = type === 'changed' ? await engine.repos() : [];
    if (repo?.lastBuild?.parsedFiles > 0) ports.bus.send({ type: 'cancel', repoId: repo.id });
  });
  const { id } = await engine.addRemote({ url: host.serve(new TestRepo(manyFiles(300))) });
  const { lastBuild: cancelled, index } = await engine.settled(id);
  stop();
  expect([cancelled.status, index]).toEqual(['cancelled', null]);
  const { hits, notes } = await searcher.search('input ready');
  expect(hits.length).toBeGreaterThan(0);
  expect(messagesOf(notes).join()).toMatch(/partial/);
  expect((await engine.update(id)).parsedFiles).toBe(300 - cancelled.parsedFiles);
});

test('removing one of two repos leaves the other whole, and removing both leaves nothing', async () => {
  const { engine, index, paths, ports, clones } = await startEngine({ cards: true });
  const x = await index(host.serve(new TestRepo(WEB_APP), 'x/app'));
  const y = await index(host.serve(new TestRepo({ ...WEB_APP, 'more.txt': 'more' }), 'y/app'));
  expect(y.lastBuild.parsedFiles).toBe(1);
  await engine.remove(x.id);
  expect((await paths('signCookie'))[0]).toBe('src/session.js');
  await engine.remove(y.id);
  await vi.waitFor(async () => expect((await Promise.all(TABLES.map(ports.store.keys))).flat()).toEqual(['all']));
  expect(clones.size).toBe(0);
});
