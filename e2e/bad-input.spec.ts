import { clearTable } from './support/databases';
import { expect, pasteUrl, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { messagesOf } from './support/notes';
import { WEB_APP } from './support/samples';
import { gitHost, isFetch } from './support/servers';

test('what cannot be indexed is named, and no repo is left behind @quick', async ({ page, app, host }) => {
  for (const [url, message] of [
    ['not a url', /not a git repository URL/],
    [`${host.origin}/no/such`, /not found/],
    [host.serve(new TestRepo()), /empty/],
  ]) {
    await pasteUrl(page, url);
    await expect(page.getByRole('alert')).toContainText(message);
  }
  host.intercept = () => true;
  await expect(app.addRemote({ url: `${host.origin}/stalls/app` })).rejects.toMatchObject({ code: 'timeout' });
  await expect(app.addRemote({})).rejects.toMatchObject({ code: 'bad-argument' });
  await expect(app.update('nope')).rejects.toMatchObject({ code: 'unknown-repo' });
  expect(await app.repos()).toEqual([]);
});

test('on a static host, a git host without CORS leads to the proxy setting', async ({ page, app, host: proxy }) => {
  const closed = await gitHost({ cors: false });
  const source = new TestRepo(WEB_APP);
  const url = closed.serve(source, 'team/app');
  proxy.serve(source, `127.0.0.1:${closed.port}/team/app`);
  await pasteUrl(page, url);
  await page.getByRole('button', { name: 'Choose a proxy' }).click();
  await expect(page.getByRole('dialog')).toContainText('can see your IP address');
  await page.getByLabel('Git proxy URL').fill(proxy.origin);
  await page.keyboard.press('Enter');
  await expect(page.getByText(`go through ${proxy.origin}`)).toBeVisible();

  proxy.intercept = (_, response) => response.end('<html>Parked domain</html>');
  await expect(app.addRemote({ url })).rejects.toThrow(/The proxy .* web page/);
  proxy.intercept = undefined;
  expect((await app.index(url)).index.files).toBe(6);
  closed.close();
});

test('Cancel ends a download that is going nowhere', async ({ page, app, host }) => {
  host.intercept = (_request, _response, body) => isFetch(body);
  await pasteUrl(page, host.serve(new TestRepo(WEB_APP)));
  await page.getByRole('button', { name: 'Cancel' }).click();
  await expect(page.getByText('Not indexed')).toBeVisible();
  expect((await app.repos())[0].lastBuild.status).toBe('cancelled');
  host.intercept = undefined;
  await page.getByRole('button', { name: 'Resume' }).click();
  await expect(page.getByText('Up to date')).toBeVisible();
});

test('a page in place of the model costs only meaning, until the host is repaired', async ({
  page,
  app,
  host,
  site,
}) => {
  site.intercept = (request, response) => request.url.endsWith('.onnx') && response.end('<!doctype html>');
  await app.setPreferences({ cardsPaused: false });
  const { id, index } = await app.index(host.serve(new TestRepo(WEB_APP)));
  expect(index.embedded).toBe(0);
  const { hits, notes } = await app.search('signCookie');
  expect(hits[0].path).toBe('src/session.js');
  expect(messagesOf(notes).join()).toMatch(/Keywords only.*sent something else/);
  await expect(page.getByRole('alert')).toContainText('keywords only');

  site.intercept = undefined;
  await page.reload();
  await expect.poll(async () => (await app.repos())[0].index.embedded).toBe(index.chunks);
  await app.settled(id, { fully: true });
  expect((await app.paths('automobile storage'))[0]).toBe('src/garage.py');
});

test('a worker that dies in mid-build is replaced', async ({ page, app, host }) => {
  let release;
  const held = new Promise((resolve) => {
    release = resolve;
  });
  host.intercept = (_request, _response, body) => isFetch(body) && held;
  const { id } = await app.addRemote({ url: host.serve(new TestRepo(WEB_APP)) });
  const waiting = app.settled(id).catch(({ code }) => code);
  await page
    .workers()
    .find((worker) => worker.url().includes('engine'))
    .evaluate(() => void setTimeout(close, 200));
  expect(await waiting).toBe('worker-crashed');
  release(false);
  expect((await app.settled(id)).index.files).toBe(6);
});

test('a search that meets lost records offers the repair', async ({ page, app, host }) => {
  await app.index(host.serve(new TestRepo(WEB_APP)));
  await clearTable(page, 'segmentFiles');
  await page.reload();
  await page.getByLabel('Search code').fill('signCookie');
  await expect(page.getByRole('alert')).toContainText('missing from storage');
  await page.getByRole('button', { name: 'Repair' }).click();
  await expect(page.getByRole('article').first()).toContainText('src/session.js');
});

test('a database that is cleared between the reading and the writing of a repo is reported as lost', async ({
  page,
  app,
  host,
}) => {
  const { id } = await app.index(host.serve(new TestRepo({ 'a.txt': 'a' })));
  const engine = page.workers().find((worker) => worker.url().includes('engine'));
  await engine.evaluate(() => {
    const { assign } = Object;
    const { get } = IDBObjectStore.prototype;
    let database;
    IDBObjectStore.prototype.get = function (key) {
      database = this.transaction.db;
      return get.call(this, key);
    };
    Object.assign = (target, ...sources) => {
      if (sources[0]?.checkoutPath === '/clear' && target.autoUpdate) {
        indexedDB.deleteDatabase(database.name);
        database.dispatchEvent(new IDBVersionChangeEvent('versionchange'));
      }
      return assign(target, ...sources);
    };
  });
  await app.configure(id, { checkoutPath: '/clear' });
  expect(await app.repos()).toEqual([]);
  await expect(page.getByRole('alert')).toContainText('has cleared');
});
