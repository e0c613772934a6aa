/** What a remote's history costs, and what is left of it when things go wrong. */
import { randomBytes } from 'node:crypto';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { runGit, TestRepo, tempFolder } from '../../../e2e/support/git';
import { byLine, gitBlame, gitLog, idsOf } from '../../../e2e/support/git-oracle';
import { cutPack, gitHost, isFetch } from '../../../e2e/support/servers';
import { cart, story } from '../../../e2e/support/story';

const PATH = 'src/cart.js';

describe.each([2, 0])('over protocol %i', async (protocol) => {
  const host = await gitHost({ protocol });
  afterAll(host.close);
  afterEach(() => {
    host.intercept = undefined;
  });
  const goOffline = () => (host.intercept = (_request, response) => response.destroy());
  const opened = async (source) => {
    const running = await startEngine();
    const { id } = await running.index(host.serve(source));
    host.requests.length = 0;
    return { ...running, id, fetches: () => host.requests.filter(({ body }) => isFetch(body)) };
  };

  test.each([true, false])(
    'with filters %s: it is kept, grows with an update, and outlasts a force-push',
    async (filters) => {
      const source = story({ filters });
      const { app, id, fetches, reload } = await opened(source);
      expect(byLine(await app.blame(id, PATH))).toEqual(gitBlame(source.dir, PATH));
      expect(fetches().length).toBeLessThanOrEqual(3);
      await app.compare(id, { against: 'ref:main', head: 'discount' });

      for (const rate of ['2', '3']) source.commit({ [PATH]: cart({ rate }) });
      await app.update(id);
      const [blamed, logged] = [gitBlame(source.dir, PATH), gitLog(source.dir)];
      source.git('reset', '-q', '--hard', 'v1');
      goOffline();
      const reloaded = await reload();
      expect(byLine(await reloaded.app.blame(id, PATH))).toEqual(blamed);
      expect(idsOf((await reloaded.app.history(id)).commits)).toEqual(logged);
      expect(await reloaded.app.compare(id, { against: 'ref:main', head: 'discount' })).toMatchObject({
        commitCount: 1,
        notices: [expect.stringContaining('as they were last seen')],
      });

      host.intercept = undefined;
      source.commit({ 'cart.js': cart({ rate: '9' }) });
      await app.update(id);
      goOffline();
      expect(idsOf((await app.history(id)).commits)).toEqual(gitLog(source.dir));
      await expect(app.history(id, { at: source.git('rev-parse', 'HEAD^{tree}') })).rejects.toMatchObject({
        code: 'ref-not-found',
      });
      expect(idsOf((await app.history(id, { at: logged[0].slice(0, 7) })).commits)).toEqual(logged);
    },
  );

  test('a download that is cut or cancelled leaves nothing wrong, and a lost pack is downloaded again', async () => {
    const source = story();
    const { app, id, engine, clones, reload } = await opened(source);
    host.intercept = (_request, response, body) => void (isFetch(body) && cutPack(response, 0.5));
    await expect(app.history(id)).rejects.toMatchObject({ code: 'unreachable' });
    host.intercept = (_request, _response, body) => isFetch(body) && engine.cancelHistory(id).then(() => true);
    await expect(app.history(id)).rejects.toMatchObject({ name: 'AbortError' });
    host.intercept = undefined;
    expect(idsOf((await app.history(id)).commits)).toEqual(gitLog(source.dir));

    const [files] = clones.values();
    files.delete([...files.keys()].find((name) => /^log-.*pack$/.test(name)));
    const reloaded = await reload();
    expect(byLine(await reloaded.app.blame(id, PATH))).toEqual(gitBlame(source.dir, PATH));
  });

  test('a host that forbids the filter gives the files with the commits', async () => {
    const source = story();
    source.git('config', 'uploadpackfilter.blob:none.allow', 'false');
    const { app, id } = await opened(source);
    expect(byLine(await app.blame(id, PATH))).toEqual(gitBlame(source.dir, PATH));
  });
});

test('a large history without filters stops with its reason, until the user agrees to more', async () => {
  const host = await gitHost();
  const source = new TestRepo({ 'a.txt': 'one\n' }, { filters: false });
  source.git('config', 'core.compression', '0');
  source.commit({ 'data.bin': randomBytes(33 * 2 ** 20) });
  source.commit({ 'data.bin': null });
  for (let n = 0; n < 40; n++) source.git('commit', '-qm', `step ${n}`, '--allow-empty');
  const { app, index, engine } = await startEngine();
  const { id } = await index(host.serve(source));
  expect(await app.history(id, { limit: 5 })).toMatchObject({ hasMore: true, notices: [] });

  const boundary = source.git('rev-parse', 'HEAD~31');
  const cut = { commit: { id: boundary }, canDeepen: true, reason: expect.stringMatching(/no partial clone.*32 MB/) };
  expect(await app.history(id)).toMatchObject({ cut, notices: [expect.stringContaining(boundary.slice(0, 7))] });
  host.requests.length = 0;
  expect(await app.blame(id, 'a.txt')).toMatchObject([{ commit: { id: boundary, isBoundary: true }, cut }]);
  expect((await app.search('type:commit first')).notes).toMatchObject([{ kind: 'history', canDeepen: id }]);
  expect(host.requests.filter(({ body }) => isFetch(body))).toEqual([]);
  source.git('branch', 'old', 'HEAD~40');
  await expect(app.changes(id, { against: 'ref:old' })).rejects.toMatchObject({ limit: 'history', repoId: id });

  await engine.deepenHistory(id);
  expect(byLine(await app.blame(id, 'a.txt'))).toEqual(gitBlame(source.dir, 'a.txt'));
  expect((await app.search('type:commit first')).commits[0].subject).toBe('first');
  host.close();
});

test('a shallow checkout says where it stops, and so does a host that serves one', async () => {
  const [source, dir, host] = [story(), tempFolder(), await gitHost()];
  runGit(dir, ['clone', '-q', '--depth=2', `file://${source.dir}`, '.']);
  const { app, addFolder, index } = await startEngine();
  for (const [{ id }, reason] of [
    [await addFolder(dir), /--unshallow/],
    [await index(host.serve(dir)), /nothing older/],
  ]) {
    const { commits, cut } = await app.history(id);
    expect([idsOf(commits), cut.commit.id, cut.reason]).toEqual([
      gitLog(dir),
      commits[1].id,
      expect.stringMatching(reason),
    ]);
    expect(await app.blame(id, PATH)).toMatchObject([
      { endLine: 9, commit: { isBoundary: true }, cut: { canDeepen: false } },
    ]);
  }
  host.close();
});
