import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import sirv from 'sirv';
import { drive, expect, test } from '../support/fixtures';
import { TestRepo, tempFolder } from '../support/git';
import { RELAY_GUARDS } from '../support/relay-guards';
import { WEB_APP } from '../support/samples';
import { listen } from '../support/servers';
import { TOOLS_ENV } from './programs';
import { inWorkerd } from './workerd';

for (const [name, check] of Object.entries(RELAY_GUARDS))
  test(`the relay in workerd ${name}`, () => check(expect, inWorkerd));

async function followLink(page, site, repo, relay) {
  await page.goto(`${site}#repo=${repo}&q=signCookie`);
  await expect(page.getByRole('main')).toContainText(`through the relay at ${new URL(relay.origin).host},`);
  await page.getByRole('button', { name: 'Index this repo' }).click();
  await expect(page.getByRole('article').first()).toContainText('session.js');
  return (await drive(page).repos())[0].id;
}

test('one deploy to Cloudflare opens a GitLab link, counts commits and blames', async ({ page, host }) => {
  const [source, app] = [new TestRepo(WEB_APP), drive(page)];
  host.serve(source, 'team/app');
  const site = await inWorkerd({}, { everyHostAt: host.port });
  const id = await followLink(page, site.url, 'gitlab.com/team/app', site);
  await app.settled(id);
  source.commit({ 'new.txt': 'new' });
  expect(await app.check(id)).toMatchObject({ state: 'behind', commitsBehind: 1 });
  expect((await app.blame(id, 'src/session.js'))[0].commit.subject).toBe('first');
  site.close();
});

test('a static site uses the relay that its build names, if that relay names the site', async ({ page, host }) => {
  host.serve(new TestRepo(WEB_APP), 'team/app');
  const built = tempFolder();
  const site = await listen(sirv(built, { dev: true }));
  const relay = await inWorkerd({ TIDEMARK_RELAY_SITES: site.origin }, { everyHostAt: host.port });
  execFileSync('npx', ['vite', 'build', '--logLevel', 'error', '--outDir', built, '--emptyOutDir'], {
    env: { ...process.env, TIDEMARK_RELAY: relay.origin },
  });
  await followLink(page, site.origin, 'github.com/team/app', relay);

  await page.goto(site.origin.replace('127.0.0.1', 'localhost'));
  await expect(drive(page).addRemote({ url: 'gitlab.com/team/app' })).rejects.toMatchObject({ code: 'proxy-needed' });
  for (const server of [site, relay]) server.close();
});

test('actionlint finds nothing in the workflows, nor in the one that the docs give', () => {
  const [, input] = /```yaml\n(.*?)```/s.exec(readFileSync('docs/cli.md', 'utf8'));
  expect(execFileSync('actionlint', ['-'], { env: TOOLS_ENV, encoding: 'utf8', input })).toBe('');
  expect(execFileSync('actionlint', { env: TOOLS_ENV, encoding: 'utf8' })).toBe('');
});
