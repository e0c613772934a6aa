/** Answers during a large build, through the command, MCP and the page. src/engine/stages has the rules. */

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { COMMAND, commandLine } from './support/command';
import { expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { functionsFile } from './support/samples';

/** About 12 MB, which takes several seconds to parse. */
function largeFiles(word) {
  const file = (_, n) => [`src/part${n % 20}/unit${n}.js`, functionsFile(`${word}${n}`, 90)];
  return {
    ...Object.fromEntries(Array.from({ length: 400 }, file)),
    'src/zoo/kiln.js': `export function fireKiln() {\n  return 'the ${word} glaze melts';\n}\n`,
    'src/zoo/use.js': "import { fireKiln } from './kiln.js';\nfireKiln();\n",
  };
}

test('the command answers during a first build and a switch of branch, and the daemon finishes both', async () => {
  const [repo, { run, json }] = [new TestRepo(largeFiles('amber')), commandLine()];
  const status = () => json('status', repo.dir);
  const first = await json('search', '"amber glaze"', repo.dir);
  expect(first).toMatchObject({ hits: [{ path: 'src/zoo/kiln.js', startLine: 2 }], notes: [] });
  expect(first.freshness).toMatchObject({ verdict: 'current', label: 'Indexing', indexedCommit: repo.head });
  repo.write({ 'src/zoo/late.js': "import { fireKiln } from './kiln.js';\n\nfireKiln();\n" });
  const { code, out } = await run('refs', 'fireKiln', repo.dir);
  expect([code, out]).toEqual([0, expect.stringMatching(/late\.js:3[\s\S]*use\.js:2/)]);
  await expect.poll(async () => (await status()).index?.files, { timeout: 120_000 }).toBe(403);

  repo.git('checkout', '-qb', 'other');
  repo.commit(largeFiles('cobalt'));
  const switched = await json('search', '/(amber|cobalt) glaze/', repo.dir);
  expect(switched.hits.map(({ text }) => text)).toEqual([expect.stringContaining('cobalt')]);
  expect(switched.freshness).toMatchObject({ verdict: 'current', label: 'Indexing', indexedCommit: repo.head });
  expect(await status()).toMatchObject({
    building: {},
    freshness: { verdict: 'stale', hint: expect.stringContaining('an update is running') },
  });
  const { index } = await json('index', repo.dir, '--no-cards');
  expect([index.commit, index.embedded]).toEqual([repo.head, index.chunks]);
});

test('without a daemon, the command answers during the build and then finishes it', async () => {
  const [repo, { run, json }] = [new TestRepo(largeFiles('amber')), commandLine({ TIDEMARK_DAEMON: 'off' })];
  const first = await run('search', '"amber glaze"', repo.dir, '--json');
  expect(JSON.parse(first.out)).toMatchObject({
    hits: [{ path: 'src/zoo/kiln.js' }],
    freshness: { label: 'Indexing' },
  });
  expect((await json('status', repo.dir)).index.files).toBe(402);
});

test('a build that has answered goes on when a later client stops waiting for it', async () => {
  const [repo, { json, env }] = [new TestRepo(largeFiles('amber')), commandLine()];
  await json('search', '"amber glaze"', repo.dir);
  const options = { env, stdio: 'ignore', timeout: 1000, killSignal: 'SIGINT' };
  await once(spawn(process.execPath, [COMMAND, 'files', repo.dir], options), 'exit');
  await expect.poll(async () => (await json('status', repo.dir)).index?.files, { timeout: 120_000 }).toBe(402);
});

test('an agent’s question about a URL is ranked once the text stage has ended, and says so', async ({ host }) => {
  const [repo, command] = [new TestRepo(largeFiles('amber')), commandLine()];
  const { call, client } = await command.agent();
  const answer = await call('search_code', { query: 'when the glaze melts', path: repo.dir });
  expect(answer).toMatch(/^Freshness: current[\s\S]*kiln\.js/);
  expect(answer).toContain('the order may still improve');
  await client.close();

  const [url, other] = [host.serve(repo), commandLine()];
  expect((await other.json('search', '"amber glaze"', url)).freshness.label).toBe('Indexing');
  expect((await other.run('def', 'fireKiln', url)).out).toContain('kiln.js:1');
  expect((await other.json('index', url, '--no-cards')).index.files).toBe(402);
});

test('the page finds a phrase and opens its file while the build shows its stages', async ({ page, app, host }) => {
  const { id } = await app.addRemote({ url: host.serve(new TestRepo(largeFiles('amber'))) });
  await expect.poll(async () => (await app.repos())[0].building, { intervals: [20], timeout: 60_000 }).toBeDefined();
  const { hits, notes } = await app.search('"amber glaze"');
  expect([hits.map(({ path }) => path), notes, (await app.repos())[0].index]).toEqual([['src/zoo/kiln.js'], [], null]);
  expect(await app.files(id)).toHaveLength(402);
  await expect(page.getByRole('status').filter({ hasText: /Indexing (text|files)/ })).toBeVisible();
  expect((await app.readFile(id, 'src/zoo/kiln.js')).definitions.map(({ name }) => name)).toEqual(['fireKiln']);
  expect((await app.settled(id)).index.files).toBe(402);
});
