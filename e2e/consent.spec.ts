/** How the page asks. src/engine/repos/consent.test.ts has the rules. */
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { serveApp } from '../src/cli/serve';
import { LAUNCH } from './support/browsers';
import { startEngine } from './support/engine';
import { choose, drive, drop, expect, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { providerServer } from './support/provider';
import { NOTEBOOK, WEB_APP } from './support/samples';
import { isFetch, listen } from './support/servers';

const topDialog = (page) => page.getByRole('dialog').last();

test('an older index file asks first, and "Not now" ends the download of one', async ({ page, app, host, site }) => {
  const source = new TestRepo(WEB_APP);
  const [url, old, exporter] = [host.serve(source), source.head, await startEngine()];
  const file = join(tempFolder(), 'app.tidemark');
  writeFileSync(
    file,
    Buffer.from(await (await exporter.app.exportIndex((await exporter.index(url)).id)).arrayBuffer()),
  );
  source.commit({ 'new.txt': 'novelty' });
  await app.index(url);
  for (const [answer, commit] of [
    ['Cancel', source.head],
    ['Replace', old],
  ]) {
    await drop(page, file);
    await expect(topDialog(page)).toContainText('is older than the index of team/app');
    await page.getByRole('button', { name: answer }).click();
    await expect(page.getByRole('dialog')).toHaveCount(0);
    expect((await app.repos())[0].index.commit).toBe(commit);
  }
  await expect(page.getByText('1 commit behind')).toBeVisible();

  const download = { hasBegun: false, hasEnded: false };
  const slow = await listen((_request, response) => {
    response
      .on('close', () => (download.hasEnded = true))
      .writeHead(200, { 'access-control-allow-origin': '*' })
      .write('TIDEMARK');
    download.hasBegun = true;
  });
  await page.goto(`${site.url}#index=${slow.origin}/app.tidemark`);
  await page.getByRole('button', { name: 'Import this index' }).click();
  await expect.poll(() => download.hasBegun).toBe(true);
  await page.getByRole('button', { name: 'Not now' }).click();
  await expect.poll(() => download.hasEnded).toBe(true);
  slow.close();
});

test('Settings follow another tab, list what is kept, and survive a double click on Erase', async ({
  page,
  context,
  app,
  host,
  site,
}) => {
  const url = host.serve(new TestRepo(WEB_APP));
  await app.index(url, { token: 'secret', rememberToken: true });
  await choose(page, 'Repo actions', 'Remove');
  await expect(topDialog(page)).toContainText('Remove team/app at main?');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Settings', exact: true }).click();

  const second = await context.newPage();
  await second.goto(site.url);
  await drive(second).setPreferences({ urgentAfterCommits: 7, exclude: ['./src/*.js', 'typo/'] });
  await second.close();
  await expect(page.getByLabel('The badge turns urgent')).toHaveValue('7');
  await expect(topDialog(page)).toContainText('./src/*.js matches 2 filestypo/ matches no file');

  await page.getByRole('button', { name: 'Erase everything' }).dblclick();
  await topDialog(page).getByRole('button', { name: 'Cancel' }).click();
  await page.getByRole('button', { name: `Forget the token for ${url}` }).click();
  await expect(topDialog(page)).toContainText('None is kept');
  expect(await app.repos()).toHaveLength(1);
});

test('during a first build a provider is still named, and under npm start a CORS refusal is told from an outage', async ({
  page,
  host,
}) => {
  const [server, provider] = [await serveApp('dist', 0), await providerServer('ollama')];
  await page.goto(`http://localhost:${server.address().port}/`);
  host.intercept = (_request, _response, body) => isFetch(body);
  await drive(page).addRemote({ url: host.serve(new TestRepo(WEB_APP)) });
  await choose(page, 'Repo actions', 'Files and settings');
  await page.getByRole('button', { name: 'Model', exact: true }).click();
  await topDialog(page).getByRole('combobox').selectOption('ollama');
  await page.getByLabel('Base URL').fill(provider.origin);
  await page.getByLabel('Key', { exact: true }).fill('good-key');
  await expect(topDialog(page)).toContainText(
    `:${provider.port} will receive this repo’s code, all of it once it is indexed`,
  );

  const testing = async (outcome) => {
    await page.getByRole('button', { name: 'Test connection' }).click();
    await expect(topDialog(page)).toContainText(outcome);
  };
  await testing('The connection works.');
  Object.assign(provider, { cors: false, refuse: () => [403, {}] });
  await testing(/does not let this page call it \(CORS\)/);
  await expect(topDialog(page)).not.toContainText('The connection works.');
  provider.close();
  await testing('Cannot reach');
  server.closeAllConnections();
  server.close();
});

test('a hosted page explains the browser’s question about Ollama on this machine, and a refusal', async ({
  playwright,
  site,
}) => {
  const [origin, provider] = [`http://site.test:${site.port}`, await providerServer('ollama')];
  const browser = await playwright.chromium.launch({
    ...LAUNCH,
    args: [
      ...LAUNCH.args.map((flag) => flag.replace('rules=', 'rules=MAP site.test 127.0.0.1, ')),
      `--ip-address-space-overrides=127.0.0.1:${site.port}=public`,
      `--unsafely-treat-insecure-origin-as-secure=${origin}`,
    ],
  });
  const page = await browser.newPage({ serviceWorkers: 'block' });
  await page.goto(site.url.replace(site.origin, origin));
  await drive(page).setPreferences({ cardsPaused: true });
  await drive(page).addSample();
  await choose(page, 'Repo actions', 'Files and settings');
  await page.getByRole('button', { name: 'Model', exact: true }).click();
  await topDialog(page).getByRole('combobox').selectOption('ollama');
  await page.getByLabel('Base URL').fill(provider.origin);
  await page.getByLabel('Key', { exact: true }).fill('good-key');
  await expect(topDialog(page)).toContainText(new RegExp(`other apps on this device.*OLLAMA_ORIGINS=${origin}`));

  await page.context().grantPermissions([]);
  await page.getByRole('button', { name: 'Test connection' }).click();
  await expect(topDialog(page).getByRole('alert')).toContainText('The browser blocks this site from reaching');
  expect(provider.bodies).toEqual([]);
  await page.context().grantPermissions(['local-network-access']);
  await page.getByRole('button', { name: 'Test connection' }).click();
  await expect(topDialog(page)).toContainText('The connection works.');
  provider.close();
  await browser.close();
});

test('while code is sent, the card names the host and can stop it @quick', async ({ page, app, host }) => {
  const provider = await providerServer('openai');
  provider.held = new Promise(() => {});
  const { id } = await app.index(host.serve(new TestRepo(WEB_APP)));
  await app.configure(id, { model: provider.model });
  await expect(page.getByText(`Sending code to 127.0.0.1:${provider.port}`)).toBeVisible();
  await page.getByRole('button', { name: 'Stop sending' }).click();
  await expect(page.getByText('Sending code')).toHaveCount(0);
  expect((await app.settled(id)).settings.model).toEqual({ provider: 'built-in' });
  provider.close();
});

test('a notebook shows as cells, and a search lists what it left out', async ({ page, app, host }) => {
  await app.index(host.serve(new TestRepo({ 'study.ipynb': NOTEBOOK, 'big.csv': 'rain\n'.repeat(300_000) })));
  await page.getByLabel('Search code').fill('"def monthly"');
  await page.locator('.hit-code').click();
  const viewer = page.getByRole('region', { name: 'File', exact: true });
  await expect(viewer.locator('.cell-heading')).toHaveCount(3);
  await expect(viewer.locator('.tok-heading').last()).toContainText('Rainfall');
  await expect(viewer.locator('.tok-keyword').first()).toHaveText('def');
  await page.getByRole('button', { name: 'List them' }).click();
  await expect(topDialog(page).getByRole('listitem')).toHaveText(/big.csv.*Too large/);
});
