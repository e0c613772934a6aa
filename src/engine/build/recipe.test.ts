import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { onGitHub } from '../../../e2e/support/on-github';
import { manyFiles } from '../../../e2e/support/samples';
import { repoWithSecrets, restoreWithSecrets } from '../../../e2e/support/secrets';
import { RECIPE } from '../../core/segment/segment';
import { BlockCache } from '../storage/block-cache';
import { segmentWrites } from '../storage/segment-files';

const recipesIn = async ({ store }) => (await store.all('repos')).map(({ index }) => index.recipe);

/** An engine with the index that recipe 3 made of a folder. It fails on any doc of an old recipe that is written. */
async function withOldIndex() {
  const source = repoWithSecrets();
  const analyse = (request, analyser) => {
    expect(request.files.filter(({ key }) => !key.endsWith(`:${RECIPE}`))).toEqual([]);
    return analyser.analyse(request);
  };
  const running = await startEngine({ analyse });
  await restoreWithSecrets(running.ports.store, 'folder', source.dir);
  const [{ id }] = await running.app.repos();
  return { ...running, source, id };
}

test('an index of an old recipe is analysed again unasked', async () => {
  const { engine, ports, id } = await withOldIndex();
  await engine.upkeep.resume();
  await expect.poll(() => recipesIn(ports), { timeout: 60_000 }).toEqual([RECIPE]);
  expect((await engine.settled(id)).lastBuild.status).toBe('ok');
});

test.each([
  ['an update', ({ app, id }) => app.update(id)],
  ['a comparison that needs new docs', ({ app, id }) => app.changes(id, { against: 'parent' })],
])('%s brings an old index to the present recipe first', async (_, act) => {
  const running = await withOldIndex();
  await act(running);
  expect(await recipesIn(running.ports)).toEqual([RECIPE]);
});

test('an imported index that has no builds outlasts a build that has nothing to do', async () => {
  const [exporter, { app, engine }] = [await startEngine(), await startEngine()];
  const file = await exporter.app.exportIndex((await exporter.addFolder(new TestRepo({ 'a.txt': 'a' }).dir)).id);
  const { id } = await app.importIndex(file);
  await engine.upkeep.builds.request(id, { patternsOnly: true }).ended;
  expect([await app.builds(id), (await app.search('"a"')).hits]).toMatchObject([[], [{ path: 'a.txt' }]]);
});

test('an old index whose source is gone goes on answering', async () => {
  const { app, engine, ports, source, id } = await withOldIndex();
  source.write({ '.': null });
  await engine.upkeep.reanalyse(id);
  const builds = await app.builds(id);
  await engine.upkeep.reanalyse(id);
  expect([await recipesIn(ports), await app.builds(id)]).toEqual([[3], builds]);
  expect((await app.search('"sign_release"')).hits).toHaveLength(1);
});

async function stampWithRecipe3({ store }, id) {
  const [repo, reader] = [await store.get('repos', id), new BlockCache(store, { terms: 1, rest: 1 }).reader()];
  const segments = [];
  for (const key of repo.index.segments) {
    const segment = await reader.whole(await reader.open(key));
    const docs = segment.docs.map((doc) => ({ ...doc, key: doc.key.replace(/\d+$/, '3') }));
    const stamped = await segmentWrites({ ...segment, docs }, '', undefined);
    await store.write([...stamped.writes, { table: 'segmentFiles', key }]);
    segments.push(stamped.id);
  }
  await store.write([{ table: 'repos', key: id, value: { ...repo, index: { ...repo.index, recipe: 3, segments } } }]);
}

test('through GitHub’s API, only the files that the old index cannot give back are downloaded again', async () => {
  const files = { ...manyFiles(20, 1), 'crlf.txt': '\ufeffone\r\ntwo\r\n', 'mixed.txt': 'one\r\ntwo\n' };
  const { app, engine, index, ports, gitHub } = await onGitHub(new TestRepo(files));
  const { id } = await index('team/app');
  await engine.compactionIdle();
  await stampWithRecipe3(ports, id);
  gitHub.requests.length = 0;
  expect(await app.update(id)).toMatchObject({ status: 'ok', parsedFiles: 22 });
  expect(await recipesIn(ports)).toEqual([RECIPE]);
  expect(gitHub.requests.filter((path) => path.startsWith('/raw/'))).toEqual([expect.stringMatching(/mixed\.txt$/)]);
});
