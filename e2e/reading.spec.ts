import { expectAccessible } from './support/accessible';
import { choose, expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { nameIn, readingRepo, scrollToLine, viewerOf } from './support/reading';
import { listen } from './support/servers';

const widthOf = async (locator) => (await locator.boundingBox()).width;
const region = (page, name) => page.getByRole('region', { name, exact: true });

test('a repo’s home leads to its code, which gets the room, and to a map with a URL @quick', async ({
  page,
  app,
  seed,
  host,
}) => {
  const source = readingRepo();
  const { id } = await seed(host.serve(source));
  const viewer = viewerOf(page);
  await expect(region(page, 'README').getByRole('heading', { name: 'Deploy' })).toBeVisible();
  await expect(region(page, 'Languages')).toContainText('JavaScript 44');
  await expect(region(page, 'Entry points').getByRole('link')).toHaveText([
    'src/long.jsprogram',
    'src/session.jslibrary',
  ]);
  await expect(region(page, 'Most used').getByRole('link').first()).toHaveText(/^hmac.*2 files$/);
  await expect(region(page, 'Map of the imports').getByRole('link', { name: 'crypto.js' })).toBeVisible();
  await expect(region(page, 'Results')).toBeHidden();
  expect(await app.holdsHistory(id), 'nothing has asked for it').toBe(false);
  await page.getByRole('button', { name: 'Download the commits' }).click();
  await expect(region(page, 'Recent commits').getByRole('link')).toContainText(['first']);
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Browse' }).click();
  await viewer.getByRole('link', { name: 'wide.txt' }).click();
  await expect.poll(() => widthOf(viewer.locator('.cm-scroller'))).toBeGreaterThan(1050);
  source.commit({ 'new.txt': 'new' });
  await app.check(id);
  await expect(page.locator('.rail').getByRole('button', { name: '1 commit behind' })).toHaveText(/^1/);
  await expectAccessible(page);
  await page.keyboard.press('w');
  await expect.poll(() => viewer.boundingBox()).toEqual({ x: 0, y: 0, width: 1400, height: 900 });
  await page.keyboard.press('Escape');
  await page.getByRole('button', { name: 'Unfold the repos' }).click();
  await page.reload();
  await choose(page, 'Repo actions', 'Map');
  await region(page, 'Map')
    .getByRole('link', { name: /^web\// })
    .click();
  await region(page, 'Map').getByRole('link', { name: 'answers.py' }).click();
  await page.reload();
  await expect(viewer).toContainText('def make_answer');
  await expect(region(page, 'Map').getByRole('link', { name: 'app.py' })).toBeInViewport();
});

test('a name says what it is, the header where the reader is, and marks what was asked for @quick', async ({
  page,
  app,
  seed,
  host,
  site,
}) => {
  const source = readingRepo();
  const { id } = await seed(host.serve(source));
  const viewer = viewerOf(page);
  await page.goto(`${site.url}#in=${id}&file=web/app.py`);
  await viewer.locator('.tok-keyword').first().waitFor();
  await scrollToLine(page, 1499);
  await expect(viewer.locator('.stuck-line code')).toHaveText(['class Server:', /def step_299\(self, request\):/]);
  await expect(viewer.getByRole('navigation', { name: 'Breadcrumb' })).toHaveText(/app\.pyServerstep_299$/);

  const line = 'make_answer(request, 302)';
  await nameIn(page, line, 'make_answer').hover();
  await expect(page.getByRole('tooltip')).toContainText(
    /def make_answer\(request, stage\):Builds the answer.*answers\.py:1/s,
  );
  await nameIn(page, line, 'answer').click();
  const relations = region(page, 'Relations');
  await expect(region(page, 'In this file').getByRole('heading')).toHaveText('In this file 800');
  await expect(region(page, 'In other files').getByRole('link')).toHaveText([/Builds the answer.*answers\.py:2$/]);
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await viewer.locator('.cm-line', { hasText: line }).click({ position: { x: 700, y: 8 } });
  await nameIn(page, line, 'make_answer').hover();
  await expect(page.getByRole('tooltip')).toBeVisible();
  await expect(relations, 'a click past the end of a line is on no name').toBeHidden();

  source.commit({ 'web/app.py': `${source.git('show', 'HEAD:web/app.py')}\n# more\n` });
  await app.update(id);
  await expect(viewer.locator('.stuck-line').last(), 'an update keeps the place').toContainText('step_299');

  const box = page.getByLabel('Search code');
  await box.fill('/hay\\w+/');
  await box.press('Enter');
  for (const pane of [viewer, region(page, 'Results')])
    await expect(pane.locator('mark', { hasText: 'haystack' })).toBeInViewport({ ratio: 1 });
  expect((await page.locator('.code-line').boundingBox()).height, 'an excerpt does not wrap').toBe(19);

  await box.fill('"walrus"');
  await expect(page.locator('.line-hit .tok-string').last()).toHaveText(' class is not code: def nothing.');
  expect(
    await page.locator('.line-hit code').evaluateAll((parts) => parts.map((one) => one.textContent).join('')),
  ).toBe('The walrus class is not code: def nothing.');
  await box.fill('signing cookies');
  await box.press('Enter');
  await expect(viewer.locator('mark').first()).toHaveText(/^sign/i);
});

test('Markdown and notebooks are rendered, run nothing and load nothing @quick', async ({ page, seed, host, site }) => {
  const requests = [];
  const other = await listen((request, response) => requests.push(request.url) && response.end());
  page.on('request', (request) => request.url().startsWith(other.origin) && requests.push(request.url()));
  const url = other.origin;
  const readme = `---\ntitle: Shop\n---\n# Shop\n\n![badge](${url}/a.png) ![logo](logo.svg) [guide](docs/guide.md#last-part) [gone](gone.md) [site](${url})

<script>window.hasRun = true</script><img src=x onerror="window.hasRun = true"><a href="javascript:window.hasRun = true">run</a>
<iframe src="${url}"></iframe><link rel=stylesheet href="${url}/s.css"><style>body { background: url(${url}/b.png) }</style>
<video src="${url}/v" poster="${url}/p"></video><picture><source srcset="${url}/s"></picture><form action="${url}"><input></form>
<p id="query" class="toast" style="position: fixed; background: url(${url}/c.png)">kept</p>

| A | B |\n|---|--:|\n| 1 | 2 |\n\n\`\`\`js\nconst a = 1;\n\`\`\`\n`;
  const source = readingRepo();
  source.commit({
    'README.md': readme,
    'logo.svg': `<svg xmlns="http://www.w3.org/2000/svg" width="40" height="20"><image href="${url}/d.png"/></svg>`,
    'docs/guide.md': `# Guide\n\n${'Words.\n\n'.repeat(80)}## Last part\n\nThe end.\n`,
  });
  const { id } = await seed(host.serve(source));
  const viewer = viewerOf(page);
  await page.goto(`${site.url}#in=${id}&file=README.md`);
  await expect(viewer.getByRole('heading', { name: 'Shop' })).toBeVisible();
  await expect(viewer.getByRole('cell', { name: '2' })).toHaveCSS('text-align', 'right');
  await expect(viewer.locator('.tok-keyword')).toHaveText('const');
  await expect(viewer.getByRole('img', { name: 'logo' })).toHaveJSProperty('naturalWidth', 40);
  await expect(viewer.getByText('kept')).toHaveCSS('position', 'static');
  await expect(viewer.locator('.document').getByRole('link')).toHaveText(['guide', 'site']);
  await expect(
    viewer.locator('.document :is(script, iframe, link, style, video, source, form, input, [id])'),
  ).toHaveCount(0);
  await viewer.getByText('run', { exact: true }).click();
  await expectAccessible(page);

  await viewer.getByRole('link', { name: 'guide' }).click();
  await expect(viewer.getByRole('heading', { name: 'Last part' })).toBeInViewport();
  await viewer.getByRole('button', { name: 'Source' }).click();
  await expect(viewer.locator('.cm-line', { hasText: '## Last part' })).toBeInViewport();
  await viewer.getByRole('button', { name: 'Rendered' }).click();
  await expect(viewer.getByRole('heading', { name: 'Last part' })).toBeInViewport();
  await viewer.getByRole('link', { name: 'rain.ipynb' }).click();
  await expect(region(page, 'Cell 1').locator('em')).toHaveText('autumn');
  await expect(region(page, 'Cell 2').locator('.tok-keyword').first()).toHaveText('def');
  other.close();
  expect([requests, await page.evaluate(() => window.hasRun)]).toEqual([[], undefined]);
});

test('on a phone, what is pressed is 44 px each way, and nothing that matters is cut off', async ({
  page,
  seed,
  host,
}) => {
  await page.setViewportSize({ width: 390, height: 800 });
  const path = `src/${'a-long-folder/'.repeat(4)}a-file-with-a-long-name-of-its-own.js`;
  const use = `import { hmac } from '${'../'.repeat(4)}crypto.js';\nexport const digest = hmac('${'k'.repeat(200)}', 'm');\n`;
  await seed(
    host.serve(new TestRepo({ 'src/crypto.js': 'export function hmac() {}\n', [path]: use, 'README.md': '# A' })),
  );
  const expectLargeTargets = async () => {
    await expectAccessible(page);
    const small = await page.locator('button, a, select, input, summary, [role=menuitem]').evaluateAll((all) =>
      all
        // Links in a text and the nodes of a diagram, which can be zoomed, are as large as they read.
        .filter((one) => one.checkVisibility({ visibilityProperty: true }) && !one.closest('.document, .diagram'))
        .filter((one) => Math.min(one.getBoundingClientRect().width, one.getBoundingClientRect().height) < 44)
        .map((one) => one.outerHTML.slice(0, 120)),
    );
    expect(small).toEqual([]);
  };
  await region(page, 'README').waitFor();
  await expectLargeTargets();
  await choose(page, 'Repo actions', 'Files and settings');
  expect(await widthOf(page.getByLabel('Path', { exact: true }))).toBeGreaterThan(280);
  await expectLargeTargets();
  await page.goBack();

  await page.getByLabel('Search code').fill('hmac');
  await page.getByRole('article').nth(1).waitFor();
  await expectLargeTargets();
  await page.locator('.hit-code').first().click();
  await nameIn(page, 'hmac', 'hmac').click();
  await expect(region(page, 'Certain').locator('.path-line').first()).toHaveText(':2');
  await region(page, 'Certain').getByRole('link').first().scrollIntoViewIfNeeded();
  await expect(region(page, 'Certain').locator('.path-line').first()).toBeInViewport({ ratio: 1 });
  await expectLargeTargets();
});

test('Markdown as people write it: task lists, footnotes, bare tags, folds and headings of one name', async ({
  page,
  seed,
  host,
  site,
}) => {
  const filler = 'Words.\n\n'.repeat(60);
  const text = `[again](#dup-1) [folded](#inner)\n\n- [x] done :rocket:\n\n> [!WARNING]\n> Careful[^1]\n\nUse a <textarea> or a <template>.\n\n## Dup\n\n${filler}## Dup\n\n${filler}<details><summary>More</summary>\n\n### Inner\n\n</details>\n\n${filler}[^1]: A note.\n`;
  const { id } = await seed(host.serve(new TestRepo({ 'a.md': text })));
  const viewer = viewerOf(page);
  await page.goto(`${site.url}#in=${id}&file=a.md`);
  await expect(viewer).toContainText(/☑ done 🚀\s+Warning:\s+Careful\[1\]\s+Use a <textarea> or a <template>\./);
  for (const [link, target] of [
    ['again', viewer.getByRole('heading', { name: 'Dup' }).nth(1)],
    ['folded', viewer.getByRole('heading', { name: 'Inner' })],
    ['[1]', viewer.getByText('A note.')],
  ]) {
    await viewer.getByRole('link', { name: link }).click();
    await expect(target).toBeInViewport();
  }
});

test('a double click selects, one Escape closes the answer, and an edit above moves nothing', async ({
  page,
  app,
  seed,
  host,
  site,
}) => {
  const source = readingRepo();
  const { id } = await seed(host.serve(source));
  const viewer = viewerOf(page);
  await page.goto(`${site.url}#in=${id}&file=web/app.py&lines=904`);
  await nameIn(page, '(request, 185)', 'make_answer').dblclick({ delay: 60 });
  await page.waitForTimeout(800);
  expect(await page.evaluate(() => String(getSelection()))).toBe('make_answer');
  await expect(region(page, 'Relations')).toBeHidden();

  await nameIn(page, '(request, 181)', 'make_answer').click();
  await region(page, 'Certain').waitFor();
  await page.waitForTimeout(800);
  await page.keyboard.press('Escape');
  await expect(region(page, 'Relations')).toBeHidden();

  const topOfChosen = async () => (await viewer.locator('.chosen-line', { hasText: '(request, 185)' }).boundingBox()).y;
  const before = await topOfChosen();
  source.commit({ 'web/app.py': `${'# More.\n'.repeat(40)}${source.git('show', 'HEAD:web/app.py')}\n` });
  await app.update(id);
  await expect(page).toHaveURL(/lines=971/);
  await expect.poll(topOfChosen).toBe(before);
});
