import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { engineOver, startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { providerServer } from '../../../e2e/support/provider';
import { WEB_APP } from '../../../e2e/support/samples';
import { gitHost, isFetch } from '../../../e2e/support/servers';
import { acceptsOnly, basic } from '../../../e2e/support/stand-ins';

const host = await gitHost();
afterAll(host.close);
afterEach(() => {
  host.intercept = undefined;
});

const down = (_request, response) => response.writeHead(503).end();

test('a mistyped token or key does not take the place of one that is kept, and each can be forgotten in every tab', async () => {
  host.intercept = acceptsOnly(basic('oauth2:right'));
  const [provider, { engine, index, ports }] = [await providerServer('openai'), await startEngine()];
  const url = host.serve(new TestRepo(WEB_APP));
  const { id } = await index(url, { token: 'right', rememberToken: true });
  expect((await engine.setToken(id, 'wrnog', { remember: true })).error.message).toMatch(
    /refused the token.*earlier token is kept/,
  );
  await engine.addRemote({ url, token: 'right' });
  await engine.configure(id, { model: { ...provider.model, rememberKey: true } });
  await expect(engine.configure(id, { model: { ...provider.model, key: 'god-key' } })).rejects.toMatchObject({
    code: 'bad-key',
  });
  expect((await ports.store.all('secrets')).sort()).toEqual(['good-key', 'right']);

  const [otherTab, secrets] = [engineOver(ports), await engine.secrets()];
  expect(secrets.map((secret) => `${secret.kind} ${secret.for}`).sort()).toEqual([
    `key ${provider.origin}`,
    `token ${url}`,
  ]);
  for (const secret of secrets) await otherTab.forgetSecret(secret.id);
  expect([await engine.secrets(), (await engine.check(id)).error.code]).toEqual([[], 'auth-required']);
  provider.close();
});

describe('with updates off, new patterns leave the index at its state', () => {
  test('of a remote, offline too, and with its clone lost', async () => {
    const source = new TestRepo(WEB_APP);
    const { engine, index, settled, paths, clones } = await startEngine();
    const { id, sourceId, index: first } = await index(host.serve(source));
    source.commit({ 'new.txt': 'novelty' });
    const applying = async (exclude) => {
      await engine.configure(id, { exclude });
      const { index, lastBuild } = await settled(id);
      expect([index.commit, lastBuild.status]).toEqual([first.commit, 'ok']);
      return paths('/nginx|novelty|Parks/');
    };
    expect(await applying(['*.md'])).toEqual(['src/garage.py']);
    expect((await engine.repos())[0].freshness).toMatchObject({ commitsBehind: 1, changedFiles: 1 });
    host.intercept = down;
    expect(await applying(['src/'])).toEqual(['README.md']);
    clones.get(sourceId).clear();
    expect(await applying(['*.md'])).toEqual([]);
    expect(await engine.files(id)).toContainEqual({
      path: 'src/',
      status: 'skipped',
      reason: expect.stringMatching(/next update reads it/),
    });
    expect((await engine.repos())[0].freshness.lastKnown.commitsBehind).toBe(1);
    host.intercept = undefined;
    await engine.update(id);
    await settled(id);
    expect((await paths('/nginx|novelty|Parks/')).sort()).toEqual(['new.txt', 'src/garage.py']);
  });

  test('of a folder that has changed', async () => {
    const source = new TestRepo(WEB_APP);
    const { engine, addFolder, settled, paths } = await startEngine();
    const { id } = await addFolder(source.dir);
    await engine.configure(id, { autoUpdate: 'off' });
    source.write({ 'new.txt': 'novelty' });
    await engine.setPreferences({ exclude: ['*.md'] });
    expect((await settled(id)).freshness).toMatchObject({ changedFiles: 1 });
    expect(await paths('/nginx|novelty|Parks/')).toEqual(['src/garage.py']);
  });
});

test('another ref starts with the patterns of the first', async () => {
  const source = new TestRepo(WEB_APP);
  source.git('branch', 'dev');
  const [{ engine, index, paths }, url] = [await startEngine(), host.serve(source)];
  await engine.configure((await index(url)).id, { exclude: ['*.md'] });
  await index(url, { ref: 'dev' });
  expect(await paths('/nginx|Parks/ rev:dev')).toEqual(['src/garage.py']);
});

test('two preferences that are set at once are both kept', async () => {
  const { engine } = await startEngine();
  await Promise.all([engine.setPreferences({ urgentAfterCommits: 3 }), engine.setPreferences({ exclude: ['*.md'] })]);
  expect(await engine.preferences()).toMatchObject({ urgentAfterCommits: 3, exclude: ['*.md'] });
});

test('Cancel ends the build that waits too', async () => {
  const source = new TestRepo(WEB_APP);
  const { engine, index, settled } = await startEngine();
  const { id, index: first } = await index(host.serve(source));
  source.commit({ 'new.txt': 'novelty' });
  let queued;
  host.intercept = (_request, _response, body) => {
    if (!isFetch(body) || queued) return;
    queued = engine.update(id);
    return engine.cancel(id).then(() => true);
  };
  expect([(await engine.update(id)).status, (await queued).status]).toEqual(['cancelled', 'cancelled']);
  expect((await settled(id)).index.commit).toBe(first.commit);
});

test('a mistyped folder does not spoil its source, and goes with the next try', async () => {
  const source = new TestRepo(WEB_APP);
  source.git('tag', 'v1');
  const [{ engine, index, searcher }, url] = [await startEngine(), host.serve(source)];
  expect((await index(url, { root: 'scr' })).lastBuild.error.code).toBe('root-not-found');
  await index(url, { ref: 'v1' });
  expect(await searcher.search('"nginx"')).toMatchObject({ hits: [{ path: 'README.md' }], notes: [] });
  await index(url, { root: 'src' });
  expect((await engine.repos()).map(({ root }) => root)).toEqual(['', 'src']);
});

test.each([
  [{ checkEveryMinutes: 0 }, 'The minutes between checks must be a number above 0.'],
  [{ autoUpdate: 'yes' }, 'The value of “autoUpdate” must be one of "off", "default-branch", "always".'],
  [{ exclude: [1] }, 'The patterns to exclude must be a list of texts.'],
  [{ colour: 'red' }, 'There is no setting called “colour”.'],
])('the setting %j is refused in plain words', async (settings, message) => {
  await expect((await startEngine()).engine.configure('any', settings)).rejects.toMatchObject({
    code: 'bad-argument',
    message,
  });
});
