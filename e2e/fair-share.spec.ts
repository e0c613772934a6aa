/** One client's slow, large or abandoned search does not cost the others. */

import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { messagesOf } from './support/notes';
import { cpuOf } from './support/proc';
import { ACCESS_TOKEN, startTeam } from './support/team';

/** RE2 takes minutes over these files. */
const SLOW_REGEX = String.raw`/[\s\S]{1,900}\d\W{7}\d{9}/`;
const textOf = (n) =>
  Array.from({ length: 400 }, (_, i) => `${`file ${n} row ${(i * 7919) % 1009} - `.repeat(20)}\n`).join('');
const large = () =>
  new TestRepo({
    'cart.js': 'export function addToCart() {}\n',
    ...Object.fromEntries(Array.from({ length: 40 }, (_, n) => [`notes/${n}.txt`, textOf(n)])),
  });

async function serve(host) {
  const repo = large();
  const team = await startTeam({ repos: [{ url: host.serve(repo, 'team/large') }] });
  await team.reaches({ 'team/large': repo.head });
  await expect.poll(async () => (await team.call('repos'))[0].index.cardsPending, { timeout: 60_000 }).toBe(0);
  const post = (path, body, signal) =>
    fetch(team.origin + path, {
      method: 'POST',
      headers: {
        authorization: `Bearer ${ACCESS_TOKEN}`,
        'content-type': 'application/json',
        accept: 'application/json, text/event-stream',
      },
      body: JSON.stringify(body),
      signal,
    });
  return { team, post };
}

/** The processor's ticks that the server uses in half a second, of which one busy thread has 50. */
async function ticksOf({ process: { pid } }) {
  const before = cpuOf(pid);
  await sleep(500);
  return Math.round(100 * (cpuOf(pid) - before));
}

test('others are answered while a slow regex runs, and it ends when its client leaves', async ({ host }) => {
  const { team, post } = await serve(host);
  const overMcp = {
    jsonrpc: '2.0',
    id: 1,
    method: 'tools/call',
    params: { name: 'search_code', arguments: { query: SLOW_REGEX } },
  };
  for (const [path, body] of [
    ['/api/search', [SLOW_REGEX]],
    ['/mcp', overMcp],
  ]) {
    const client = new AbortController();
    let hasEnded = false;
    const slow = post(path, body, client.signal)
      .then((response) => response.text())
      .finally(() => (hasEnded = true));
    await expect.poll(() => ticksOf(team)).toBeGreaterThan(10);
    for (const query of ['addToCart', '"addToCart("', '/add\\w+\\(/'])
      expect(await team.paths(query)).toEqual(['cart.js']);
    expect(hasEnded).toBe(false);
    client.abort();
    await expect(slow).rejects.toThrow();
    await expect.poll(() => ticksOf(team), { timeout: 10_000 }).toBeLessThan(5);
  }
});

test('a cheap regex does not wait behind many slow ones', async ({ host }) => {
  const { team, post } = await serve(host);
  const clients = new AbortController();
  let ended = 0;
  const slow = Array.from({ length: 12 }, () => post('/api/search', [SLOW_REGEX], clients.signal).then(() => ended++));
  await expect.poll(() => ticksOf(team)).toBeGreaterThan(10);
  await sleep(2000);
  expect([await team.paths('/[({][)}]/'), ended]).toEqual([['cart.js'], 0]);
  clients.abort();
  await Promise.allSettled(slow);
});

test('a reply is capped and compressed, and the page asks for the rest', async ({ page, host }) => {
  const { team, post } = await serve(host);
  const response = await post('/api/search', ['/./', { limit: 1e6 }]);
  const { hits, hasMore, notes } = await response.json();
  expect([response.headers.get('content-encoding'), hits.length, hasMore]).toEqual([
    expect.stringMatching(/gzip|br/),
    10_000,
    true,
  ]);
  expect(messagesOf(notes)).toContainEqual(expect.stringContaining('The offset 10000 gives the next'));
  expect((await team.call('search', '/./', { limit: 1e6, offset: 10_000 })).hits).toHaveLength(6001);

  await page.goto(team.origin);
  await page.getByLabel('access token').fill(ACCESS_TOKEN);
  await page.keyboard.press('Enter');
  await expect(page.getByRole('link', { name: 'Team server status' })).toBeVisible();
  const whole = await page.evaluate(async () => {
    const { hits, hasMore } = await window.tidemark.search('/./', { limit: 1e6 });
    return [new Set(hits.map(({ path, startLine }) => `${path}:${startLine}`)).size, hasMore];
  });
  expect(whole).toEqual([16_001, false]);
});
