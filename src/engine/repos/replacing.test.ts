import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { BlobWriter, ZipWriter } from '@zip.js/zip.js';
import { afterAll, afterEach, describe, expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { runGit, TestRepo, tempFolder, writeFiles } from '../../../e2e/support/git';
import { WEB_APP } from '../../../e2e/support/samples';
import { gitHost } from '../../../e2e/support/servers';
import { unpackIndexFile } from '../../core/index-file';

const host = await gitHost();
afterAll(host.close);
afterEach(() => {
  host.intercept = undefined;
});

const TEMPLATE = { 'a.txt': 'alder', 'b.txt': 'birch', 'c.txt': 'cedar' };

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
      await engine.compactionIdle();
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
