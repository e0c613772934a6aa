import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BlobWriter, ZipWriter } from '@zip.js/zip.js';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { runGit, TestRepo, tempFolder, writeFiles } from '../../../e2e/support/git';
import { providerServer } from '../../../e2e/support/provider';
import { WEB_APP } from '../../../e2e/support/samples';
import { gitHost, isFetch } from '../../../e2e/support/servers';
import { acceptsOnly, basic } from '../../../e2e/support/stand-ins';
import { unpackIndexFile } from '../../core/index-file';
import { Engine } from '../engine';

const host = await gitHost();
afterAll(host.close);
afterEach(() => {
  host.intercept = undefined;
});

const TEMPLATE = { 'a.txt': 'alder', 'b.txt': 'birch', 'c.txt': 'cedar' };
const down = (_request, response) => response.writeHead(503).end();

function archive(name, files, { top = 'app', year = 2025 } = {}) {
  const source = new TestRepo();
  source.write(files);
  source.git('add', '-A');
  runGit(source.dir, ['commit', '-qm', 'files'], { env: { GIT_COMMITTER_DATE: `${year}-01-01T00:00:00Z` } });
  const path = join(tempFolder(), name);
  source.git('archive', `--prefix=${top}/`, '-o', path, 'HEAD');
  return { kind: 'archive', file: new File([readFileSync(path)], name) };
}

const upload = (files, times = {}) => ({
  kind: 'upload',
  files: Object.entries(files).map(([path, text]) => [
    `src/${path}`,
    new File([text], path, { lastModified: times[path] ?? times.all ?? 1e12 }),
  ]),
});

/** As a file manager makes one, with each file's own time. */
async function zipOf({ files }) {
  const zip = new ZipWriter(new BlobWriter(), { useWebWorkers: false });
  for (const [path, file] of files) await zip.add(path, file.stream(), { lastModDate: new Date(file.lastModified) });
  return { kind: 'archive', file: new File([await zip.close()], 'src.zip') };
}

async function afterAdding(inputs, options = {}) {
  const running = await startEngine();
  for (const input of inputs) await running.settled((await running.engine.addLocal(input, options)).id);
  const repos = await running.engine.repos();
  const texts = await Promise.all(repos.map(async ({ id }) => (await running.searcher.readFile(id, 'own.txt')).text));
  return { ...running, repos, found: repos.map(({ name }, i) => `${name}: ${texts[i]}`) };
}

const [one, two] = ['one', 'two'].map((text) => ({ ...TEMPLATE, 'own.txt': text }));

test.each([
  [
    'two clients from one template',
    () => [archive('client1.zip', one), archive('client2.zip', two)],
    ['app: one', 'client2: two'],
  ],
  [
    'two projects in archives of one name',
    () => [archive('app.zip', one), archive('app.zip', { 'own.txt': 'two' })],
    ['app: one', 'app (2): two'],
  ],
  [
    'version 1.0 after 2.0',
    () => [archive('app-2.0.zip', one), archive('app-1.0.zip', two, { year: 2026 })],
    ['app: one', 'app-1.0: two'],
  ],
  [
    'numbered clients',
    () => [archive('client-1.zip', one), archive('client-2.zip', two)],
    ['app: one', 'client-2: two'],
  ],
  [
    'a beta after its release',
    () => [archive('app-v2.0.zip', one), archive('app-v2.0-beta.1.zip', two)],
    ['app: one', 'app-v2.0-beta.1: two'],
  ],
  ['a release after its beta', () => [archive('app-v2.0-beta.1.zip', one), archive('app-v2.0.zip', two)], ['app: two']],
  [
    'a date that reads as a later version',
    () => [archive('app-01.02.zip', one), archive('app-15.01.zip', two, { year: 2020 })],
    ['app: one', 'app-15.01: two'],
  ],
  ['version 2.10 after 2.9', () => [archive('app-2.9.zip', one), archive('app-2.10.tar.gz', two)], ['app: two']],
  [
    'an older archive of a branch',
    () => [archive('app-main.zip', one), archive('app-main (1).zip', two, { year: 2020 })],
    ['app: one', 'app-main (1): two'],
  ],
  ['a newer one', () => [archive('app-main.zip', one), archive('app-main (1).zip', two, { year: 2026 })], ['app: two']],
  ['two folders named src', () => [upload(one), upload({ 'own.txt': 'two' })], ['src: one', 'src (2): two']],
  ['two of them from one template', () => [upload(one), upload(two, { all: 1.1e12 })], ['src: one', 'src (2): two']],
  ['an older copy of a folder', () => [upload(one), upload(two, { 'own.txt': 0.9e12 })], ['src: one', 'src (2): two']],
  ['a folder that was edited since', () => [upload(one), upload(two, { 'own.txt': 1.1e12 })], ['src: two']],
  ['the same folder again', () => [upload(one), upload(one)], ['src: one']],
  ['the same archive again', () => [archive('app-main.zip', one), archive('app-main.zip', one)], ['app: one']],
  [
    'a zip of a folder that was edited since',
    async () => [await zipOf(upload(one)), await zipOf(upload(two, { 'own.txt': 1.1e12 }))],
    ['src: two'],
  ],
])('%s', async (_, inputs, found) => {
  expect((await afterAdding(await inputs(), { ask: true })).found).toEqual(found);
});

describe.each([
  [
    'another branch',
    () => [
      archive('mux-main.zip', one, { top: 'mux-main' }),
      archive('mux-develop.zip', two, { top: 'mux-develop', year: 2026 }),
    ],
    ['mux: one', 'mux-develop: two'],
    ['mux: two'],
  ],
  [
    'another branch that was saved under the same name',
    () => [archive('mux.zip', one, { top: 'mux-main' }), archive('mux.zip', two, { top: 'mux-develop', year: 2026 })],
    ['mux: one', 'mux (2): two'],
    ['mux: two'],
  ],
  [
    'another commit',
    () => [archive('app-3f2a9c1.zip', one), archive('app-9e8d7c6.zip', two, { year: 2026 })],
    ['app: one', 'app-9e8d7c6: two'],
    ['app: two'],
  ],
  [
    'another edition',
    () => [archive('app-2.0-linux.zip', one), archive('app-2.0-windows.zip', two)],
    ['app: one', 'app-2.0-windows: two'],
    ['app: two'],
  ],
  [
    'a version after one that is kept beside another',
    () =>
      ['5.2.4', '5.2.2', '5.2.3'].map((version) =>
        archive(`chi-${version}.zip`, { ...TEMPLATE, 'own.txt': version }, { top: `chi-${version}` }),
      ),
    ['chi: 5.2.4', 'chi-5.2.2: 5.2.2', 'chi-5.2.3: 5.2.3'],
    ['chi: 5.2.4', 'chi-5.2.3: 5.2.3'],
  ],
  [
    'a zip of another folder from the same template',
    async () => [await zipOf(upload(one)), await zipOf(upload(two, { all: 1.1e12 }))],
    ['src: one', 'src (2): two'],
    ['src: two'],
  ],
  [
    'a folder whose file has changed, but not in size or time',
    () => [upload(one), upload(two)],
    ['src: one', 'src (2): two'],
    ['src: two'],
  ],
  [
    'a copy of a folder that lacks its newest file',
    () => [upload({ ...one, 'new.txt': 'novelty' }, { 'new.txt': 1.1e12 }), upload(two, { 'own.txt': 1.2e12 })],
    ['src: one', 'src (2): two'],
    ['src: two'],
  ],
])('%s', (_, inputs, keepingBoth, replacing) => {
  test('stands beside the index, or replaces it on request, or is asked about', async () => {
    const given = await inputs();
    expect((await afterAdding(given)).found).toEqual(keepingBoth);
    expect((await afterAdding(given, { replace: true })).found).toEqual(replacing);
    await expect(afterAdding(given, { ask: true })).rejects.toMatchObject({ code: 'may-replace' });
  });
});

test('a repo that is given another project takes its name', async () => {
  const { engine, repos } = await afterAdding([archive('app.zip', one)]);
  const other = archive('shop.zip', two, { top: 'shop' });
  expect(await engine.addLocal(other, { into: repos[0].id, replace: true })).toMatchObject({
    id: repos[0].id,
    name: 'shop',
  });
});

test('an older archive that is given to a repo replaces its index only once that has been asked', async () => {
  const { engine, repos, settled, searcher } = await afterAdding([archive('app-2.0.zip', one)]);
  const [older, into] = [archive('app-1.0.zip', two), repos[0].id];
  await expect(engine.addLocal(older, { into })).rejects.toMatchObject({
    code: 'would-replace',
    message: expect.stringMatching(/app-1.0 is older/),
  });
  await settled((await engine.addLocal(older, { into, replace: true })).id);
  expect((await searcher.readFile(into, 'own.txt')).text).toBe('two');
});

describe('an index file', () => {
  async function exportOf(add) {
    const exporter = await startEngine();
    return exporter.engine.exportIndex((await add(exporter)).id);
  }
  const ofFolder = (files, folder = tempFolder('backend')) => {
    writeFiles(folder, files);
    return exportOf(({ addFolder }) => addFolder(folder));
  };

  test('with no remote replaces only an earlier state of its project', async () => {
    const folder = tempFolder('backend');
    const [first, other, later] = [await ofFolder(one, folder), await ofFolder(two), await ofFolder(two, folder)];
    const { engine } = await startEngine();
    const names = [];
    for (const file of [first, other, later, first]) names.push((await engine.importIndex(file)).name);
    expect(names).toEqual(['backend', 'backend (2)', 'backend', 'backend (3)']);
  });

  test('of another branch of one checkout replaces nothing unasked', async () => {
    const source = new TestRepo(one);
    const main = await ofFolder({}, source.dir);
    source.git('checkout', '-qb', 'develop');
    source.commit(two);
    const [develop, { engine }] = [await ofFolder({}, source.dir), await startEngine()];
    await engine.importIndex(main);
    await expect(engine.importIndex(develop, { ask: true })).rejects.toMatchObject({ code: 'may-replace' });
    expect((await engine.importIndex(develop)).name).toBe('app (2)');
  });

  test('that is opened together with a namesake is not replaced by it', async () => {
    const [files, { engine }] = [[await ofFolder(one), await ofFolder(two)], await startEngine()];
    await Promise.all(files.map((file) => engine.importIndex(file)));
    expect((await engine.repos()).map(({ name }) => name).sort()).toEqual(['backend', 'backend (2)']);
  });

  test('of another project renames the repo that it is given to', async () => {
    const [backend, shop, { engine }] = [
      await ofFolder(one),
      await ofFolder(two, tempFolder('shop')),
      await startEngine(),
    ];
    await engine.importIndex(shop, { into: (await engine.importIndex(backend)).id, replace: true });
    await engine.importIndex(backend);
    expect((await engine.repos()).map(({ name }) => name)).toEqual(['shop', 'backend']);
  });

  test('of another commit is refused until asked where no history tells which is later', async () => {
    const source = new TestRepo(WEB_APP);
    const [url, old] = [host.serve(source), source.head];
    source.commit({ 'new.txt': 'novelty' });
    const tip = await exportOf((exporter) => exporter.index(url));
    source.git('reset', '-q', '--hard', old);
    const [builtLate, { engine }] = [await exportOf((exporter) => exporter.index(url)), await startEngine()];
    await engine.importIndex(tip);
    await expect(engine.importIndex(builtLate)).rejects.toMatchObject({ code: 'would-replace' });
  });

  test('gets back what a pattern took out, and does not export it meanwhile', async () => {
    const { engine, settled, paths } = await startEngine();
    const { id } = await engine.importIndex(await ofFolder(one));
    const excluding = async (...exclude) => {
      await engine.configure(id, { exclude });
      await settled(id);
      await engine.tidied();
      return paths('/alder|birch/');
    };
    expect(await excluding('a.txt')).toEqual(['b.txt']);
    expect(JSON.stringify((await unpackIndexFile(await engine.exportIndex(id))).content)).not.toContain('alder');
    expect(await excluding('b.txt')).toEqual(['a.txt']);
    expect(await excluding()).toEqual(['a.txt', 'b.txt']);
  });

  test('of an earlier commit is refused until asked, however late it was built, and patterns are kept', async () => {
    const source = new TestRepo(WEB_APP);
    const [url, old] = [host.serve(source), source.head];
    for (let n = 0; n < 7; n++) source.commit({ 'n.txt': `${n}` });
    const [tip, { engine, index, settled, paths }] = [source.head, await startEngine()];
    const { id } = await index(url);
    await engine.configure(id, { exclude: ['*.md'] });
    await settled(id);
    source.git('reset', '-q', '--hard', old);
    const file = await exportOf((exporter) => exporter.index(url));
    source.git('reset', '-q', '--hard', tip);

    await expect(engine.importIndex(file)).rejects.toMatchObject({ code: 'would-replace' });
    expect((await settled(id)).index.commit).toBe(tip);
    await engine.importIndex(file, { replace: true });
    expect(await engine.check(id)).toMatchObject({ commitsBehind: 7 });
    expect(await settled(id)).toMatchObject({ index: { commit: old }, settings: { exclude: ['*.md'] } });
    expect(await paths('"nginx"')).toEqual([]);
    expect((await engine.importIndex(await exportOf((exporter) => exporter.index(url)))).index.commit).toBe(tip);
  });
});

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

  const [otherTab, secrets] = [new Engine(ports), await engine.secrets()];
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
  expect(await searcher.search('"nginx"')).toMatchObject({ hits: [{ path: 'README.md' }], notices: [] });
  await index(url, { root: 'src' });
  expect((await engine.repos()).map(({ root }) => root)).toEqual(['', 'src']);
});

test.each([
  [{ checkEveryMinutes: 0 }, 'The minutes between checks must be a number above 0.'],
  [{ autoUpdate: 'yes' }, 'The value of “autoUpdate” must be ("off" | "default-branch" | "always").'],
  [{ exclude: [1] }, 'The patterns to exclude must be a list of texts.'],
  [{ colour: 'red' }, 'There is no setting called “colour”.'],
])('the setting %j is refused in plain words', async (settings, message) => {
  await expect((await startEngine()).engine.configure('any', settings)).rejects.toMatchObject({
    code: 'bad-argument',
    message,
  });
});
