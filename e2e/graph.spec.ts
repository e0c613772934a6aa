import { readFileSync } from 'node:fs';
import { expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { nameIn } from './support/reading';
import { WEB_APP } from './support/samples';

test('from a name to its definition, its impact, the map and what changed @quick', async ({ page, app, host }) => {
  const source = new TestRepo(WEB_APP);
  const { id } = await app.index(host.serve(source));
  const viewer = page.getByRole('region', { name: 'File', exact: true });
  const relations = page.getByRole('region', { name: 'Relations' });
  await page.getByLabel('Search code').fill('signCookie');
  await page.locator('.hit-code').first().click();
  await nameIn(page, 'return', 'hmac').click();
  await expect(relations).toContainText('src/crypto.js:4');
  await expect(relations).toContainText('2 certain, 0 likely, 0 other lines');
  await relations.getByRole('button', { name: 'Callers', exact: true }).click();
  await relations.getByRole('button', { name: 'Callers of signCookie' }).click();
  await expect(relations).toContainText('session.test.js');
  await relations.getByRole('button', { name: 'Path' }).click();
  await relations.getByLabel('From').fill('signCookie');
  await relations.getByLabel('To', { exact: true }).fill('hmac');
  await page.keyboard.press('Enter');
  await expect(relations.getByRole('list', { name: 'Path' })).toContainText(/signCookie.*session.js:5.*hmac/);
  await relations.getByRole('button', { name: 'Impact' }).click();
  await expect(relations).toContainText(/Affected files 1.*signCookie.*Tests to run 1.*session.test.js/);
  await relations.getByRole('button', { name: 'Show as a map' }).click();
  const map = page.getByRole('region', { name: 'Map', exact: true });
  await map.getByRole('link', { name: /^hmac/ }).click();
  await expect(viewer.locator('.chosen-line')).toContainText('export const hmac');

  await map.getByRole('link', { name: 'team/app' }).click();
  await expect(map.getByRole('link', { name: 'session.js', exact: true })).toBeVisible();
  const download = page.waitForEvent('download');
  await page.getByRole('button', { name: 'Export graph as JSON' }).click();
  expect(JSON.parse(readFileSync(await (await download).path(), 'utf8')).dependencies).toContainEqual({
    from: 'src/session.js',
    to: 'src/crypto.js',
  });
  await page.getByRole('link', { name: 'Tidemark' }).click();

  source.commit({ 'src/crypto.js': WEB_APP['src/crypto.js'].replace('sha256', 'sha512') });
  await app.update(id);
  expect((await app.changes(id)).symbols.modified).toMatchObject([{ name: 'hmac' }]);
  expect((await app.symbol(id, 'hmac')).references).toMatchObject([
    { path: 'src/session.js', line: 5, kind: 'call' },
    { path: 'src/session.js', kind: 'import' },
  ]);
  const aborted = page.evaluate(
    (id) => window.tidemark.changes(id, { signal: AbortSignal.abort() }).catch(({ code }) => code),
    id,
  );
  expect(await aborted).toBe('cancelled');
  await page.getByRole('button', { name: 'Compare' }).click();
  await page.getByRole('button', { name: 'Symbols 1' }).click();
  await page.getByRole('link', { name: /hmac$/ }).click();
  await expect(page.locator('.diff code.removed')).toContainText('sha256');
});
