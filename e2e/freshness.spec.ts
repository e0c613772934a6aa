/** How the page shows freshness. src/engine/freshness/states.test.ts has the rules. */
import { choose, drive, expect, pasteUrl, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { WEB_APP } from './support/samples';
import { gitHost, isFetch } from './support/servers';

const badge = (page) => page.getByRole('region', { name: 'Repos' }).locator('button.badge');

function holdDownloads(host) {
  let release;
  const held = new Promise((resolve) => {
    release = () => resolve(false);
  });
  host.intercept = (_request, _response, body) => isFetch(body) && held;
  return release;
}

test('every state shows in the badge, the panel and the hits @quick', async ({ page, app, host }) => {
  const source = new TestRepo(WEB_APP);
  const indexed = source.commit({ 'notes.txt': 'notes' });
  const { id } = await app.index(host.serve(source));
  const shows = async (words) => {
    await app.check(id);
    await expect(badge(page)).toHaveText(words);
  };
  await shows('Up to date');
  source.git('commit', '--amend', '-m', 'reworded');
  await shows('1 behind, 1 ahead');
  source.git('reset', '--hard', 'HEAD~1');
  await shows('1 commit ahead');
  source.git('reset', '--hard', indexed);
  source.commit({ 'new.png': '\0' }, 'Add an image');
  await shows('1 commit behind');

  source.commit(
    { 'src/session.js': `${'\n'.repeat(20)}${WEB_APP['src/session.js']}`, 'test/session.test.js': null },
    'Move <b>things</b>',
  );
  await shows('2 commits behind');
  await page.getByLabel('Search code').fill('signCookie');
  await expect(page.getByRole('article').filter({ hasText: 'session.test.js' })).toContainText('since removed');
  await expect(page.locator('.notice')).toContainText('2 commits behind');
  await page.locator('.hit-code').first().click();
  await expect(page.getByRole('region', { name: 'File', exact: true })).toContainText('since modified');

  await app.setPreferences({ urgentAfterCommits: 1 });
  await expect(badge(page).getByLabel('Far behind')).toBeVisible();
  await page.getByRole('button', { name: 'Close file' }).click();
  await choose(page, 'Repo actions', 'Builds');
  await page.getByRole('dialog').getByRole('button', { name: 'Freshness' }).click();
  await expect(page.getByRole('dialog')).toContainText(/Move <b>things<\/b>Test, just now.*modifiedsrc\/session.js/);
  await page.getByRole('dialog').getByRole('button', { name: 'Update' }).click();
  await expect(page.getByRole('dialog')).toContainText('Nothing is missing');
});

test('a failed update says which build still answers, and can be tried again', async ({ page, app, host }) => {
  const source = new TestRepo(WEB_APP);
  const { id } = await app.index(host.serve(source));
  source.commit({ 'new.txt': 'novelty' });
  host.intercept = (_request, response, body) => isFetch(body) && response.end('0008NAK\n0fff\x01PACK');
  await app.update(id);
  await expect(page.getByRole('alert')).toContainText(/Update failed at \d\d:\d\d; results are from the build of/);
  host.intercept = undefined;
  await page.getByRole('button', { name: 'Update', exact: true }).click();
  await expect.poll(async () => (await app.builds(id)).map(({ status }) => status)).toEqual(['ok', 'failed', 'ok']);
});

test('an automatic update waits while offline, and runs on coming back', async ({ page, context, app, host }) => {
  const source = new TestRepo(WEB_APP);
  const { id } = await app.index(host.serve(source));
  await app.configure(id, { autoUpdate: 'default-branch' });
  await context.setOffline(true);
  source.commit({ 'new.txt': 'novelty' });
  await app.check(id);
  await expect(page.getByText('Not updating here: the browser is offline')).toBeVisible();
  await context.setOffline(false);
  await expect.poll(() => app.paths('novelty', { mode: 'keyword' })).toEqual(['new.txt']);
});

test('offline, the gap stays on show with its age; a branch that is gone is never green', async ({
  page,
  context,
  app,
  host,
}) => {
  const source = new TestRepo(WEB_APP);
  const { id } = await app.index(host.serve(source));
  for (const n of [1, 2]) source.commit({ 'src/session.js': `// ${n}` });
  await app.check(id);
  await context.setOffline(true);
  await app.check(id);
  const card = page.getByRole('region', { name: 'Repos' });
  await expect(card).toContainText(/2 commits behindas of just now.*You are offline/);
  await page.getByLabel('Search code').fill('"function signCookie"');
  await expect(page.getByRole('article')).toContainText('since modified');

  await context.setOffline(false);
  await app.update(id);
  source.git('branch', '-m', 'trunk');
  await app.rebuild(id);
  await expect(badge(page)).toHaveText('Freshness unknown');
  await expect(card.getByRole('alert')).toContainText('main no longer exists');
  source.git('branch', '-m', 'main');
  await choose(page, 'Repo actions', 'Check now');
  await expect(badge(page)).toHaveText('Up to date');
  await expect(card.getByRole('alert')).toHaveCount(0);
});

test('a submodule is offered, and a host that denies knowing it gets a token', async ({ page, app, host }) => {
  const library = new TestRepo({ 'lib.js': 'export const borrowed = 1;' });
  const source = new TestRepo({
    '.gitmodules': `[submodule "lib"]\npath = lib\nurl = ${host.serve(library, 'team/lib')}\n`,
  });
  source.git('update-index', '--add', '--cacheinfo', `160000,${library.head},lib`);
  source.git('commit', '-qm', 'submodule');
  await app.index(host.serve(source));
  host.intercept = ({ url, headers }, response) =>
    url.includes('/lib') && !headers.authorization && response.writeHead(404).end();
  await choose(page, 'Repo actions', '1 submodule');
  await page.getByRole('button', { name: 'Add lib' }).click();
  await page.getByLabel('Access token').fill('secret');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('button', { name: 'Added lib' })).toBeDisabled();
  await expect.poll(() => app.paths('borrowed', { mode: 'keyword' })).toEqual(['lib.js']);
});

test('a second ref gets a badge of its own, and Update all updates what is behind', async ({ page, app, host }) => {
  const source = new TestRepo(WEB_APP);
  source.git('tag', 'v1');
  source.commit({ 'src/retry.go': null, 'new.txt': 'novelty' });
  const main = await app.index(host.serve(source));
  await choose(page, 'Repo actions', 'Add a branch or tag');
  await page.getByRole('option', { name: 'v1 tag' }).click();
  await expect(badge(page)).toHaveCount(2);
  const tag = await app.settled((await app.repos())[1].id);

  source.commit({ 'more.txt': 'more' });
  for (const { id } of [main, tag]) await app.check(id);
  await expect(badge(page)).toHaveText(['1 commit behind', 'Up to date']);
  await page.getByRole('button', { name: 'Update all' }).click();
  await expect(badge(page)).toHaveText(['Up to date', 'Up to date']);
});

test('a private repo asks for a token, and keeps it only if asked to', async ({ page, app, host }) => {
  const valid = 'first-secret';
  host.intercept = ({ headers }, response) =>
    headers.authorization !== `Basic ${btoa(`oauth2:${valid}`)}` &&
    response.writeHead(401, { 'www-authenticate': 'Basic realm="git"' }).end();
  await pasteUrl(page, host.serve(new TestRepo(WEB_APP)));
  await page.getByLabel('Access token').fill(valid);
  await page.keyboard.press('Enter');
  await expect(badge(page)).toHaveText('Up to date');
  expect(JSON.stringify([await app.repos(), page.url(), host.requests.map(({ url }) => url)])).not.toContain('secret');
  const other = await page.context().newPage();
  await other.goto(page.url());
  expect((await drive(other).check((await app.repos())[0].id)).error.code).toBe('auth-required');
  await expect(badge(other)).toHaveText('Up to date');
  await other.close();

  await page.reload();
  await expect(badge(page)).toHaveText('Freshness unknown');
  await page.getByRole('button', { name: 'Enter a token' }).click();
  await page.getByRole('textbox', { name: 'Access token' }).fill(valid);
  await page.getByLabel('Keep it').check();
  await page.getByRole('button', { name: 'Save' }).click();
  await expect(badge(page)).toHaveText('Up to date');
  await page.reload();
  const [{ id }] = await app.repos();
  expect((await app.check(id)).state).toBe('current');
});

test('a token does not cross a redirect', async ({ app, host }) => {
  const other = await gitHost();
  other.serve(new TestRepo(WEB_APP), 'team/app');
  host.intercept = ({ url }, response) => response.writeHead(301, { location: other.origin + url }).end();
  expect((await app.index(`${host.origin}/team/app.git`, { token: 'secret' })).index.files).toBe(6);
  expect(other.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  other.close();
});

test('one tab builds, the other follows, and takes over when the first dies', async ({
  page,
  context,
  app,
  host,
  site,
}) => {
  const second = await context.newPage();
  await second.goto(site.url);
  const other = drive(second);
  const source = new TestRepo(WEB_APP);
  const [{ id }] = await Promise.all([
    app.index(host.serve(source)),
    other.index(host.serve(new TestRepo({ 'a.txt': 'a' }))),
  ]);
  for (const tab of [page, second]) await expect(badge(tab)).toHaveText(['Up to date', 'Up to date']);

  await second.getByLabel('Search code').fill('novelty');
  source.commit({ 'new.txt': 'novelty' });
  const release = holdDownloads(host);
  app.update(id).catch(() => {});
  await expect(second.getByText('another tab is building it')).toBeVisible();
  await expect(second.getByRole('button', { name: 'Cancel' })).toBeVisible();
  await page.close();
  release();
  await expect(second.getByRole('article').first()).toContainText('new.txt');
  expect(await other.builds(id)).toMatchObject([
    { status: 'ok' },
    { status: 'failed', error: { code: 'interrupted' } },
    { status: 'ok' },
  ]);
});
