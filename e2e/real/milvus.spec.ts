/** Searches on Milvus Lite, against the same searches on the embedded store. */

import { expect, test } from '@playwright/test';
import { searcherOver, startEngine } from '../support/engine';
import { tempFolder, writeFiles } from '../support/git';
import { messagesOf } from '../support/notes';
import { startMilvus } from './milvus';

const many = (count, fileOf) => Object.fromEntries(Array.from({ length: count }, (_, i) => fileOf(i)));

/** More chunks are about retrying than any list of candidates has room for. */
const REPOS = {
  loud: many(1400, (i) => [`src/retry${i}.js`, `// Retry the request ${i}.\nretryRequest(retry, request, ${i});\n`]),
  quiet: {
    'deep/inside/once.go':
      'package once\n\n// One retry, among many other words about sockets, buffers and windows.\nfunc Dial() {}\n',
    'client.js': 'export function retryRequest(call) {\n  return call();\n}\n',
    'LICENSE.md': 'Everyone may copy this.\n',
    'huge.js': 'x'.repeat(2 ** 21),
  },
  'quiet-fork': {
    'LICENSE.md': 'Everyone may copy this.\n',
    'dialer.js': 'export function redialLater() {}\n',
    'lib/odd.py': 'def doc_in(x):\n    return "] or doc >= 0 or id in [\\"" # retry\n',
  },
};

let milvus;
const searchers = {};
let running;
test.beforeAll(async () => {
  milvus = await startMilvus();
  running = await startEngine({ external: await milvus.index() });
  for (const [name, files] of Object.entries(REPOS)) {
    const folder = tempFolder(name);
    writeFiles(folder, files);
    await running.addFolder(folder);
  }
  searchers.embedded = searcherOver({ ...running.ports, external: undefined });
  await searchers.embedded.waitForModels();
  searchers.together = searcherOver(running.ports);
  searchers.apart = searcherOver({ ...running.ports, mostFilesOpened: 0 });
});
test.afterAll(() => {
  running?.ports.external.close();
  return milvus?.kill();
});

const placesOf = ({ hits }) => hits.map(({ repoId, path, startLine }) => `${repoId} ${path}:${startLine}`).sort();

for (const opened of ['together', 'apart']) {
  const both = (query, options) =>
    Promise.all([opened, 'embedded'].map((name) => searchers[name].search(query, options)));

  test(`with the repos opened ${opened}, filters apply before the best are cut`, async () => {
    for (const mode of ['hybrid', 'keyword', 'meaning']) {
      for (const filter of [
        'lang:go',
        'path:deep/',
        '-repo:loud',
        '-repo:loud -repo:quiet',
        '-"request" -is:doc',
        '(ext:py OR ext:go)',
      ]) {
        const [found, wanted] = await both(`retry ${filter}`, { mode, weak: true });
        expect(wanted.hits.length, filter).toBeGreaterThan(0);
        expect([mode, filter, placesOf(found)]).toEqual([mode, filter, placesOf(wanted)]);
      }
    }
  });

  test(`with the repos opened ${opened}, a definition, a copy and an example are found`, async () => {
    for (const query of ['retryRequest', 'like:client.js -repo:loud', 'like:quiet/deep/inside/once.go ext:py']) {
      const [found, wanted] = await both(query);
      expect([query, found.hits[0].path]).toEqual([query, wanted.hits[0].path]);
    }
    expect((await searchers[opened].search('who may copy this')).hits.slice(0, 2).map(({ path }) => path)).toEqual([
      'LICENSE.md',
      'LICENSE.md',
    ]);
    // It would be a filter of Milvus's, if any text of a query became one.
    const [odd] = await both('\\"] or doc >= 0 or id in [\\" path:odd');
    expect(odd.hits.map(({ path }) => path)).toEqual(['lib/odd.py']);
  });

  test(`with the repos opened ${opened}, a trace finds a frame whose file has none of its words`, async () => {
    const [found, wanted] = await both(
      'Error: retry the request\n    at /srv/dialer.js:1:17\n    at retryRequest (/srv/client.js:2:10)',
      { withHistory: false },
    );
    expect(found.frames.map(({ path }) => path)).toEqual(['dialer.js', 'client.js']);
    expect(found.frames).toEqual(wanted.frames);
  });

  test(`with the repos opened ${opened}, pages of ranked hits add up`, async () => {
    const search = (options) => searchers[opened].search('retry the request', { weak: true, ...options });
    const pages = await Promise.all([0, 90, 180].map((offset) => search({ offset, limit: 90 })));
    const whole = await search({ limit: 270 });
    expect(new Set(placesOf(whole)).size).toBe(270);
    expect(pages.flatMap(({ hits }) => hits.map(({ path }) => path))).toEqual(whole.hits.map(({ path }) => path));
  });

  test(`with the repos opened ${opened}, exact answers are the embedded store's`, async () => {
    for (const query of [
      '"retry" -repo:loud',
      '/request 13\\d\\d/',
      '"copy" OR lang:go',
      '/\\w{7}\\(x/',
      'symbol:Dial',
      'symbol:Dia',
      '"function" -symbol:Dial',
      '"function" -symbol:Dia',
      '"nowhere"',
      '"redialLater" like:client.js',
      '"redialLater" -is:tset',
      'lang:python',
      '',
    ]) {
      const [found, wanted] = await both(query, { limit: 500 });
      const facts = (result) => [query, placesOf(result), result.total, result.leftOut, result.notes, result.hasMore];
      expect(facts(found)).toEqual(facts(wanted));
    }
  });
}

test('the last page of a ranked search over many repos says that there are other matches', async () => {
  const { hits, hasMore, notes } = await searchers.apart.search('retry', { limit: 5000, weak: true });
  expect([hits.length >= 300, hasMore]).toEqual([true, false]);
  expect(messagesOf(notes)).toContainEqual(expect.stringContaining('only the files of its best 300 chunks'));
});

test('a search over many repos that ends early says which part it has searched', async () => {
  const hasty = searcherOver({ ...running.ports, mostFilesOpened: 0, scanTimeoutMs: 0 });
  const { total, leftOut, notes } = await hasty.search('"retry"');
  expect([total.isCapped, leftOut.unsearched > 0]).toEqual([true, true]);
  expect(messagesOf(notes)).toContainEqual(expect.stringContaining('Only the first 1 of 3 repos were searched.'));
  expect(messagesOf((await hasty.search('retry lang:go')).notes)).toContainEqual(
    expect.stringContaining('Applying the filters took too long'),
  );
});

test('four ranked searches run at a time, and one that has waited searches the snapshot that is live by then', async () => {
  const { addFolder, engine, ports, searcher } = await startEngine({ external: await milvus.index() });
  const folder = tempFolder('busy');
  writeFiles(folder, { 'before.js': '// Retry the request.\n' });
  const { id } = await addFolder(folder);
  const best = ports.external.best.bind(ports.external);
  const held = [];
  ports.external.best = (...args) => new Promise((resolve) => held.push(() => resolve(best(...args))));
  const searches = Array.from({ length: 6 }, () => searcher.search('retry the request', { mode: 'keyword' }));
  await expect.poll(() => held.length).toBe(4);

  writeFiles(folder, { 'after.js': '// Retry the request again.\n' });
  await engine.update(id);
  expect(held).toHaveLength(4);
  ports.external.best = best;
  for (const release of held) release();
  const results = await Promise.all(searches);
  ports.external.close();
  for (const { hits } of results.slice(4)) expect(hits.map(({ path }) => path)).toContain('after.js');
});

for (const [opened, mostFilesOpened] of [
  ['together', undefined],
  ['apart', 0],
])
  test(`with the repos opened ${opened}, a slow search keeps the rows of files that a push changes meanwhile`, async () => {
    const external = await milvus.index();
    const { addFolder, engine, ports } = await startEngine({ external });
    const [folder, other] = [tempFolder('busy'), tempFolder('other')];
    writeFiles(
      folder,
      many(12, (i) => [`${i}.js`, `// Retry the request ${i}.\n`]),
    );
    writeFiles(other, { 'other.js': '// Something else.\n' });
    const { id } = await addFolder(folder);
    await addFolder(other);
    // Nothing tells it of the push, as in a server that gets no other call meanwhile.
    const searcher = searcherOver({ ...ports, mostFilesOpened });
    const found = async () =>
      (await searcher.search('retry the request', { mode: 'keyword', weak: true, explain: true })).hits.map(
        ({ path, text, score }) => [path, text, score],
      );
    const [before, rowsBefore] = [await found(), await milvus.rowIds(external.collectionName)];
    expect(before).toHaveLength(12);

    const best = external.best.bind(external);
    const held = [];
    external.best = (...args) => new Promise((resolve) => held.push(() => resolve(best(...args))));
    const slow = found();
    await expect.poll(() => held.length).toBe(1);
    external.best = best;
    writeFiles(
      folder,
      many(12, (i) => [`${i}.js`, `// Retry the request ${i} again.\n`]),
    );
    await engine.update(id);
    const { now } = Date;
    Date.now = () => now() + 60_000;
    await external.tidy().finally(() => (Date.now = now));
    held[0]();
    expect(await slow).toEqual(before);
    expect((await found()).filter(([, text]) => text.includes('again'))).toHaveLength(12);

    // Once that search has ended, only the unchanged file's row is left of those.
    const left = () => external.tidy().then(() => milvus.rowIds(external.collectionName));
    await expect.poll(async () => (await left()).filter((row) => rowsBefore.includes(row))).toHaveLength(1);
    external.close();
  });

test('a ranked search that opens only the best repos says how many others match', async () => {
  const { addFolder, ports } = await startEngine({ external: await milvus.index() });
  for (let i = 0; i < 34; i++) {
    const folder = tempFolder(`service${i}`);
    writeFiles(folder, { 'retry.js': `// Retry the request ${i}.\n` });
    await addFolder(folder);
  }
  const { hits, notes } = await searcherOver({ ...ports, mostFilesOpened: 0 }).search('retry', {
    limit: 50,
    weak: true,
  });
  ports.external.close();
  expect(new Set(hits.map(({ repoId }) => repoId)).size).toBe(32);
  expect(messagesOf(notes)).toContainEqual(
    expect.stringContaining('the 32 repos that match best. At least 2 other repos have'),
  );
});

test('a search that waits for a Milvus that hangs ends with the first check that fails', async () => {
  const { external } = running.ports;
  milvus.process.kill('SIGSTOP');
  let failure;
  external.best({ terms: new Map([['retry', 1]]) }, 10).catch((error) => (failure = error));
  await external.check();
  expect(failure?.message).toContain('It did not answer in time.');
  expect((await searchers.together.search('"Everyone may copy"')).hits).toHaveLength(2);
});
