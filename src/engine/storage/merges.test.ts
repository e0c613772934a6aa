/** A merge deletes the segments that it has replaced. Whoever is reading them must not take that for damage. */
import { beforeAll, expect, test } from 'vitest';
import { answerOf, startEngine, wordEmbedder } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { memoryStore } from '../../../e2e/support/memory';
import { manyFiles } from '../../../e2e/support/samples';
import { inGroupsOf } from '../../core/collections';
import { createContext } from '../context';
import { Engine } from '../engine';
import { Searcher } from '../search/searcher';
import { collectGarbage } from './collect';
import { compact } from './compact';
import { isFileTable, TABLES } from './records';

const FILES = 24;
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
    expect(await ports.store.keys('segmentFiles')).toHaveLength(1);
  }
  expect(answers.length).toBeGreaterThan(5);
  for (const answer of answers) expect(answer).toEqual(answers.at(-1));
  return answers.at(-1);
}

async function withCards(ports) {
  const engine = new Engine(ports);
  await engine.setPreferences({ cardsPaused: false });
  const { index } = await engine.settled(id, { fully: true });
  return { pending: index.cardsPending, stored: (await ports.store.keys('cards')).length };
}

test('every card is made', async () => {
  expect(await expectSameWheneverMerged(withCards)).toEqual({ pending: 0, stored: FILES });
});

test('a search by meaning has all its vectors', async () => {
  const search = async (ports) => {
    const searcher = new Searcher(ports);
    // With the segments in memory, only their vectors are read late.
    await searcher.search('works out a part', { mode: 'keyword', limit: 100 });
    await searcher.waitForModels();
    const { hits, notices } = answerOf(await searcher.search('works out a part', { limit: 100 }));
    return { notices, paths: hits.map(({ path }) => path).sort() };
  };
  expect((await expectSameWheneverMerged(search, withCards)).notices).toEqual([]);
});

test('cards that storage has lost are made again unasked', async () => {
  const ports = await portsOverCopy();
  await withCards(ports);
  const loseCards = async () =>
    ports.store.write((await ports.store.keys('cards')).map((key) => ({ table: 'cards', key })));
  const areAllBack = () => expect.poll(() => ports.store.keys('cards'), { timeout: 60_000 }).toHaveLength(FILES);
  await loseCards();
  new Engine(ports).resumeCards();
  await areAllBack();
  await loseCards();
  ports.bus.send({ type: 'damage' });
  await areAllBack();
});
