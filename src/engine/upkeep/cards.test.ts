import { expect, test, vi } from 'vitest';
import { engineOver, kernel, startEngine, wordEmbedder } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { sum } from '../../core/collections';

const TOPICS = { orchard: 'apples ripen', harbour: 'boats moor', bakery: 'loaves rise', glacier: 'ice melts' };
/** A card leaves out digits, so files that differ only in a number share one. */
const lettersOf = (i) => String.fromCharCode(97 + Math.floor(i / 10), 97 + (i % 10));
const filesOn = (topic, count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, i) => [
      `${topic}/${topic}-${lettersOf(i)}.js`,
      `/** Tells how ${TOPICS[topic]} in ${['spring', 'the rain', 'a quiet town'][i % 3]}. */\nexport function ${topic}${i}() {}\n`,
    ]),
  );
const FILES = Object.assign({}, ...Object.keys(TOPICS).map((topic) => filesOn(topic, 75)));
const QUERY = 'how do apples ripen';

async function start({ files = FILES, ...ports } = {}) {
  const embed = vi.fn(async (text) => (await wordEmbedder()).embed(text));
  const running = await startEngine({ mostCardsUnasked: 20, cardModel: { embed }, ...ports });
  const { service, engine } = running;
  const source = new TestRepo(files);
  const { id } = await running.addFolder(source.dir);
  /** Resolves with the repo once no card is being made. */
  const quiet = async () => {
    // A search passes its wishes on after it has answered.
    await new Promise(setImmediate);
    await engine.upkeep.background.scheduler.idle(({ kind }) => kind.endsWith('cards'));
    return (await service.repos())[0];
  };
  await service.setPreferences({ cardsPaused: false });
  return { ...running, id, source, quiet, made: () => embed.mock.calls.map(([text]) => text) };
}

const cardPoints = ({ hits }) =>
  new Map(hits.map(({ path, why }) => [path, why.find(({ signal }) => signal === 'card')?.points ?? 0]));

test('a repo with few files gets all its cards unasked', async () => {
  const repo = await (await start({ files: filesOn('orchard', 20) })).quiet();
  expect([repo.index.cardsPending, repo.cardsOnDemand]).toEqual([0, undefined]);
});

test('a large repo gets only the cards of the best files of a search by meaning, and no client hears which', async () => {
  const { service, serviceFor, quiet, made } = await start();
  const heard = [];
  serviceFor({}).listen((event) => heard.push(event));
  await service.search('"apples ripen"');
  await service.search('orchard7');
  await service.search(QUERY, { mode: 'keyword' });
  expect(await quiet()).toMatchObject({ cardsOnDemand: true, index: { cardsPending: 300 } });

  await service.search(QUERY, { limit: 1 });
  expect((await quiet()).index.cardsPending).toBe(250);
  expect(made().filter((text) => text.includes('apples ripen'))).toHaveLength(50);
  await service.search(QUERY);
  await quiet();
  expect(made()).toHaveLength(50);
  expect(heard.filter((event) => Object.keys(event).length > 1)).toEqual([]);
});

test('cards order the best files, but having one is no gain', async () => {
  const { service, quiet } = await start();
  // The cards of unrelated files would lift every related one above the average.
  for (const query of ['where do boats moor', `${QUERY} path:orchard-b`]) await service.search(query).then(quiet);
  const points = cardPoints(await service.search(QUERY, { explain: true, weak: true, limit: 75 }));
  const scored = [...points].filter(([, value]) => value !== 0);
  expect(scored.length).toBeGreaterThan(2);
  expect(scored.filter(([path]) => !path.includes('orchard-b'))).toEqual([]);
  expect(sum(points.values())).toBeCloseTo(0, 3);
});

test('settling fully makes every card, and the ranking is then that of a small repo', async () => {
  const [large, usual] = [await start(), await start({ mostCardsUnasked: undefined })];
  await large.service.search(QUERY).then(large.quiet);
  const answers = [];
  for (const { service, id, made } of [large, usual]) {
    expect((await service.settled(id, { fully: true })).index.cardsPending).toBe(0);
    expect(made()).toHaveLength(300);
    answers.push([...cardPoints(await service.search(QUERY, { explain: true }))]);
  }
  expect(answers[0]).toEqual(answers[1]);
});

test('after a wait has ended, a small update gets its cards unasked and a large one does not', async () => {
  const { service, id, source, quiet } = await start({ files: filesOn('orchard', 30) });
  await service.settled(id, { fully: true });
  const pendingAfter = async (files) => {
    source.write(files);
    await service.update(id);
    return (await quiet()).index.cardsPending;
  };
  expect(await pendingAfter(filesOn('bakery', 20))).toBe(0);
  expect(await pendingAfter(filesOn('harbour', 21))).toBe(21);
});

test('two large repos can be waited for at once, also from another tab', async () => {
  const { service, id, ports } = await start();
  const other = await service.addLocal({
    kind: 'folder',
    location: new TestRepo({ 'a/b.js': 'b', ...filesOn('glacier', 120) }).dir,
  });
  const tab = engineOver(ports);
  const repos = await Promise.all([id, other.id].map((one) => tab.settled(one, { fully: true })));
  expect(repos.map(({ index }) => index.cardsPending)).toEqual([0, 0]);
});

test('once searches have left few cards to make, those are made too', async () => {
  const { service, quiet } = await start({ files: filesOn('orchard', 60) });
  expect((await service.search(QUERY).then(quiet)).index.cardsPending).toBe(0);
});

test('files that share a card are counted once each', async () => {
  const twins = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`twin${i}.js`, '/** How apples ripen. */']));
  const { service, quiet, made } = await start({ files: { ...twins, ...filesOn('glacier', 60) } });
  expect((await service.search(`${QUERY} path:twin`).then(quiet)).index.cardsPending).toBe(60);
  expect(made()).toHaveLength(1);
});

test('a search makes no card while cards are paused, and none of an excluded file', async () => {
  const { service, id, quiet, made } = await start();
  await service.setPreferences({ cardsPaused: true });
  await service.search('where do boats moor').then(quiet);
  expect(made()).toEqual([]);
  await service.setPreferences({ cardsPaused: false });
  await service.configure(id, { exclude: ['orchard/'] });
  await service.search(QUERY).then(quiet);
  expect(made().filter((text) => text.includes('apples'))).toEqual([]);
});

test("a team's server makes all cards, in an order that no search changes", async () => {
  const server = { checkIntervalMs: () => 3_600_000, onChecked() {}, onBuilt() {} };
  const orders = [];
  for (const query of ['how does ice melt', 'where do boats moor']) {
    const { service, quiet, made } = await start({ server });
    await service.search(query);
    expect((await quiet()).index.cardsPending).toBe(0);
    orders.push(made());
  }
  expect(orders[0]).toEqual(orders[1]);
});

test('the files are listed once for many searches, which build no matrix of cards', async () => {
  const scanner = await kernel();
  const cosines = vi.fn((...args) => scanner.cosines(...args));
  const { service, ports, quiet } = await start({ loadScanner: async () => ({ cosines }) });
  await service.search(QUERY).then(quiet);
  const keys = vi.spyOn(ports.store, 'keys');
  for (const query of ['where do boats moor', 'why do loaves rise']) await service.search(query).then(quiet);
  expect((await quiet()).index.cardsPending).toBe(150);
  expect(keys).not.toHaveBeenCalledWith('cards');
  // Chunks' vectors are packed, and cards are not.
  expect(new Set(cosines.mock.calls.map(([matrix]) => 'halves' in matrix))).toEqual(new Set([true]));
});
