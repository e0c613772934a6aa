import { serveApp } from '../src/cli/serve';
import { choose, drive, expect, pasteUrl, SUB_PATH, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { manyFiles, WEB_APP } from './support/samples';
import { gitHost } from './support/servers';

test.use({ sitePath: SUB_PATH });

test('paste a URL, search, fall behind, update, remove @quick', async ({ page, app, host, site }) => {
  const origins = new Set();
  page.context().on('request', (request) => origins.add(new URL(request.url()).origin));
  const source = new TestRepo(WEB_APP);
  await pasteUrl(page, host.serve(source));
  await expect(page.getByText('Up to date')).toBeVisible();

  await page.getByLabel('Search code').fill('where is the session cookie signed');
  const best = page.getByRole('article').first();
  await expect(best).toContainText('src/session.js');
  await expect(best.locator('.tok-keyword').first()).toBeVisible();
  await best.getByText('secret').first().click();
  await expect(page.locator('.chosen-line', { hasText: 'function signCookie' })).toBeVisible();

  const [{ id, index }] = await app.repos();
  source.git('checkout', '-qb', 'side');
  source.commit({ 'src/refund.js': 'export function refundOrder() {}\n' });
  source.git('checkout', '-q', 'main');
  source.commit({ 'src/retry.go': null });
  source.git('merge', '-q', '--no-edit', 'side');
  await page.getByRole('button', { name: 'Close file' }).click();
  await choose(page, 'Repo actions', 'Check now');
  await expect(page.getByRole('region', { name: 'Repos' }).getByText('3 commits behind')).toBeVisible();
  // The count is shown before the files have been compared.
  await expect
    .poll(async () => (await app.repos())[0].freshness)
    .toMatchObject({ ...source.distance(index.commit), changedFiles: 2 });

  await page.getByRole('button', { name: 'Update', exact: true }).first().click();
  await expect(page.getByText('Up to date')).toBeVisible();
  expect((await app.settled(id)).lastBuild).toMatchObject({ status: 'ok', parsedFiles: 1, commit: source.head });
  expect((await app.paths('refundOrder'))[0]).toBe('src/refund.js');
  expect(await app.paths('Retry')).not.toContain('src/retry.go');
  expect([...origins].sort()).toEqual([site.origin, host.origin].sort());

  await choose(page, 'Repo actions', 'Remove');
  await page.getByRole('dialog').getByRole('button', { name: 'Remove' }).click();
  await expect(page.getByLabel('Git repository URL')).toBeVisible();
  await expect
    .poll(() => page.evaluate(async () => (await indexedDB.databases()).map(({ name }) => name)))
    .toEqual(['tidemark']);
});

test('the model finds code that shares no word with the question, also after a reload @quick', async ({
  page,
  app,
  host,
}) => {
  const { id, index } = await app.index(host.serve(new TestRepo(WEB_APP)));
  expect(index).toMatchObject({ files: 6, embedded: index.chunks, cardsPending: 6 });
  const question = 'automobile storage';
  expect(await app.paths(question, { mode: 'keyword' })).toEqual([]);
  const withoutCards = await app.search(question);
  expect(withoutCards.hits[0].path).toBe('src/garage.py');

  await page.getByRole('button', { name: 'Resume' }).click();
  expect((await app.settled(id, { fully: true })).index.cardsPending).toBe(0);
  const withCards = await app.search(question);
  expect(withCards.hits[0].score).toBeGreaterThan(withoutCards.hits[0].score);
  await page.reload();
  await app.settled(id, { fully: true });
  expect(await app.search(question)).toEqual({ ...withCards, stats: expect.any(Object) });
});

test('a build that a reload cuts off goes on from where it was', async ({ page, app, host }) => {
  const { id } = await app.addRemote({ url: host.serve(new TestRepo(manyFiles(1200))) });
  await page.evaluate(async () => {
    while (!(await window.tidemark.repos())[0].lastBuild.parsedFiles);
  });
  await page.reload();
  const { index, lastBuild } = await app.settled(id);
  expect(index.files).toBe(1200);
  expect(lastBuild.parsedFiles).toBeLessThan(1200);
});

test('checks on opening and on the timer, and a failed check is unknown', async ({ page, app, host }) => {
  const source = new TestRepo(WEB_APP);
  const { id } = await app.index(host.serve(source));
  source.commit({ 'a.txt': 'a' });
  await page.reload();
  await expect(page.getByText('1 commit behind')).toBeVisible();
  // The count is shown before the check has ended.
  await expect.poll(async () => (await app.repos())[0].freshness.changedFiles).toBe(1);
  await app.configure(id, { checkEveryMinutes: 0.005 });
  host.intercept = (_, response) => response.writeHead(503).end();
  await expect(page.getByRole('alert')).toContainText('503');
  expect((await app.repos())[0].freshness).toMatchObject({ state: 'unknown', lastKnown: { state: 'behind' } });
});

test('a host without CORS is reached through the relay @quick', async ({ page }) => {
  const [server, host] = await Promise.all([serveApp('dist', 0), gitHost({ cors: false })]);
  await page.goto(`http://localhost:${server.address().port}/`);
  expect((await drive(page).index(host.serve(new TestRepo(WEB_APP)))).index.files).toBe(6);
  host.close();
  await expect(drive(page).addRemote({ url: `${host.origin}/gone/app` })).rejects.toThrow(/Cannot reach.*ECONNREFUSED/);
  server.closeAllConnections();
  server.close();
});

test('a host that allows pages but not protocol 2, as Gitea does, is reached directly', async ({ app }) => {
  const host = await gitHost({ protocol: 0 });
  expect((await app.index(host.serve(new TestRepo(WEB_APP)))).index.files).toBe(6);
  host.close();
});

test('a repo that has only been checked, here and in another tab, is removed with its clone', async ({
  page,
  app,
  host,
}) => {
  const { id } = await app.index(host.serve(new TestRepo({ 'a.txt': 'a' })));
  await page.reload();
  const other = await page.context().newPage();
  await other.goto(page.url());
  await Promise.all([app.check(id), drive(other).check(id)]);
  await app.remove(id);
  expect(await page.evaluate(() => indexedDB.databases())).toMatchObject([{ name: 'tidemark' }]);
});
