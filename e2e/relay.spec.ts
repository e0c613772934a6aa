import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { commandLine } from './support/command';
import { drive, expect, pasteUrl, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { publicSite } from './support/public-site';
import { RELAY_GUARDS } from './support/relay-guards';
import { WEB_APP } from './support/samples';
import { gitHost, reroute } from './support/servers';
import { acceptsOnly, basic } from './support/stand-ins';

for (const [name, check] of Object.entries(RELAY_GUARDS))
  test(`the relay of serve --public ${name}`, () => check(expect, publicSite));

test('serve refuses to be more open than its settings say', async () => {
  const refusal = async (env, ...flags) => (await commandLine(env).run('serve', '--port', '0', ...flags)).err;
  expect(await refusal({}, '--listen', '127.0.0.2')).toContain('--listen needs --public');
  expect(await refusal({ TIDEMARK_RELAY_HOSTS: '*' }, '--public')).toContain('TIDEMARK_RELAY_HOSTS');
  expect(await refusal({ TIDEMARK_RELAY_MAX_MB: 'lots' }, '--public')).toContain('TIDEMARK_RELAY_MAX_MB');
});

test('the page names the relay, asks before a token passes it, and says what is past its limits', async ({ page }) => {
  const [host, unlisted] = [await gitHost({ cors: false }), await gitHost({ cors: false })];
  const site = await publicSite({ TIDEMARK_RELAY_HOSTS: host.origin, TIDEMARK_RELAY_MAX_MB: '0.25' });
  const [app, source, relay] = [drive(page), new TestRepo(WEB_APP), `the relay at ${new URL(site.origin).host}`];
  await page.goto(site.url);
  await app.setPreferences({ cardsPaused: true });
  await expect(page.getByRole('main')).toContainText(relay);
  await expect(app.addRemote({ url: unlisted.serve(source) })).rejects.toThrow(/not on the list of this site’s relay/);

  host.intercept = acceptsOnly(basic('me:secret'));
  const relayedLogins = [];
  page
    .context()
    .on('request', (sent) => sent.url().includes('git-relay') && relayedLogins.push(sent.headers().authorization));
  await pasteUrl(page, host.serve(source));
  await page.getByLabel('Access token').fill('me:secret');
  await page.keyboard.press('Enter');
  await expect(page.getByRole('alert')).toContainText(`${relay}, whose owner could read it`);
  expect(new Set(relayedLogins)).toEqual(new Set([undefined]));
  await page.getByRole('button', { name: 'Trust this relay with tokens' }).click();
  await expect(page.getByRole('region', { name: 'Repo’s home' })).toContainText(`through ${relay}`);

  const [{ id }] = await app.repos();
  source.commit({ 'large.txt': randomBytes(300_000).toString('hex') });
  expect((await app.update(id)).error.message).toMatch(/through the relay .* is over the limit of 256/);
  await page.getByRole('button', { name: 'Settings', exact: true }).click();
  await page.getByLabel('Tokens may pass through this relay').click();
  await expect.poll(async () => (await app.check(id)).error?.code).toBe('relay-not-trusted');
  for (const server of [host, unlisted, site]) server.close();
});

test('with no relay, each way on is one click, and the public proxy says what it sees', async ({ page, app, host }) => {
  host.serve(new TestRepo(WEB_APP), 'gitlab.com/team/app');
  const proxy = 'https://cors.isomorphic-git.org';
  await reroute(page.context(), `${proxy}/**`, (url) => url.replace(proxy, host.origin));
  await pasteUrl(page, 'gitlab.com/team/app');
  const ways = page.getByRole('alert');
  await expect(ways.getByRole('button')).toHaveText([/public proxy/, 'Open the zip', /git clone/, 'Choose a proxy']);
  await expect(ways.getByRole('link')).toHaveAttribute('href', 'https://gitlab.com/team/app/-/archive/HEAD/app.zip');
  await expect(ways).toContainText('can see your IP address');
  expect(host.requests).toEqual([]);
  await ways.getByRole('button', { name: 'Use the public proxy' }).click();
  await expect(page.getByText('Up to date')).toBeVisible();
  expect((await app.repos())[0].via).toEqual({ kind: 'proxy', host: 'cors.isomorphic-git.org' });
});

test('a zip that is opened in place of a link’s download gets the link’s query', async ({ page, app, site }) => {
  const zip = join(tempFolder(), 'app.zip');
  new TestRepo(WEB_APP).git('archive', '-o', zip, 'HEAD');
  await page.goto(`${site.url}#repo=gitlab.com/team/app&q=signCookie`);
  await page.getByRole('button', { name: 'Index this repo' }).click();
  const chooser = page.waitForEvent('filechooser');
  await page.getByRole('button', { name: 'Open the zip' }).click();
  await (await chooser).setFiles(zip);
  await expect(page.getByRole('article').first()).toContainText('session.js');

  await page.context().setOffline(true);
  await expect(app.addRemote({ url: 'gitlab.com/team/app' })).rejects.toMatchObject({ code: 'offline' });
});
