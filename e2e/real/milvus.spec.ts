/** Searches on Milvus Lite, against the same searches on the embedded store. */

import { join } from 'node:path';
import { expect, test } from '@playwright/test';
import { Ledger } from '../../src/adapters/milvus/ledger';
import { answerOf, searcherOver, startEngine } from '../support/engine';
import { tempFolder, writeFiles } from '../support/git';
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
  searchers.milvus = searcherOver(running.ports);
  await searchers.milvus.waitForModels();
});
test.afterAll(() => {
  running?.ports.external.close();
  return milvus?.kill();
});

const placesOf = ({ hits }) => hits.map(({ repoId, path, startLine }) => `${repoId} ${path}:${startLine}`).sort();

const both = (query, options) =>
  Promise.all(['milvus', 'embedded'].map((name) => searchers[name].search(query, options)));

test(`filters apply before the best are cut`, async () => {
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

test(`a definition, a copy and an example are found`, async () => {
  for (const query of ['retryRequest', 'like:client.js -repo:loud', 'like:quiet/deep/inside/once.go ext:py']) {
    const [found, wanted] = await both(query);
    expect([query, found.hits[0].path]).toEqual([query, wanted.hits[0].path]);
  }
  expect((await searchers.milvus.search('who may copy this')).hits.slice(0, 2).map(({ path }) => path)).toEqual([
    'LICENSE.md',
    'LICENSE.md',
  ]);
  // It would be a filter of Milvus's, if any text of a query became one.
  const [odd] = await both('\\"] or doc >= 0 or id in [\\" path:odd');
  expect(odd.hits.map(({ path }) => path)).toEqual(['lib/odd.py']);
});

test(`a trace finds a frame whose file has none of its words`, async () => {
  const [found, wanted] = await both(
    'Error: retry the request\n    at /srv/dialer.js:1:17\n    at retryRequest (/srv/client.js:2:10)',
    { withHistory: false },
  );
  expect(found.frames.map(({ path }) => path)).toEqual(['dialer.js', 'client.js']);
  expect(found.frames).toEqual(wanted.frames);
});

test(`pages of ranked hits add up`, async () => {
  const search = (options) => searchers.milvus.search('retry the request', { weak: true, ...options });
  const pages = await Promise.all([0, 90, 180].map((offset) => search({ offset, limit: 90 })));
  const whole = await search({ limit: 270 });
  expect(new Set(placesOf(whole)).size).toBe(270);
  expect(pages.flatMap(({ hits }) => hits.map(({ path }) => path))).toEqual(whole.hits.map(({ path }) => path));
});

test(`exact answers are the embedded store's`, async () => {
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

test(`a slow search keeps the rows of files that a push changes meanwhile`, async () => {
  const external = await milvus.index();
  const { addFolder, engine, searcher } = await startEngine({ external });
  const [folder, other] = [tempFolder('busy'), tempFolder('other')];
  writeFiles(
    folder,
    many(12, (i) => [`${i}.js`, `// Retry the request ${i}.\n`]),
  );
  writeFiles(other, { 'other.js': '// Something else.\n' });
  const { id } = await addFolder(folder);
  await addFolder(other);
  const found = async () =>
    (
      await external.whileSearching(() => searcher.search('retry the request', { mode: 'meaning', repoId: id }))
    ).hits.map(({ path, text, score }) => [path, text, score]);
  const [before, rowsBefore] = [await found(), await milvus.rowIds(external.collectionName)];
  expect(before).toHaveLength(12);

  const best = external.nearest.bind(external);
  const held = [];
  external.nearest = (...args) => new Promise((resolve) => held.push(() => resolve(best(...args))));
  const slow = found();
  await expect.poll(() => held.length).toBe(1);
  external.nearest = best;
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

test('a search of many repos ranks them all, with the scores of the embedded store', async () => {
  const { addFolder, ports, searcher } = await startEngine({ external: await milvus.index() });
  for (let i = 0; i < 34; i++) {
    const folder = tempFolder(`service${i}`);
    writeFiles(folder, { 'retry.js': `// Retry the request ${'again '.repeat(i)}.\n` });
    await addFolder(folder);
  }
  const embedded = searcherOver({ ...ports, external: undefined });
  await embedded.waitForModels();
  const [found, wanted] = await Promise.all(
    [searcher, embedded].map((one) => one.search('retry soon', { weak: true })),
  );
  ports.external.close();
  expect(new Set(found.hits.map(({ repoId }) => repoId)).size).toBe(34);
  expect(answerOf(found)).toEqual(answerOf(wanted));
});

test('a collection of version 1 keeps its rows, takes new ones and is searched', async () => {
  const [collection_name, data, folder] = ['tidemark_v1_0123456789ab', tempFolder('ledger'), tempFolder('old')];
  const fields = [
    { name: 'id', data_type: 'VarChar', max_length: 96, is_primary_key: true },
    { name: 'doc', data_type: 'Int64' },
    { name: 'dense', data_type: 'FloatVector', dim: 384 },
    { name: 'sparse', data_type: 'SparseFloatVector' },
  ];
  await milvus.ask(async (client) => {
    await client.createCollection({ collection_name, fields });
    const row = { id: 'old#0', doc: 1, dense: Array(384).fill(0.05), sparse: { 7: 0.5, 90: 1.5 } };
    await client.upsert({ collection_name, data: [row] });
  });
  new Ledger(join(data, 'milvus.sqlite'), () => {}).startAfresh(collection_name);

  const external = await milvus.index(data);
  const { addFolder, searcher } = await startEngine({ external });
  writeFiles(folder, { 'retry.js': '// Retry the request.\n' });
  await addFolder(folder);
  const { hits } = await searcher.search('retry the request', { mode: 'meaning' });
  external.close();
  expect(hits.map(({ path }) => path)).toEqual(['retry.js']);
  expect(external.collectionName).toBe(collection_name);
  const rows = await milvus.rowIds(collection_name);
  expect([rows.length, rows.includes('old#0')]).toEqual([2, true]);
});

test('a search that waits for a Milvus that hangs ends with the first check that fails', async () => {
  const { external } = running.ports;
  milvus.process.kill('SIGSTOP');
  let failure;
  external.nearest({ values: new Int8Array(384).fill(1), scale: 0.05 }, 10).catch((error) => (failure = error));
  await external.check();
  expect(failure?.message).toContain('It did not answer in time.');
  expect((await searchers.milvus.search('"Everyone may copy"')).hits).toHaveLength(2);
});
