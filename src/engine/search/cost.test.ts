/** What searches and updates read and write, by counting. */
import { expect, test, vi } from 'vitest';
import { answerOf, searcherOver, startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { functionsFile } from '../../../e2e/support/samples';
import { sum } from '../../core/collections';
import { SegmentReader } from '../../core/segment/reader';
import { parsed, SEARCH_OPTIONS } from '../../service/arguments';
import { Searcher } from './searcher';

const source = new TestRepo(
  Object.fromEntries(
    Array.from({ length: 1200 }, (_, i) => [`part${i % 4}/unit${i}.js`, functionsFile(`unit${i}`, 3)]),
  ),
);
const { addFolder, engine, ports, searcher } = await startEngine();
const { id } = await addFolder(source.dir);
await engine.compactionIdle();
const sizes = (await ports.store.keys('segmentFiles')).map((key) => ports.store.read('segmentFiles', key, 0, 2 ** 30));
const stored = sum((await Promise.all(sizes)).map(({ length }) => length));

test.each(['"unit777Step2("', '/function unit777st\\w+\\(/', '/(?<=function )unit777step2/'])(
  'after a restart, %s reads one text and a small part of the index',
  async (query) => {
    const searcher = searcherOver(ports);
    const { hits, stats } = await searcher.search(query);
    expect([hits[0].path, stats.filesScanned]).toEqual(['part1/unit777.js', 1]);
    expect(stats.bytesRead).toBeLessThan(stored / 2);
    expect((await searcher.search(query)).stats).toMatchObject({ reads: 0, bytesRead: 0 });
  },
);

test('a ranked search scores its candidates alone, and neither it nor a symbol reads the whole index', async () => {
  const { stats } = await searcherOver(ports).search('unit777Step2', { mode: 'keyword', limit: 3 });
  expect(stats.candidates).toBeLessThan(1500);
  expect(stats.bytesRead).toBeLessThan(stored / 3);
  const read = vi.spyOn(ports.store, 'read');
  expect((await searcherOver(ports).symbol(id, 'unit777Step2')).definitions).toHaveLength(1);
  expect(sum(read.mock.calls.map(([, , , length]) => length))).toBeLessThan(stored / 4);
  read.mockRestore();
});

test('a sentence with a number or a hyphen reads no trigrams', async () => {
  const list = vi.spyOn(SegmentReader.prototype, 'list');
  await searcherOver(ports).search('is the utf-8 input checked in step 2', { mode: 'keyword' });
  expect(new Set(list.mock.calls.map(([, section]) => section))).toEqual(new Set(['terms']));
  list.mockRestore();
});

test('a one-file update writes one path of the tree, and one small segment', async () => {
  const write = vi.spyOn(ports.store, 'write');
  source.write({ 'part2/unit2.js': 'changed' });
  await engine.update(id);
  const written = (name) =>
    write.mock.calls.flatMap(([writes]) => writes).filter(({ table, value }) => table === name && value);
  expect([written('treeNodes').length, written('segmentFiles').length]).toEqual([2, 1]);
  write.mockRestore();
});

test('only a sentence loads the transformer', async () => {
  const embed = vi.fn(ports.queryModel.embed);
  const { addFolder, searcher } = await startEngine({ cards: true, queryModel: { embed } });
  await addFolder(new TestRepo({ 'a.js': functionsFile('cart', 2) }).dir);
  for (const query of ['cartStep1', '"the input"', 'symbol:cartStep1']) await searcher.search(query);
  expect(embed).not.toHaveBeenCalled();
  await searcher.search('where is the input checked');
  expect(embed).toHaveBeenCalledWith('where is the input checked');
});

test('a search that runs out of time keeps its lines, and counts the files that it has not read', async () => {
  const { hits, total, leftOut, notes } = await searcherOver({ ...ports, scanTimeoutMs: 0 }).search('/^export.*p0/', {
    limit: 5000,
  });
  expect([hits.length + leftOut.unsearched, total.isCapped]).toEqual([1199, true]);
  expect(notes).toMatchObject([{ kind: 'too-slow', message: expect.stringContaining(`${leftOut.unsearched} files`) }]);
});

test('an aborted search reads no further', async () => {
  const [controller, text] = [new AbortController(), SegmentReader.prototype.text];
  const read = vi.spyOn(SegmentReader.prototype, 'text').mockImplementation(function (doc) {
    controller.abort();
    return text.call(this, doc);
  });
  const params = parsed(SEARCH_OPTIONS, { signal: controller.signal });
  await expect(new Searcher(ports).call({}, 'searchCode', '"function"', params)).rejects.toThrow();
  expect(read.mock.calls.length).toBeLessThanOrEqual(1000);
  read.mockRestore();
});

test('after a one-file update, a search opens one segment and reads little', async () => {
  await searcher.search('unit5Step1');
  const open = vi.spyOn(SegmentReader.prototype, 'columns');
  source.write({ 'part3/unit3.js': 'function lateArrival() {}' });
  await engine.update(id);
  const { hits, stats } = await searcher.search('lateArrival');
  expect([hits[0].path, open.mock.calls.length]).toEqual(['part3/unit3.js', 1]);
  expect(stats.bytesRead).toBeLessThan(stored / 4);
  open.mockRestore();
});

test('repos whose views do not fit in memory together give the same answer', async () => {
  await addFolder(new TestRepo({ 'other.js': functionsFile('unit5', 2) }).dir);
  const [roomy, tight] = [undefined, 1].map((viewBytes) => searcherOver({ ...ports, viewBytes }));
  for (const query of ['unit5Step1', '"unit5Step1("', 'unit5Step1'])
    expect(answerOf(await tight.search(query))).toEqual(answerOf(await roomy.search(query)));
});
