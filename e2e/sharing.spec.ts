import { readFileSync } from 'node:fs';
import { drive, drop, expect, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { WEB_APP } from './support/samples';

test.use({ cards: true });

test('a link opens the same view in a clean profile, and contacts nothing until asked @quick', async ({
  page,
  chromium,
  app,
  host,
}) => {
  await app.index(host.serve(new TestRepo(WEB_APP)).replace('//', '//me:secret@'), { root: 'src' });
  await page.getByLabel('Search code').fill('signCookie');
  await page.locator('.hit-code').first().click();
  await page.getByRole('banner').getByRole('button', { name: 'Share' }).click();
  const link = await page.getByRole('textbox', { name: 'Link' }).inputValue();
  expect(link).toMatch(
    /#repo=http:\/\/127[^@]*&ref=main&commit=\w{40}&root=src&q=signCookie&file=src\/session.js&lines=3-6$/,
  );

  const visitor = await chromium.newPage();
  host.requests.length = 0;
  await visitor.goto(link);
  await expect(visitor.getByRole('main')).toContainText(`downloaded from 127.0.0.1:${host.port}`);
  expect(host.requests).toEqual([]);
  await visitor.getByRole('button', { name: 'Index this repo' }).click();
  await expect(visitor.locator('.chosen-line', { hasText: 'function signCookie' })).toBeVisible();
  await expect(visitor.getByRole('article').first()).toContainText('session.js');
  await visitor.close();
});

test('an index file is searchable at once, by drop or by link, and catches up by the difference @quick', async ({
  page,
  chromium,
  app,
  host,
  site,
}) => {
  const source = new TestRepo(WEB_APP);
  const { id } = await app.index(host.serve(source));
  await app.settled(id, { fully: true });
  await page.getByRole('banner').getByRole('button', { name: 'Share' }).click();
  await expect(page.getByRole('dialog')).toContainText('contains the source code');
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export index file' }).click();
  const path = `${tempFolder()}/app.tidemark`;
  await (await download).saveAs(path);
  const expected = (await app.search('automobile storage')).hits.map((hit) => [hit.path, hit.score]);
  await page.close();
  source.commit({ 'new.txt': 'novelty' });
  host.requests.length = 0;

  const [dropped, linked] = [await chromium.newPage(), await chromium.newPage()];
  await dropped.goto(site.url);
  await drop(dropped, path);
  await expect(dropped.getByRole('region', { name: 'Repos' })).toContainText(host.origin);
  await dropped.close();
  site.intercept = ({ url }, response) => url === '/app.tidemark' && response.end(readFileSync(path));
  await linked.goto(`${site.url}#index=app.tidemark&q=signCookie`);
  await linked.getByRole('button', { name: 'Import this index' }).click();
  await expect(linked.getByRole('article').first()).toContainText('session.js');
  await linked.reload();
  const visitor = drive(linked);
  expect((await visitor.settled(id, { fully: true })).lastBuild).toBeNull();
  expect((await visitor.search('automobile storage')).hits.map((hit) => [hit.path, hit.score])).toEqual(expected);
  expect(host.requests).toEqual([]);
  await linked.getByRole('button', { name: 'Check', exact: true }).click();
  await expect(linked.getByRole('button', { name: '1 commit behind' })).toBeVisible();
  expect(await visitor.update(id)).toMatchObject({ status: 'ok', parsedFiles: 1 });
  await linked.close();
});
