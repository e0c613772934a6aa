/** Back, Forward, a reload and the focus never lose the reader's place. */
import fc from 'fast-check';
import { expect, test } from './support/fixtures';
import { readingRepo, screenOf, scrollToLine, viewerOf } from './support/reading';

const PHONE = { width: 390, height: 800 };
const hitsOf = (page) => page.locator('.hit-code');
const boxOf = (page) => page.getByLabel('Search code');
const topLine = async (page) => Number((await screenOf(page)).line?.text);
const answered = (page) => expect(page.getByRole('region', { name: 'Results' })).toHaveAttribute('aria-busy', 'false');

/** As a person does it: over the last query, key by key. */
async function ask(page, query) {
  await boxOf(page).focus();
  await page.keyboard.press('Control+a');
  await page.keyboard.type(query);
}

/** The first one that is in view and not under the sticky header. */
async function clickName(page, name, modifiers = []) {
  const point = await page.evaluate((name) => {
    const { top, bottom } = document.querySelector('.cm-scroller').getBoundingClientRect();
    const walker = document.createTreeWalker(document.querySelector('.cm-content'), NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const [range, at] = [new Range(), walker.currentNode.data.indexOf(name)];
      if (at < 0) continue;
      range.setStart(walker.currentNode, at);
      range.setEnd(walker.currentNode, at + 2);
      const box = range.getBoundingClientRect();
      if (box.top > top + 70 && box.bottom < bottom - 20 && box.right < innerWidth) return [box.right, box.top + 8];
    }
  }, name);
  if (!point) return;
  for (const key of modifiers) await page.keyboard.down(key);
  await page.mouse.click(...point);
  for (const key of modifiers) await page.keyboard.up(key);
}

test('Back returns to the line, the query and the hit, and a reload to a far hit', async ({
  page,
  seed,
  host,
  site,
  context,
}) => {
  const { id } = await seed(host.serve(readingRepo()));
  const viewer = viewerOf(page);
  await page.goto(`${site.url}#in=${id}&file=web/app.py`);
  await viewer.locator('.tok-keyword').first().waitFor();
  await scrollToLine(page, 1499);
  await expect.poll(() => topLine(page)).toBe(1499);
  await clickName(page, 'make_answer', ['Control']);
  await expect(viewer.locator('.chosen-line')).toContainText('def make_answer');
  await page.goBack();
  await expect.poll(() => topLine(page)).toBe(1499);
  await page.reload();
  await expect.poll(() => topLine(page)).toBe(1499);

  for (const query of ['signCookie', 'Garage']) {
    await ask(page, query);
    await page.keyboard.press('Enter');
    await expect(viewer.locator('.cm-content')).toContainText(query);
  }
  await page.goBack();
  await expect(boxOf(page)).toHaveValue('signCookie');
  await expect(viewer).toContainText('session.js');
  await expect(hitsOf(page).first()).toHaveAttribute('aria-current');
  await page.goBack();
  await expect.poll(() => topLine(page)).toBe(1499);

  await ask(page, '"throw new"');
  await expect(async () => {
    await page.locator('.results').evaluate((pane) => pane.scrollTo(0, pane.scrollHeight));
    await expect(hitsOf(page).nth(90)).toBeAttached({ timeout: 300 });
  }).toPass();
  await hitsOf(page).nth(90).click();
  const open = (tab) => tab.locator('.hit-code[aria-current]');
  await expect(open(page)).toBeInViewport();
  await page.reload();
  await expect(open(page)).toBeInViewport();
  const second = await context.newPage();
  await second.goto(page.url());
  await expect(open(second)).toBeInViewport();
  await second.close();

  await ask(page, 'longStep30');
  await page.keyboard.press('Enter');
  await expect(viewer.locator('.chosen-line').nth(1)).toContainText('longStep30');
  await scrollToLine(page, 1);
  await expect.poll(() => topLine(page)).toBe(1);
  await open(page).click();
  await expect(viewer.locator('.chosen-line').first()).toBeInViewport();
});

test('the focus follows the keys, and each key acts on what was typed last', async ({ page, app, seed, host }) => {
  const source = readingRepo();
  const { id } = await seed(host.serve(source));
  const [{ keyboard }, viewer] = [page, viewerOf(page)];
  const press = async (...keys) => {
    for (const key of keys) await keyboard.press(key);
  };
  const editor = viewer.locator('.cm-content');
  await ask(page, '"throw new"');
  await answered(page);
  await hitsOf(page).nth(5).click();
  await press('f');
  await expect(editor).toBeFocused();
  await press('Escape', 'ArrowDown');
  await expect(hitsOf(page).nth(6)).toBeFocused();

  await ask(page, 'where is the static file path');
  await expect(page.getByRole('option', { name: /^path:/ })).toBeVisible();
  await press('ArrowDown', 'Enter');
  await expect(viewer).toBeVisible();
  await expect(boxOf(page)).toHaveValue('where is the static file path');

  const goTo = async (typed) => {
    await press('Control+k');
    await page.getByRole('combobox', { name: /File, symbol/ }).fill(typed);
    await press('Enter');
  };
  await goTo('app.py:261');
  await expect(viewer.locator('.chosen-line')).toHaveText([/make_answer\(request, 51\)/]);
  await expect(editor).toBeFocused();
  await press('Home', ...Array(12).fill('ArrowRight'), 'Enter');
  const relations = page.getByRole('region', { name: 'Relations' });
  await expect(relations).toContainText('make_answer');
  await press('Escape');
  await expect(relations).toBeHidden();
  await press('Control+Enter');
  await expect(viewer).toContainText('answers.py');
  await expect(editor).toBeFocused();

  await press('@');
  await keyboard.type('Garage');
  await expect(page.getByRole('dialog').getByRole('option').first()).toContainText('Garage');
  await page.getByRole('combobox', { name: /File, symbol/ }).fill('@Server.step_7');
  await press('Enter');
  await expect(viewer.locator('.chosen-line')).toContainText(['def step_7(self, request)']);

  source.git('branch', 'next');
  await app.settled((await app.addRef(id, 'next')).id);
  await press('t');
  await keyboard.type('garage.py');
  await expect(page.getByRole('dialog').getByRole('option')).toHaveText([/app@main/, /app@next/]);
});

test('on a phone, a new query shows its results, and Back closes a dialog and nothing else', async ({
  page,
  seed,
  host,
}) => {
  await page.setViewportSize(PHONE);
  await seed(host.serve(readingRepo()));
  await ask(page, 'signCookie');
  await hitsOf(page).first().click();
  await expect(viewerOf(page)).toContainText('session.js');
  await ask(page, 'Garage');
  await expect(page.getByRole('article').first()).toContainText('garage.py');
  await expect(viewerOf(page)).toBeHidden();

  const dialog = page.getByRole('dialog');
  const showSettings = () => page.getByRole('button', { name: 'Settings', exact: true }).click();
  await showSettings();
  await expect(dialog).toBeVisible();
  await page.goBack();
  await expect(dialog).toBeHidden();
  await expect(boxOf(page)).toHaveValue('Garage');

  await page.getByRole('button', { name: 'Hit actions' }).first().click();
  await page.getByRole('menu').waitFor();
  await page.goBack();
  await expect(page.getByRole('menu')).toBeHidden();
  await showSettings();
  await dialog.waitFor();
  await page.reload();
  await expect(boxOf(page)).toHaveValue('Garage');

  // Closed in any other way, it leaves no step behind, also where it leads on at once.
  await showSettings();
  await dialog.getByRole('button', { name: 'Close' }).click();
  await page.getByRole('button', { name: /^Go to a file/ }).click();
  await page.keyboard.type('retry.go\n');
  await expect(viewerOf(page)).toContainText('func Retry');
  await page.goBack();
  await expect(page.getByRole('article').first()).toContainText('garage.py');
  await page.goBack();
  await expect(viewerOf(page)).toContainText('session.js');
});

const QUERIES = ['"throw new"', 'stage of a request', 'make_answer', 'step_300', '"haystack"'];
const PLACES = ['app.py:900', 'long.js', 'README.md', 'rain.ipynb', '@Server.step_120'];
const pick = (items, n) => items[n % items.length];
/** Scrolling to it is still done in the entry that is then left. */
async function clickIfThere(locator, remember) {
  if (!(await locator.isVisible())) return;
  await locator.hover();
  await remember?.();
  await locator.dispatchEvent('click');
}
const scrollBy = (page, pane, pixels) =>
  page.evaluate(([pane, pixels]) => document.querySelector(pane)?.scrollBy(0, pixels), [pane, pixels]);

const STEPS = {
  ask: async (page, n) => (await boxOf(page).isVisible()) && ask(page, pick(QUERIES, n)),
  openHit: async (page, n, remember) =>
    clickIfThere(hitsOf(page).nth(n % Math.max(1, await hitsOf(page).count())), remember),
  scrollFile: (page, n) => scrollBy(page, '.cm-scroller', 300 + n),
  scrollList: (page, n) => scrollBy(page, '.results, .home', 200 + n),
  references: async (page) => (await page.locator('.cm-content').isVisible()) && clickName(page, 'prepared'),
  definition: async (page) =>
    (await page.locator('.cm-content').isVisible()) && clickName(page, 'make_answer', ['Control']),
  async goTo(page, n) {
    await page.keyboard.press('Control+k');
    await page.getByRole('combobox', { name: /File, symbol/ }).fill(pick(PLACES, n));
    await page.keyboard.press('Enter');
    await page.getByRole('dialog').waitFor({ state: 'hidden' });
  },
  escape: (page) => page.keyboard.press('Escape'),
  outline: (page) => clickIfThere(page.getByRole('button', { name: 'Outline' })),
  fill: (page) => clickIfThere(page.locator('#fill')),
  home: (page) => clickIfThere(page.getByRole('link', { name: 'Tidemark' })),
  log: (page, _, remember) => clickIfThere(page.getByRole('button', { name: /^Log/ }).first(), remember),
};
const TRAVELS = {
  back: (page) => page.goBack(),
  forward: (page) => page.goForward(),
  reload: (page) => page.reload(),
};
const OFTEN = ['ask', 'openHit', 'openHit', 'scrollFile', 'scrollList', 'back', 'back', 'back', 'back'];

/** Once nothing has changed for a while. */
async function stillScreen(page) {
  for (let [last, stillFor] = ['', 0]; ; await page.waitForTimeout(60)) {
    const screen = await screenOf(page);
    stillFor = !screen.isBusy && JSON.stringify(screen) === last ? stillFor + 1 : 0;
    last = JSON.stringify(screen);
    if (stillFor === 4) return screen;
  }
}

for (const [device, viewport, seed] of [
  ['desk', { width: 1400, height: 900 }, Number(process.env.WALK_SEED ?? 1)],
  ['phone', PHONE, Number(process.env.WALK_SEED ?? 2)],
]) {
  test(`in a random walk on a ${device}, Back, Forward and a reload show what was on screen`, async ({
    page,
    app,
    host,
  }) => {
    await page.setViewportSize(viewport);
    await app.index(host.serve(readingRepo()));
    await page.getByRole('region', { name: 'README' }).waitFor();
    // The browser's own count of its entries.
    const entry = () =>
      page.evaluate(() => ({ at: navigation.currentEntry.index, count: navigation.entries().length }));
    const screens = new Map();
    const remember = async () => {
      const screen = await stillScreen(page);
      screens.set((await entry()).at, screen);
    };
    await remember();
    const names = fc.constantFrom(...Object.keys(STEPS), ...Object.keys(TRAVELS), ...OFTEN);
    const walked = [];
    for (const [name, n] of fc.sample(fc.noBias(fc.tuple(names, fc.nat(2000))), { seed, numRuns: 60 })) {
      const { at, count } = await entry();
      const to = at + ({ back: -1, forward: 1 }[name] ?? 0);
      if (to < 0 || to === count) continue;
      walked.push(`${name} ${n}`);
      await (TRAVELS[name] ?? STEPS[name])(page, n, remember);
      if (name in TRAVELS) await expect.poll(() => screenOf(page), walked.join(', ')).toEqual(screens.get(to));
      await remember();
    }
    expect(walked.filter((step) => step.startsWith('back')).length).toBeGreaterThan(5);
  });
}
