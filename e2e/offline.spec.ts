import { readdirSync, readFileSync, statSync } from 'node:fs';
import { LAUNCH } from './support/browsers';
import { drive, dropAndIndex, expect, SUB_PATH, test } from './support/fixtures';
import { TestRepo, tempFolder, writeFiles } from './support/git';
import { WEB_APP } from './support/samples';

test.use({ cards: true, serviceWorkers: 'allow', sitePath: SUB_PATH });

test('after one visit and a restart it works with the host gone, in a language not used before', async ({
  playwright,
  site,
}) => {
  const profile = tempFolder();
  const visit = async () => {
    const context = await playwright.chromium.launchPersistentContext(profile, {
      ...LAUNCH,
      viewport: { width: 1400, height: 900 },
    });
    await context.pages()[0].goto(site.url);
    return context.pages()[0];
  };
  const first = await visit();
  await drive(first).addSample();
  await drive(first).offlineReady();
  await expect
    .poll(async () => (await drive(first).repos())[0].index?.cardsPending)
    .toBeLessThan((await drive(first).settled('sample')).index.files - 16);
  await expect(first.getByText('Ready offline')).toBeVisible();
  const cdp = await first.context().newCDPSession(first);
  expect((await cdp.send('Page.getInstallabilityErrors')).installabilityErrors).toEqual([]);
  const large = site.requests.filter((url) => /\/(assets|runtime)\//.test(url));
  expect(large.filter((url, i) => large.indexOf(url) !== i)).toEqual([]);
  await drive(first).remove('sample');
  await first.context().close();
  site.close();

  const page = await visit();
  const folder = tempFolder();
  writeFiles(folder, WEB_APP);
  const app = drive(page);
  const { id } = await dropAndIndex(page, folder, { answer: 'Index it anyway' });
  expect((await app.settled(id, { fully: true })).index.cardsPending).toBe(0);
  expect((await app.paths('automobile storage'))[0]).toBe('src/garage.py');
  expect((await app.symbol(id, 'Retry')).definitions).toHaveLength(1);
  await page.context().close();
});

test('a first visit has hits and files before the model, and loads no grammar that it does not need @quick', async ({
  page,
  site,
  host,
}) => {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  site.intercept = ({ url }, response) =>
    url.endsWith('.onnx') && held.then(() => response.end(readFileSync(`dist${url}`)));
  const url = host.serve(new TestRepo({ 'session.js': WEB_APP['src/session.js'], 'README.md': '# A' }));
  await page.goto(`${site.url}#repo=${url}&q=where is the cookie signed`);
  await page.getByRole('button', { name: 'Index this repo' }).click();
  await expect(page.getByText('Loading the model')).toBeVisible();
  await page.locator('.hit-code').first().click();
  await expect(page.locator('.chosen-line').nth(1)).toContainText('signCookie');
  expect(site.requests.filter((url) => /(csharp|python|onnx-runtime)-\w+\.wasm/.test(url))).toEqual([]);
  release();
  const { index } = await drive(page).settled((await drive(page).repos())[0].id);
  expect(index.embedded).toBe(index.chunks);
});

test('caching tries again, says on a phone what is missing, and goes on when its worker is ended', async ({
  page,
  context,
  site,
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  let [failures, isRustThere, hasStopped] = [1, false, false];
  const cdp = await context.newCDPSession(page);
  await cdp.send('ServiceWorker.enable');
  site.intercept = ({ url }, response) => {
    if (url.includes('/Viewer-') && failures-- > 0) return response.writeHead(503).end();
    if (url.includes('runtime/rust-') && !isRustThere) return response.writeHead(404).end();
    if (!url.endsWith('.onnx') || hasStopped) return false;
    hasStopped = true;
    return cdp.send('ServiceWorker.stopAllWorkers');
  };
  await page.goto(site.url);
  await page.getByRole('button', { name: 'Not ready offline' }).click({ timeout: 60_000 });
  await expect(page.getByRole('dialog')).toContainText(/Still to be saved: the rust grammar\..*answered 404/);
  isRustThere = true;
  await page.getByRole('button', { name: 'Try again' }).click();
  await expect(page.getByRole('dialog')).toContainText('The whole app is saved');
  expect(site.requests.filter((url) => url.includes('runtime/csharp-'))).toHaveLength(1);
});

test('a model that could not be had is used as soon as it has been saved', async ({ page, app, site, host }) => {
  site.intercept = ({ url }, response) => url.endsWith('.onnx') && response.writeHead(503).end();
  await app.index(host.serve(new TestRepo(WEB_APP)));
  await page.getByLabel('Search code').fill('automobile storage');
  await expect(page.getByRole('region', { name: 'Results' })).toContainText('answered 503');
  site.intercept = undefined;
  await app.offlineReady();
  await expect(page.getByRole('article').first()).toContainText('garage.py');
  await expect(page.getByRole('main')).not.toContainText('503');
});

test('a new version is offered and not forced, and old tabs keep working', async ({ page, context, app, site }) => {
  await app.offlineReady();
  const old = await context.newPage();
  await old.goto(site.url);
  // A message that restarts the old worker just as it hands over makes Chromium wait for another 30 s.
  await old.evaluate(() => window.tidemark.offlineReady());
  const changed = (file, from, to) => readFileSync(`dist/${file}`, 'utf8').replace(from, to);
  site.intercept = ({ url }, response) => {
    if (url === '/sw.js')
      return response
        .setHeader('content-type', 'text/javascript')
        .end(changed('sw.js', /version(["`]?:\s*["`])/, 'version$1next-'));
    if (url === '/')
      return response
        .setHeader('content-type', 'text/html')
        .end(changed('index.html', '<title>Tidemark', '<title>Next'));
    return /^\/(assets|runtime)\//.test(url) && response.writeHead(404).end();
  };
  await page.evaluate(() => dispatchEvent(new Event('focus')));
  await expect(page.getByText('A new version')).toBeVisible();
  await expect(page).toHaveTitle('Tidemark');
  await page.getByRole('button', { name: 'Reload to update' }).click();
  await expect(page).toHaveTitle('Next');

  await old.getByRole('button', { name: 'where are files cut into chunks' }).click();
  await old.locator('.hit-code').first().click();
  await expect(old.locator('.chosen-line').first()).toBeVisible();
  await expect(old).toHaveTitle('Tidemark');
});

test('the build suits any static host, names its licences and allows no foreign script @quick', () => {
  expect(
    readdirSync('dist', { recursive: true }).filter((file) => statSync(`dist/${file}`).size > 25 * 2 ** 20),
  ).toEqual([]);
  expect(readFileSync('dist/index.html', 'utf8').replaceAll('&#39;', "'")).toContain(
    "script-src 'self' 'wasm-unsafe-eval';",
  );
  for (const name of ['all-MiniLM', 'tree-sitter-rust', 'isomorphic-git', 'react-dom', 'onnxruntime-web'])
    expect(readFileSync('dist/licences.txt', 'utf8')).toContain(name);
});
