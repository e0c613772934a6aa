import { expectAccessible } from './support/accessible';
import { expect, quickIf, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { viewerOf } from './support/reading';
import { WEB_APP } from './support/samples';

test('the sample works with one click, falls behind, and updates by the difference @quick', async ({
  page,
  app,
  site,
}) => {
  const origins = new Set();
  page.context().on('request', (request) => origins.add(new URL(request.url()).origin));
  await page.getByRole('button', { name: 'how is the distance between two commits found' }).click();
  const first = await app.settled('sample');
  await expect(
    page
      .getByRole('article')
      .filter({ hasText: /distance\.ts|remote-history\.ts/ })
      .first(),
  ).toBeVisible();
  expect([...origins]).toEqual([site.origin]);

  expect(first.freshness).toMatchObject({ state: 'behind', commitsBehind: 3 });
  await expect(page.getByRole('button', { name: /\d commits? behind/ })).toBeVisible();
  await page.getByRole('button', { name: 'Update', exact: true }).click();
  await expect(page.getByText('Up to date')).toBeVisible();
  const { added, modified } = (await app.changes('sample')).files;
  expect((await app.settled('sample')).lastBuild.parsedFiles).toBeLessThanOrEqual(added.length + modified.length);
});

test('a whole journey by keyboard, with Back, Forward and a reload', async ({ page, app, host, context }) => {
  const { keyboard } = page;
  const viewer = viewerOf(page);
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await app.setPreferences({ cardsPaused: false });
  await expect(page.getByLabel('Git repository URL')).toBeFocused();
  await keyboard.type(`${host.serve(new TestRepo(WEB_APP))}\n`);
  await expect(page.getByText('Up to date')).toBeVisible();
  await app.settled((await app.repos())[0].id, { fully: true });

  await keyboard.type('session cookie');
  await expect(page.getByRole('article').nth(1)).toContainText('session.test.js');
  for (const key of ['ArrowDown', 'ArrowDown', 'ArrowUp', 'Enter']) await keyboard.press(key);
  await expect(viewer.locator('.chosen-line').first()).toContainText('Signs the session cookie');
  for (const key of ['Shift+Tab', 'Enter']) await keyboard.press(key);
  await expect(page.getByRole('menuitem', { name: 'Copy path' })).toBeFocused();
  await keyboard.press('ArrowDown');
  await expect(page.getByRole('menuitem', { name: 'Copy as Markdown' })).toBeFocused();
  await keyboard.press('Enter');
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toMatch(/^src\/session.js:3-6\n```javascript\n\/\*\* Signs/);

  await keyboard.press('@');
  await expect(page.getByRole('combobox', { name: /File, symbol/ })).toBeFocused();
  await keyboard.type('gara');
  await expect(page.getByRole('option', { name: /^Garage/ }).first()).toBeVisible();
  await keyboard.press('Enter');
  await expect(viewer).toContainText('garage.py');
  await keyboard.press('Control+k');
  await keyboard.type('rtrygo');
  await expect(page.getByRole('option', { name: /^retry.go/ })).toBeVisible();
  await keyboard.press('Enter');
  await expect(viewer).toContainText('func Retry');
  for (const key of ['f', 'Control+f']) await keyboard.press(key);
  await keyboard.type('attempts');
  await expect(viewer.locator('.cm-searchMatch')).toHaveCount(2);

  await page.goBack();
  await expect(viewer).toContainText('class Garage');
  await page.goForward();
  await page.reload();
  await expect(viewer).toContainText('func Retry');
  await expect(page.getByLabel('Search code')).toHaveValue('session cookie');
  await keyboard.press('Escape');
  await expect(viewer).toBeHidden();
  await expect(page.getByRole('article').first()).toBeVisible();
  for (const key of ['ArrowDown', '?']) await keyboard.press(key);
  await expect(page.getByRole('dialog')).toContainText('Go to symbol');
  await keyboard.press('Escape');
  await expect(page.getByRole('dialog')).toBeHidden();
  for (const key of ['/', 'Backspace']) await keyboard.press(key);
  await expect(page.getByRole('link', { name: 'session cookie', exact: true })).toBeVisible();
});

for (const [colorScheme, width] of [
  ['light', 1400],
  ['dark', 1400],
  ['dark', 380],
]) {
  test(`markup stays text, nothing overflows and axe finds nothing serious: ${colorScheme}, ${width} px${quickIf(colorScheme === 'light')}`, async ({
    page,
    app,
    host,
  }) => {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const inspect = async () => {
      await expectAccessible(page);
      await expect(page.locator('#injected')).toHaveCount(0);
    };
    await page.getByLabel('Git repository URL').waitFor();
    await inspect();
    const markup = '<img id=injected src=x>';
    const path = `${'a-long-folder-name/'.repeat(12)}${markup}.md`;
    await app.index(
      host.serve(new TestRepo({ ...WEB_APP, [path]: `# ${markup}\n\nsession cookie ${'x'.repeat(3000)}\n` })),
      { name: markup.repeat(4) },
    );
    await page.getByText('Up to date').waitFor();
    await inspect();
    await page.getByLabel('Search code').fill('session cookie');
    await page.getByRole('article').filter({ hasText: markup }).waitFor();
    await inspect();
    await page.getByRole('article').filter({ hasText: markup }).locator('.hit-code').first().click();
    await page.getByRole('button', { name: 'Outline' }).click();
    await viewerOf(page).locator('.cm-line').first().waitFor();
    await inspect();
    await page.getByRole('button', { name: 'Settings', exact: true }).click();
    await inspect();
  });
}

test('a panel that cannot be shown leaves the others working, and Erase leaves nothing', async ({
  page,
  app,
  host,
  site,
}) => {
  site.intercept = ({ url }, response) => url.includes('/Viewer-') && response.writeHead(500).end();
  await app.index(host.serve(new TestRepo(WEB_APP)));
  await page.getByLabel('Search code').fill('cookie');
  await page.locator('.hit-code').first().click();
  await expect(page.getByRole('alert')).toContainText('The file could not be shown');
  await expect(page.getByRole('article').first()).toBeVisible();

  await page.getByRole('button', { name: 'Settings', exact: true }).click();
  await expect(page.getByRole('dialog').getByRole('listitem')).toContainText(/team\/app main\d+ KB/);
  await page.getByRole('button', { name: 'Erase everything' }).click();
  await page.getByRole('button', { name: /^Yes, erase/ }).click();
  await expect(page.getByLabel('Git repository URL')).toBeVisible();
  expect(
    await page.evaluate(async () => [localStorage.length, (await indexedDB.databases()).map(({ name }) => name)]),
  ).toEqual([0, ['tidemark']]);
});
