import { spawnSync } from 'node:child_process';
import { expectAccessible } from './support/accessible';
import { COMMAND, commandLine } from './support/command';
import { expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { viewerOf } from './support/reading';

const SHOP = {
  'lib/prices.js':
    "exports.price = function price(item) {\n  throw new Error('there is no price for \"' + item + '\" today');\n};\n",
  'lib/cart.js':
    "const { price } = require('./prices');\n\nfunction total(item) {\n  return price(item);\n}\n\ntotal('hat');\n",
};

/** The repo is two lines further than the version that crashed. */
function crashed() {
  const source = new TestRepo(SHOP);
  const trace = spawnSync(process.execPath, ['lib/cart.js'], { cwd: source.dir, encoding: 'utf8' }).stderr;
  source.commit({ 'lib/cart.js': `// The cart.\n\n${SHOP['lib/cart.js']}` });
  return { source, trace };
}

test('a pasted trace lists its frames, steps through them, and stays out of links @quick', async ({
  page,
  context,
  seed,
  host,
}) => {
  const { source, trace } = crashed();
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  await seed(host.serve(source));
  const [box, frames] = [page.getByLabel('Search code'), page.getByRole('region', { name: 'Frames' })];
  const chosen = viewerOf(page).locator('.chosen-line');
  const { height } = await box.boundingBox();
  await box.fill(trace);
  await expect(frames.locator('.hit').nth(1)).toContainText(/cart\.js:6.*moved from line 4.*return price\(item\)/);
  await expect(frames.getByText(/frames not indexed/)).toBeVisible();
  await expect(page.getByRole('article').first()).toContainText('writes the message');
  expect((await box.boundingBox()).height).toBeGreaterThan(3 * height);
  await expectAccessible(page);

  await page.keyboard.press('Enter');
  await expect(chosen).toContainText('throw new Error');
  await page.keyboard.press('n');
  await expect(chosen).toContainText('return price(item)');
  await page.reload();
  await expect(box).toHaveValue(trace);
  await expect(frames).toBeVisible();
  const links = await page.locator('a[href]').evaluateAll((all) => all.map(({ href }) => href));
  expect([page.url(), ...links, await page.evaluate(() => JSON.stringify(localStorage))].join()).not.toContain('today');

  await page.getByRole('button', { name: 'Copy as context' }).click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toContain(`at ${source.head}\n\nlib/prices.js:1-3\n`);
  await page.getByRole('button', { name: 'Share' }).first().click();
  await expect(page.getByLabel('Link', { exact: true })).not.toHaveValue(/today/);
  await page.getByLabel('Put the pasted text in the link').check();
  await expect(page.getByLabel('Link', { exact: true })).toHaveValue(/today/);
});

test('one click switches the reading, a facet narrows a text, and Go to takes a server’s path', async ({
  page,
  seed,
  host,
}) => {
  await seed(host.serve(new TestRepo({ ...SHOP, 'web/banner.js': '// There is no price for a hat today.\n' })));
  const [box, results] = [page.getByLabel('Search code'), page.getByRole('region', { name: 'Results' })];
  const line = 'Error: there is no price for "hat" today';
  await box.fill(line);
  await expect(results.getByRole('article').first()).toContainText('writes the message');
  await results.getByRole('link', { name: 'Switch to a query' }).click();
  await expect(results.getByRole('status')).toHaveText('2 matching lines');
  expect(page.url()).not.toContain('today');
  await results.getByRole('link', { name: 'Switch to text' }).click();
  await page.getByRole('navigation', { name: 'Filters' }).getByText('web/').click();
  await expect(box).toHaveValue(`${line}\npath:^web/`);
  await expect(results.getByRole('article')).toHaveText([/banner\.js/]);

  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await page.evaluate(() => navigator.clipboard.writeText('price lookup failed for token s3cr3t'));
  await box.clear();
  await page.keyboard.press('Control+v');
  await page.keyboard.type(' again');
  await expect(box).toHaveValue('price lookup failed for token s3cr3t again');
  expect(page.url()).not.toContain('s3cr3t');

  for (const place of ['/srv/build/cart.js:4:10', 'at total (C:\\srv\\lib\\cart.js:4:10)']) {
    await page.keyboard.press('Control+k');
    await page.getByRole('combobox', { name: /File, symbol/ }).fill(place);
    await page.getByRole('option', { name: /^cart\.js:4/ }).click();
    await expect(viewerOf(page).locator('.chosen-line')).toContainText('return price(item)');
  }
});

test('the command reads a trace from standard input, and an agent passes one to search_code @quick', async () => {
  const { source, trace } = crashed();
  const { env, json, agent } = commandLine();
  const piped = (input, ...args) =>
    spawnSync(process.execPath, [COMMAND, 'search', '-', source.dir, ...args], { env, input, encoding: 'utf8' });
  const frame = /lib\/cart\.js:6 total \(moved from line 4.*\)\n\treturn price\(item\);/;
  expect(piped(trace)).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(frame),
    stderr: expect.stringContaining('Read as text'),
  });
  // PowerShell's pipes and files are UTF-16.
  expect(piped(Buffer.from(`\ufeff${trace.replaceAll('\n', '\r\n')}`, 'utf16le')).stdout).toMatch(frame);
  expect(piped(trace, '--as-context', '500', '--filter', 'path:cart').stdout).toMatch(
    /^# app at \w{40}\n\nlib\/cart\.js/,
  );
  expect(piped('x'.repeat(500_000))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('102,400 characters'),
  });
  expect(piped('')).toMatchObject({ status: 2, stderr: expect.stringContaining('Standard input is empty') });
  expect(await json('search', '"no such text" price', source.dir, '--read-as', 'text')).toMatchObject({
    readAs: 'text',
  });

  const { call, client } = await agent();
  expect(await call('search_code', { path: source.dir, query: trace, extensionFilter: ['js'] })).toMatch(frame);
  expect(await call('search_code', { path: source.dir, query: trace, output: 'context' })).toContain(
    'lib/prices.js:1-3\n```',
  );
  expect(await call('search_code', { path: source.dir, query: '"price(" lang:go' })).toContain(
    'matches without lang:go',
  );
  await client.close();
});
