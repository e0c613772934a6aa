import { expect, onTestFinished, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { gitHost } from '../../../e2e/support/servers';
import { RetiredRepos } from './retired';

async function started(options = {}) {
  const host = await gitHost();
  onTestFinished(host.close);
  const running = await startEngine(options);
  const url = host.serve(new TestRepo({ 'a.js': 'needle(1);\n', 'keys/b.js': 'needle(2);\n' }));
  return { ...running, url, retired: new RetiredRepos(running.ports) };
}

test('a retired repo outlasts garbage collection, and comes back with the settings that it is added with', async () => {
  const { engine, index, paths, ports, retired, url } = await started();
  const { id } = await index(url);
  await retired.retire(id);
  engine.upkeep.background.requestCollection();
  await engine.compactionIdle();
  expect([await engine.repos(), await paths('"needle"')]).toEqual([[], []]);

  const { freshness } = await engine.addByAddress({ url }, url, { exclude: ['keys/'] });
  expect(freshness.state).toBe('unknown');
  expect(await engine.update(id)).toMatchObject({ status: 'ok', parsedFiles: 0 });
  expect([await paths('"needle"'), await retired.all()]).toEqual([['a.js'], []]);

  await retired.retire(id);
  await retired.delete(id);
  engine.upkeep.background.requestCollection();
  await engine.compactionIdle();
  expect(await ports.store.keys('segmentFiles')).toEqual([]);
});

test('a repo that is retired during its first build is built when it comes back', async () => {
  let onAnalyse = async (): Promise<void> => {};
  const analyse = (request, analyser) => onAnalyse().then(() => analyser.analyse(request));
  const { engine, index, paths, retired, url } = await started({ analyse });
  const isRetired = new Promise((resolve) => {
    onAnalyse = async () => resolve(await retired.retire((await engine.repos())[0].id));
  });
  await engine.addRemote({ url });
  await isRetired;
  onAnalyse = async () => {};
  expect(await engine.repos()).toEqual([]);
  expect((await index(url)).lastBuild.status).toBe('ok');
  expect(await paths('"needle"')).toHaveLength(2);
});
