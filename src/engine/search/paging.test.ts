/** Consecutive pages of a search are parts of one order. The oracle is the same search with one large limit. */
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { runGit, TestRepo } from '../../../e2e/support/git';

const WORDS = ['invoice', 'parcel', 'voucher', 'refund', 'ledger', 'courier', 'basket'];
const word = (n: number): string => WORDS[n % WORDS.length];
const many = <T>(count: number, make: (i: number) => T): T[] => Array.from({ length: count }, (_, i) => make(i));

/** Functions of up to 40 lines, so that some are cut into several passages. Each calls `settleOrder` once. */
const functionOf = (n: number): string =>
  `/** Sends the ${word(n)} of a ${word(n * n)}. */\nexport function send${n}(${word(n)}) {\n${many(
    (n * 7) % 40,
    (line) => `  ${word(n + line * line)}.step${line}(${word(line)});\n`,
  ).join('')}  return settleOrder(${n});\n}\n`;

const { addFolder, searcher } = await startEngine();
await addFolder(
  new TestRepo(
    Object.fromEntries([
      ...many(130, (i) => [`src/${word(i)}/part${i}.js`, many(2, (n) => functionOf(2 * i + n)).join('\n')]),
      // Chunks of plain text overlap each other.
      ...many(10, (i) => [`notes/${i}.txt`, many(150, (n) => `The ${word(n * i)} has a ${word(n)}.\n`).join('')]),
    ]),
  ).dir,
);

const QUERIES = [
  'refund a parcel',
  'settleOrder',
  'ledger',
  'symbol:send',
  'like:notes/1.txt:1',
  'path:src',
  '"voucher."',
];
const placesOf = ({ hits }): string[] => hits.map(({ path, startLine, endLine }) => `${path}:${startLine}-${endLine}`);

test('pages of any sizes add up to the whole answer, with no hit twice', async () => {
  const options = fc.record({
    mode: fc.constantFrom('hybrid', 'keyword', 'meaning'),
    weak: fc.boolean(),
    limitBy: fc.constantFrom('hit', 'definition'),
  });
  const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 130 }), fc.constant(50)), { minLength: 2, maxLength: 4 });
  const check = async (query, options, sizes): Promise<void> => {
    const pages: string[] = [];
    let [offset, hasMore] = [0, true];
    for (const limit of sizes) {
      const page = await searcher.search(query, { ...options, offset, limit });
      expect(page.hits.length > 0).toBe(hasMore);
      pages.push(...placesOf(page));
      [offset, hasMore] = [offset + limit, page.hasMore];
    }
    expect(new Set(pages).size).toBe(pages.length);
    expect(pages).toEqual(placesOf(await searcher.search(query, { ...options, limit: offset })));
  };
  await fc.assert(fc.asyncProperty(fc.constantFrom(...QUERIES), options, sizes, check), { seed: 1, numRuns: 40 });
});

test.each([
  ['settleOrder', ({ text }) => text.match(/settleOrder\(\d+/g) ?? [], 260],
  ['symbol:send', ({ text }) => text.match(/function send\d+/g) ?? [], 260],
  ['path:src', ({ path }) => path, 130],
])('the pages of %s reach everything that it finds', async (query, foundIn, count) => {
  const found = new Set();
  for (let [offset, hasMore] = [0, true]; hasMore; offset += 70) {
    const page = await searcher.search(query, { offset, limit: 70 });
    for (const one of page.hits.flatMap(foundIn)) found.add(one);
    hasMore = page.hasMore;
  }
  expect(found.size).toBe(count);
});

test('matching lines keep their order past the 20,000 that a first page reads', async () => {
  const { addFolder, searcher } = await startEngine();
  // The files that are read last rank first.
  const files = many(1100, (i) => [`${i < 1000 ? 'examples' : 'src'}/${i}.js`, `needle(${i});\n`.repeat(21)]);
  await addFolder(new TestRepo(Object.fromEntries(files)).dir);
  const first = async (limit: number): Promise<string[]> =>
    placesOf(await searcher.search('"needle"', { limit })).slice(0, 5);
  expect(await first(22_000)).toEqual(await first(5));
});

test('pages of commits from several repos add up, although their dates are out of order', async () => {
  const { addFolder, app } = await startEngine();
  for (const years of [
    [2020, 2023, 2015, 2010],
    [2011, 2012, 2013, 2014],
  ]) {
    const repo = new TestRepo({ 'a.js': 'a' });
    for (const year of years) {
      const env = { GIT_COMMITTER_DATE: `${year}-06-01T12:00Z` };
      runGit(repo.dir, ['commit', '--allow-empty', '-m', `In ${year}`], { env });
    }
    await addFolder(repo.dir);
  }
  const subjects = async (options): Promise<string[]> =>
    (await app.search('type:commit "In 20"', options)).commits.map(({ subject }) => subject);
  const pages = await Promise.all(many(8, (offset) => subjects({ offset, limit: 1 })));
  expect(new Set(pages.flat()).size).toBe(8);
  expect(pages.flat()).toEqual(await subjects({ limit: 8 }));
});

test('a word with few hits is answered without ranking the whole index', async () => {
  const { addFolder, searcher } = await startEngine();
  const files = many(1500, (i) => [
    `src/${i}.js`,
    `export const ${word(i)}${i} = ${i < 5 ? 'receives' : 'gets'}(${i});\n`,
  ]);
  await addFolder(new TestRepo(Object.fromEntries(files)).dir);
  const { hits, hasMore, stats } = await searcher.search('receives', { limit: 50 });
  expect([hits.length, hasMore]).toEqual([5, false]);
  expect(stats.candidates).toBeLessThan(500);
});
