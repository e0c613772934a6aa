import { expectAccessible } from './support/accessible';
import { commandLine } from './support/command';
import { choose, dropAndIndex, expect, pasteUrl, test } from './support/fixtures';
import { byLine, gitBlame, gitLog, idsOf } from './support/git-oracle';
import { isFetch } from './support/servers';
import { cart, story } from './support/story';

test.use({ serviceWorkers: 'allow' });

const PATH = 'src/cart.js';

test('from a line to its commit and to the line before it, after a cancelled download and then offline @quick', async ({
  page,
  app,
  host,
  site,
  context,
}) => {
  const source = story();
  const { id } = await app.index(host.serve(source));
  await page.goto(`${site.url}#in=${id}&file=${PATH}&lines=3`);
  host.intercept = (_request, _response, body) => isFetch(body);
  await page.getByRole('button', { name: 'Blame' }).click();
  const bar = page.locator('.blame-bar');
  await bar.getByRole('button', { name: 'Cancel' }).click();
  host.intercept = undefined;
  await bar.getByRole('button', { name: 'Try again' }).click();
  await expect(bar).toContainText(/Raise the tax rate.*Grace/);
  await page.locator('.blame-line', { hasText: 'Avoid a crash' }).hover();
  await expect(page.locator('.blame-card')).toContainText(source.ids.avoid.slice(0, 7));
  await expectAccessible(page);

  await bar.getByRole('link', { name: 'Blame before this change' }).click();
  await expect(page.locator('.chosen-line')).toHaveText('  return sum * 1.2;');
  await expect(bar).toContainText('Start the shop');
  await page.goBack();
  await choose(page, 'File actions', 'Log of the chosen lines');
  await expect(page.locator('.log .commit-subject')).toHaveText(['Raise the tax rate', 'Start the shop']);
  await page.locator('.log .commit-subject').first().click();
  await expect(page.locator('.diff code.added')).toHaveText(['  return sum * 1.25;']);
  await expect(page.getByText('The law changes in March.')).toBeVisible();

  await app.offlineReady();
  await context.setOffline(true);
  await page.reload();
  await expect(page.locator('.diff code.removed')).toHaveText(['  return sum * 1.2;']);
  expect(byLine(await app.blame(id, PATH))).toEqual(gitBlame(source.dir, PATH));
  await page.getByLabel('Search code').fill('type:commit automobile author:ada');
  await expect(page.locator('.commit-subject').first()).toHaveText('Explain how automobiles are delivered');
});

test('a pasted pull request is reviewed, and its changes are searched @quick', async ({ page, app, host }) => {
  const source = story();
  source.git('update-ref', 'refs/pull/7/head', 'discount');
  await pasteUrl(page, `${host.serve(source).replace('.git', '')}/pulls/7`);
  const [comparison, diff] = [
    page.getByRole('region', { name: 'Comparison' }),
    page.getByRole('region', { name: 'Diff' }),
  ];
  await expect(comparison.getByRole('button', { name: /^(Base main|Head #7)/ })).toHaveCount(2);
  await expect(comparison.locator('.change')).toHaveText([/src\/cart.js\+2 −2/, /NOTES.md\+1/]);
  await expect(page.getByRole('complementary', { name: 'Affected code' })).toContainText(
    /Tests to run 1.*checkout.test.js/,
  );
  await page.keyboard.press('n');
  await expect(diff).toContainText('A total can have a discount.');

  await comparison.getByRole('button', { name: 'Symbols 1' }).click();
  await comparison.getByRole('link', { name: /total signature/ }).click();
  await diff.getByLabel('Side by side').click();
  await expect(diff.locator('.wanted code')).toHaveText([/total\(items\)/, /total\(items, discount\)/]);
  await expectAccessible(page);
  await diff.locator('.wanted code.added').getByText('total').click();
  await page
    .getByRole('region', { name: 'Relations' })
    .getByRole('link', { name: /return total\(items\)/ })
    .click();
  await expect(page.locator('.chosen-line')).toHaveText('  return total(items);');
  await page.reload();
  await expect(diff.locator('.wanted')).toContainText('discount');

  await comparison.getByRole('button', { name: 'Search these files' }).click();
  await expect(page.getByLabel('Search code')).toHaveValue(/^rev:\w{7} changed:\w{7}\.\. $/);
  await page.keyboard.type('"total"');
  await expect(page.locator('.file-link .path-name')).toHaveText(['cart.js', 'NOTES.md']);
  expect(await app.repos()).toHaveLength(2);
});

test('the badge shows what an update would bring', async ({ page, app, host }) => {
  const source = story();
  const { id } = await app.index(host.serve(source));
  source.commit({ [PATH]: cart({ rate: '2' }) }, 'Double it');
  await app.check(id);
  await page.getByRole('button', { name: '1 commit behind' }).click();
  await expect(page.locator('.diff code.added')).toHaveText(['  return sum * 2;']);
  await page.getByRole('button', { name: 'Commits 1' }).click();
  await expect(page.getByRole('link', { name: 'Double it' })).toBeVisible();
  await page.getByRole('button', { name: 'Update', exact: true }).click();
  await expect(page.getByText('The index lacks')).toBeHidden();
  expect((await app.settled(id)).index.commit).toBe(source.head);
});

test('a folder’s branch is compared with its own main and with a tag, and a commit of its log is searched', async ({
  page,
  app,
}) => {
  const source = story();
  source.git('checkout', '-q', 'discount');
  const { id } = await dropAndIndex(page, source.dir);
  expect(idsOf((await app.history(id)).commits)).toEqual(gitLog(source.dir));
  await page.getByRole('button', { name: 'Compare' }).click();
  await expect(page.getByRole('button', { name: 'Files 2' })).toBeVisible();
  await page.getByRole('button', { name: /^Base main/ }).click();
  await page.getByRole('option', { name: 'v1 tag' }).click();
  await expect(page.getByRole('button', { name: 'Commits 5' })).toBeVisible();
  await page.keyboard.press('Escape');

  await page.getByRole('button', { name: 'Log', exact: true }).click();
  await page.locator('.commit', { hasText: 'Start the shop' }).getByLabel('Index this commit and search it').click();
  await expect(page.getByLabel('Search code')).toHaveValue(`rev:${source.ids.start.slice(0, 7)} `);
  await page.keyboard.type('"sum *"');
  await expect(page.locator('.line-hit')).toHaveText([/sum \* 1.2;/]);
});

test('the command has the log, the blame and commit search @quick', async ({ host }) => {
  const [source, { run, json }] = [story(), commandLine()];
  const url = host.serve(source);
  expect(byLine(await json('blame', PATH, url))).toEqual(gitBlame(source.dir, PATH));
  expect((await run('blame', 'cart.js', source.dir, '--at', 'v1')).out).toMatch(
    /^ \w{7} 2022-01-10 Ada +1 export function total/,
  );
  expect(await run('log', url, '--path', PATH, '--lines', '3,3', '--limit', '1')).toMatchObject({
    code: 0,
    out: `${source.ids.raise.slice(0, 7)} 2023-03-01 Grace: Raise the tax rate\n`,
    err: expect.stringContaining('higher --limit'),
  });
  expect(await run('search', 'type:diff "return true"', source.dir)).toMatchObject({
    code: 0,
    out: expect.stringMatching(/Grace: Avoid a crash without items\n {2}src\/cart.js: 1 added\n$/),
  });
});
