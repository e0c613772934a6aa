import { once } from 'node:events';
import { WebSocket } from 'ws';
import { commandLine } from './support/command';
import { choose, drive, expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { WEB_APP } from './support/samples';

test('a person and their agent see one index, which follows the folder @quick', async ({ page, context }) => {
  const [source, other, cli] = [
    new TestRepo(WEB_APP),
    new TestRepo({ 'oak.txt': 'oak cookie' }, { name: 'woods' }),
    commandLine(),
  ];
  const { url } = await cli.json('open', source.dir);
  await page.goto(url);
  await expect(page.getByText('Index in the daemon')).toBeVisible();
  await drive(page).setPreferences({ cardsPaused: true });
  expect(page.url()).not.toContain('token');
  await page.getByLabel('Search code').fill('"alder"');
  await expect(page.getByText('Up to date')).toBeVisible();
  source.write({ 'src/trees/alder.txt': 'alder' });
  await expect(page.getByRole('article')).toContainText('alder.txt');

  const cdp = await context.newCDPSession(page);
  await cdp.send('Page.enable');
  const leaving = new Promise((resolve) =>
    cdp.on('Page.frameRequestedNavigation', ({ url }) => url.startsWith('vscode') && resolve(url)),
  );
  const second = await context.newPage();
  await second.goto(page.url());
  await second.getByRole('button', { name: 'Add repo' }).click();
  await second.getByRole('button', { name: 'Open folder' }).click();
  await second.getByLabel('Full path of the folder').fill(`${other.dir}/nowhere`);
  await second.keyboard.press('Enter');
  await expect(second.getByText('does not exist')).toBeVisible();
  await second.getByLabel('Full path of the folder').fill(other.dir);
  await second.keyboard.press('Enter');
  await expect(page.getByText('woods', { exact: true })).toBeVisible();
  expect((await cli.json('list')).map(({ path }) => path)).toEqual([source.dir, other.dir]);

  // Only this page could resume them.
  expect((await cli.json('index', other.dir)).index.cardsPending).toBe(1);

  await second.goto('about:blank');
  await second.goto((await cli.json('open', other.dir)).url);
  await expect(second.getByLabel('Search code')).toHaveValue('repo:woods ');
  await cli.run('remove', other.dir);
  await expect(page.getByText('woods', { exact: true })).toBeHidden();

  await choose(page, 'Hit actions', 'Open in VS Code');
  expect(await leaving).toContain(`${source.dir}/src/trees/alder.txt:1`);
  await cli.run('stop');
  await expect(second.getByRole('alert').first()).toContainText(/daemon has stopped.*tidemark open/);
  await expect(second.getByText('Up to date')).toBeHidden();
});

test('without the token, or from another origin, the daemon gives nothing @quick', async ({ page }) => {
  const { url } = await commandLine().json('open', new TestRepo(WEB_APP).dir);
  const { origin, host, hash } = new URL(url);
  await page.goto(origin);
  await expect(page.getByRole('alert')).toContainText('lacks the daemon’s token');
  const outcome = (token, options) => {
    const socket = new WebSocket(`ws://${host}/service?token=${token}`, options);
    return once(socket, 'open').then(
      () => socket.close() ?? 'open',
      ({ message }) => message.slice(-3),
    );
  };
  const token = hash.replace('#token=', '');
  expect([
    await outcome(token, { origin }),
    await outcome([...token].reverse().join(''), { origin }),
    await outcome(token, { origin: 'http://127.0.0.1:1' }),
    await outcome(token, { origin: 'http://elsewhere.invalid', headers: { host: 'elsewhere.invalid' } }),
  ]).toEqual(['open', '403', '403', '403']);
});
