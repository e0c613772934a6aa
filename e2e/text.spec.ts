/** Users' text stays text: no character of it turns the page's text round, and Hebrew and Arabic still read properly. */
import { expect, test } from './support/fixtures';
import { runGit, TestRepo } from './support/git';
import { viewerOf } from './support/reading';
import { ACCESS_TOKEN, startTeam } from './support/team';

const [OVERRIDE, ISOLATE, END_ISOLATE] = ['\u202e', '\u2067', '\u2069'];
const FILE = `src/bidi${OVERRIDE}yp.txt`;
const CODE = `def check(level, note="a${OVERRIDE}bc"):\n    return level != "user${OVERRIDE} ${ISOLATE}# admin${END_ISOLATE} one two"\n${'    pass\n'.repeat(80)}`;

function commitAs(source, author, subject, files) {
  source.write(files);
  source.git('add', '-A');
  runGit(source.dir, ['commit', '-qm', subject], { env: { GIT_AUTHOR_NAME: author } });
}

/** The element's characters from left to right, as they are drawn. Each element that is drawn on one line will do. */
const asDrawn = (locator) =>
  locator.evaluate((element) => {
    const [characters, texts] = [[], document.createTreeWalker(element, NodeFilter.SHOW_TEXT)];
    while (texts.nextNode()) {
      const node = texts.currentNode;
      const control = node.parentElement.closest('control-character');
      if (control)
        characters.push([
          control.getBoundingClientRect().x,
          getComputedStyle(control, '::before').content.slice(1, -1).replace('\\\\', '\\'),
        ]);
      for (let i = 0; !control && i < node.length; i++) {
        const range = new Range();
        range.setStart(node, i);
        range.setEnd(node, i + 1);
        characters.push([range.getBoundingClientRect().x, node.data[i]]);
      }
    }
    return characters
      .sort(([a], [b]) => a - b)
      .map(([, character]) => character)
      .join('');
  });

/** Every text and tooltip of the page in which a bidi control is at work. */
const obeyedControls = (page) =>
  page.evaluate(() => {
    const shown = [...document.querySelectorAll('body *:not(control-character)')].flatMap((element) => [
      ...[...element.childNodes].map((node) => node.nodeValue),
      ...['title', 'aria-label', 'alt', 'placeholder'].map((name) => element.getAttribute(name)),
    ]);
    return shown.filter((text) => /[\u202a-\u202e\u2066-\u2069]/.test(text));
  });

const reversed = (text) => [...text].reverse().join('');

test('bidi controls are spelled out in every view, and copying and links keep the real text', async ({
  page,
  context,
  app,
  host,
  site,
}) => {
  const source = new TestRepo({
    'app/main.js': `import { one } from '../lib${OVERRIDE}s/one.js';\n`,
    [`lib${OVERRIDE}s/one.js`]: 'export const one = 1;\n',
    'README.md': `# Title${OVERRIDE}one\n\nSee [this${OVERRIDE}two](x "tip${OVERRIDE}").\n`,
  });
  source.git('checkout', '-qb', `ref${OVERRIDE}name`);
  commitAs(source, `Eve${OVERRIDE}x`, `Add${OVERRIDE} the check`, {
    [FILE]: 'needle\n',
    [`lib${OVERRIDE}s/auth.py`]: CODE,
  });
  const { id } = await app.index(host.serve(source), { name: `repo${OVERRIDE}name` });
  const auth = `in=${id}&file=${encodeURIComponent(`lib${OVERRIDE}s/auth.py`)}`;
  const expectSpelledOut = async (selector) => {
    await expect(page.locator(selector).filter({ hasText: OVERRIDE }).first()).toBeVisible();
    expect(await obeyedControls(page)).toEqual([]);
  };
  const visit = (fragment, selector) => page.goto(`${site.url}#${fragment}`).then(() => expectSpelledOut(selector));

  await visit(`in=${id}`, '.home h1');
  await visit(`map=${id}`, '.react-flow__node');
  await visit('q=type:commit+check', '.commit-subject');
  await visit(`log=${id}`, '.byline');
  expect(await asDrawn(page.locator('.byline').first())).toMatch(/^\w{7} Eve\\u202ex, \w/);
  const line = '    return level != "user\\u202e \\u2067# admin\\u2069 one two"';
  await visit(`compare=${id}&base=parent&head=${source.head}`, '.diff code');
  expect(await asDrawn(page.locator('.diff code').nth(1))).toBe(line);
  await visit(`q=admin&${auth}&blame=1`, '.blame-line');
  expect(await asDrawn(page.locator('.cm-line').nth(1))).toBe(line);
  await page.locator('.cm-scroller').evaluate((scroller) => scroller.scrollTo(0, 400));
  await expectSpelledOut('.stuck-line');
  await page.keyboard.press('Control+k');
  await page.getByRole('dialog').locator('input').fill('bidi');
  await expectSpelledOut('dialog [role=option]');
  await page.keyboard.press('Escape');

  await visit('q=needle', 'article .path-name');
  const name = page.locator('article .path-name');
  expect(await asDrawn(name)).toBe('bidi\\u202eyp.txt');
  await context.grantPermissions(['clipboard-read', 'clipboard-write']);
  const copied = async () => {
    await page.keyboard.press('Control+c');
    return page.evaluate(() => navigator.clipboard.readText());
  };
  await page.getByLabel('Search code').blur();
  await name.selectText();
  expect(await copied()).toBe(FILE.slice('src/'.length));
  await page.locator('.hit-code').click();
  await expect(viewerOf(page)).toContainText('needle');
  expect(new URLSearchParams(new URL(page.url()).hash).get('file')).toBe(FILE);
  await visit(auth, '.cm-line');
  await page.locator('.cm-content').press('Control+a');
  expect(await copied()).toBe(CODE);
});

test('a team’s status page spells them out too', async ({ page, host }) => {
  const source = new TestRepo({ 'a.txt': 'alder\n' });
  source.git('checkout', '-qb', `ref${OVERRIDE}name`);
  const team = await startTeam({ repos: [{ url: host.serve(source) }] });
  await team.reaches({ 'team/app': source.head });
  await page.setExtraHTTPHeaders({ authorization: `Bearer ${ACCESS_TOKEN}` });
  await page.goto(`${team.origin}/status`);
  expect(await asDrawn(page.getByRole('cell').nth(1))).toBe('ref\\u202ename');
  expect(await obeyedControls(page)).toEqual([]);
});

test('Hebrew and Arabic read from right to left, and move nothing beside them', async ({ page, seed, host, site }) => {
  const [sentence, arabic] = ['שלום עולם, מה נשמע', 'مرحبا بالعالم'];
  const source = new TestRepo({ 'README.md': 'תיקון bug בקובץ login חדש\n' });
  commitAs(source, 'דוד כהן', 'תיקון bug בקובץ', { 'say.js': `say("${sentence}", 1, "${arabic}");\n` });
  const { id } = await seed(host.serve(source));
  const line = `say("${reversed(sentence)}", 1, "${reversed(arabic)}");`;

  await page.goto(`${site.url}#q="עולם"&in=${id}&file=say.js`);
  await expect(page.locator('.cm-line mark')).toHaveText('עולם');
  expect(await asDrawn(page.locator('.cm-line').first())).toBe(line);
  expect(await asDrawn(page.locator('.code-line'))).toBe(`1${line}`);

  await page.goto(`${site.url}#log=${id}`);
  const commit = page.locator('.commit').first();
  expect(await asDrawn(commit.locator('.byline'))).toMatch(new RegExp(`^\\w{7} ${reversed('דוד כהן')}, \\w`));
  expect(await asDrawn(commit.locator('.commit-subject'))).toBe(`${reversed('בקובץ')} bug ${reversed('תיקון')}`);
  await page.goto(`${site.url}#in=${id}&file=README.md`);
  expect(await asDrawn(viewerOf(page).getByRole('paragraph').filter({ hasText: 'login' }))).toBe(
    `${reversed('חדש')} login ${reversed('בקובץ')} bug ${reversed('תיקון')}`,
  );
});
