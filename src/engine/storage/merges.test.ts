/** A merge deletes the segments that it has replaced. Whoever is reading them must not take that for damage. */

import { beforeAll, expect, test, vi } from 'vitest';
import { answerOf, engineOver, searcherOver, startEngine, wordEmbedder } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { memoryStore } from '../../../e2e/support/memory';
import { messagesOf } from '../../../e2e/support/notes';
import { manyFiles } from '../../../e2e/support/samples';
import { inGroupsOf } from '../../core/collections';
import { createContext } from '../context';
import { collectGarbage } from './collect';
import { compact } from './compact';
import { isFileTable, TABLES } from './records';

const FILES = 24;
const MODEL = { provider: 'ollama', name: 'test-model' };
/** Nothing is merged unless the test does it. */
const SET_UP = {
  upkeepDelayMs: 3_600_000,
  models: () => ({
    batchSize: 8,
    embed: (texts) => Promise.all(texts.map(async (text) => (await wordEmbedder()).embed(text))),
  }),
};

let [id, unmerged] = [];

beforeAll(async () => {
  const [{ engine, ports, addFolder }, source] = [await startEngine(SET_UP), new TestRepo({ 'a.txt': 'a' })];
  ({ id } = await addFolder(source.dir));
  for (const group of inGroupsOf(3, Object.entries(manyFiles(FILES - 1, 1)))) {
    source.write(Object.fromEntries(group));
    await engine.update(id);
  }
  unmerged = ports.store;
});

async function portsOverCopy() {
  const store = memoryStore();
  for (const table of TABLES)
    for (const key of await unmerged.keys(table)) {
      const value = await (isFileTable(table) ? unmerged.read(table, key, 0, 2 ** 30) : unmerged.get(table, key));
      await store.write([{ table, key, value }]);
    }
  return (await startEngine({ ...SET_UP, store })).ports;
}

/** Runs `read` once for each of its reads from storage, with another tab's merge just before that one. */
async function expectSameWheneverMerged(read, prepare = () => {}) {
  const answers = [];
  for (let moment = 1; ; moment++) {
    const ports = await portsOverCopy();
    await prepare(ports);
    const [store, other] = [{ ...ports.store }, createContext(ports)];
    let [reads, merging] = [0, undefined];
    for (const name of ['read', 'keys'])
      store[name] = async (...args) => {
        if (++reads === moment) merging = compact(other, id).then(() => collectGarbage(other));
        await merging;
        return ports.store[name](...args);
      };
    answers.push(await read({ ...ports, store }).catch((error) => `${error} at read ${moment}`));
    if (!merging) break;
    await merging;
    expect(await ports.store.keys('segmentFiles')).toHaveLength(1);
  }
  expect(answers.length).toBeGreaterThan(5);
  for (const answer of answers) expect(answer).toEqual(answers.at(-1));
  return answers.at(-1);
}

async function withCards(ports) {
  const engine = engineOver(ports);
  await engine.setPreferences({ cardsPaused: false });
  const { index } = await engine.settled(id, { fully: true });
  return { pending: index.cardsPending, stored: (await ports.store.keys('cards')).length };
}

async function withModel(ports) {
  const engine = engineOver(ports);
  await engine.configure(id, { model: MODEL });
  const hasEnded = ([{ modelWork }]) => !modelWork || modelWork.error;
  const [{ servingModel, modelWork }] = await vi.waitUntil(
    () => engine.repos().then((repos) => hasEnded(repos) && repos),
    { timeout: 60_000, interval: 5 },
  );
  return { serving: servingModel.name, modelWork };
}

test('a chosen model gets every vector, and takes over', async () => {
  expect(await expectSameWheneverMerged(withModel)).toEqual({ serving: MODEL.name });
});

test('a client’s own model gets every vector', async () => {
  const fill = (ports) => engineOver(ports).fillWithOwnModel(id, MODEL, {});
  expect(await expectSameWheneverMerged(fill)).toEqual({ done: FILES, total: FILES });
});

test('a model’s cost and the list of files are whole', async () => {
  expect((await expectSameWheneverMerged((ports) => engineOver(ports).modelCost(id, MODEL))).texts).toBe(FILES);
  expect(await expectSameWheneverMerged((ports) => engineOver(ports).files(id))).toHaveLength(FILES);
});

test('every card is made', async () => {
  expect(await expectSameWheneverMerged(withCards)).toEqual({ pending: 0, stored: FILES });
});

async function searchByMeaning(searcher) {
  await searcher.waitForModels();
  return answerOf(await searcher.search('works out a part', { limit: 100 }));
}

test.each([
  ['the built-in model', withCards],
  ['a chosen model', withModel],
])('a search has all the vectors of %s', async (_, prepare) => {
  const search = async (ports) => {
    const searcher = searcherOver(ports);
    // With the segments in memory, only their vectors are read late.
    await searcher.search('works out a part', { mode: 'keyword', limit: 100 });
    const { hits, notes } = await searchByMeaning(searcher);
    return { notes, paths: hits.map(({ path }) => path).sort() };
  };
  expect(messagesOf((await expectSameWheneverMerged(search, prepare)).notes)).toEqual([]);
});

const loseCards = async ({ store }) => store.write((await store.keys('cards')).map((key) => ({ table: 'cards', key })));

test('cards that storage has lost are made again unasked', async () => {
  const ports = await portsOverCopy();
  await withCards(ports);
  const areAllBack = () => expect.poll(() => ports.store.keys('cards'), { timeout: 60_000 }).toHaveLength(FILES);
  await loseCards(ports);
  await engineOver(ports).upkeep.resume();
  await areAllBack();
  await loseCards(ports);
  ports.bus.send({ type: 'damage' });
  await areAllBack();
});

test('settling fully waits for lost cards, and an open searcher then uses them', async () => {
  const ports = await portsOverCopy();
  await withCards(ports);
  await loseCards(ports);
  const embed = vi.fn(ports.queryModel.embed);
  const searcher = searcherOver({ ...ports, queryModel: { embed } });
  await searchByMeaning(searcher);
  // A query is embedded by this model only to be compared with cards.
  expect(embed).not.toHaveBeenCalled();
  expect(await withCards(ports)).toEqual({ pending: 0, stored: FILES });
  await searcher.invalidate();
  await searchByMeaning(searcher);
  expect(embed).toHaveBeenCalledWith('works out a part');
});

test('settling fully does not sit out the rest after a build', async () => {
  const ports = await portsOverCopy();
  const engine = engineOver(ports);
  await engine.update(id);
  expect((await ports.store.keys('segmentFiles')).length).toBeGreaterThan(6);
  await engine.setPreferences({ cardsPaused: false });
  await engine.settled(id, { fully: true });
  expect(await ports.store.keys('segmentFiles')).toHaveLength(1);
});

test('updates that leave no pause for a merge keep the segments few, and the answers those of a fresh build', async () => {
  const [{ engine, ports, addFolder }, source] = [await startEngine(SET_UP), new TestRepo(manyFiles(40, 1))];
  const [repo, counts] = [await addFolder(source.dir), []];
  const paths = Object.keys(manyFiles(40, 1));
  for (let edit = 0; edit < 60; edit++) {
    source.write({ [paths[(edit * 7) % 30]]: `export function marmot${edit}() {}\n` });
    await engine.update(repo.id);
    counts.push((await ports.store.get('repos', repo.id)).index.segments.length);
  }
  expect(Math.max(...counts)).toBe(16);
  const fresh = await startEngine(SET_UP);
  await fresh.addFolder(source.dir);
  const hitsOf = async (one, query) => (await one.search(query)).hits.map(({ repoId: _, ...hit }) => hit);
  for (const query of ['marmot', '"function"', 'marmot59'])
    expect(await hitsOf(engine, query)).toEqual(await hitsOf(fresh.engine, query));
  expect((await engine.changes(repo.id)).files.modified).toEqual([paths[(59 * 7) % 30]]);
});
