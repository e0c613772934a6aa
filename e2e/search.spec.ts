import { choose, expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { manyFiles, WEB_APP } from './support/samples';

test('completion, facets, explanations and similar code @quick', async ({ page, seed, host }) => {
  await seed(host.serve(new TestRepo({ ...WEB_APP, 'lib/retry.go': WEB_APP['src/retry.go'] })));
  const box = page.getByLabel('Search code');
  const results = page.getByRole('article');
  await box.pressSequentially('cookie lan');
  await page.keyboard.press('Tab');
  await box.pressSequentially('g');
  await page.getByRole('option', { name: 'lang:go' }).click();
  await expect(box).toHaveValue('cookie lang:go ');
  await expect(page.locator('.query-copy .query-filter')).toHaveText('lang:go');
  await expect(results).toHaveCount(1);
  await expect(results).toContainText('1 identical file');
  await expect(results).toContainText('by meaning');

  await page.getByLabel('Search mode').selectOption('keyword');
  await page.getByRole('link', { name: '2 matches without lang:go' }).click();
  await page.getByRole('navigation', { name: 'Filters' }).getByText('src/').click();
  await expect(box).toHaveValue('cookie path:^src/');
  await expect(results).toHaveCount(1);
  await choose(results, 'Hit actions', 'Why this result?');
  await expect(results.locator('.why')).toContainText(/\+\d\.\d/);
  await choose(results, 'Hit actions', 'Find similar code');
  await expect(results.filter({ hasText: 'crypto.js' })).toBeVisible();
});

test('more hits come on scroll', async ({ page, seed, host }) => {
  await seed(host.serve(new TestRepo(manyFiles(100, 1))));
  await page.getByLabel('Search code').fill('"throw new"');
  await expect(page.getByText('100 matching lines', { exact: true })).toBeVisible();
  await expect(async () => {
    await page.getByRole('region', { name: 'Results' }).evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
    await expect(page.getByRole('article')).toHaveCount(100, { timeout: 300 });
  }).toPass();
});

test('a file that the first page cuts says how many lines it has, and shows them all in order @quick', async ({
  page,
  seed,
  host,
}) => {
  await seed(
    host.serve(new TestRepo({ 'a.txt': Array.from({ length: 30 }, (_, i) => `needle ${i + 1};`).join('\n') })),
  );
  await page.getByLabel('Search code').fill('/ne+dle/');
  await page.getByRole('button', { name: '22 more lines in this file' }).click();
  await expect(page.locator('.line-hit')).toHaveText(
    Array.from({ length: 30 }, (_, i) => new RegExp(`needle ${i + 1};`)),
  );
  await expect(page.locator('.line-hit mark').first()).toHaveText('needle');
});

test('a runaway regex is stopped with what it has found, and the next search works @quick', async ({ app, host }) => {
  await app.index(host.serve(new TestRepo({ ...WEB_APP, 'a.txt': `${'a'.repeat(60)}!`, 'b.txt': 'aa' })));
  expect(await app.search('/^(a+)+$/')).toMatchObject({ hits: [{ path: 'b.txt' }], notes: [] });
  expect(await app.search('/^(a+)+(?!.)/')).toMatchObject({
    hits: [{ path: 'b.txt' }],
    total: { isCapped: true },
    notes: [{ message: expect.stringMatching(/took too long/) }],
  });
  expect(await app.paths('/^a+!$/')).toEqual(['a.txt']);
});
