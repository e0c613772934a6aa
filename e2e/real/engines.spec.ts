import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { setTimeout } from 'node:timers/promises';
import { drive, expect, test } from '../support/fixtures';
import { TestRepo } from '../support/git';
import { WEB_APP } from '../support/samples';
import { firefox, webkit } from './engines';

const HANG_MS = 200_000;

const pick = ([selector, text]) =>
  [...document.querySelectorAll(selector)].find(({ textContent }) => textContent.includes(text));
const isThere = ([selector, text]) =>
  [...document.querySelectorAll(selector)].some(({ textContent }) => textContent.includes(text));

/** After a failure it keeps the screen and the locks, which tell a hang from a wrong answer. */
async function using(page, steps) {
  const see = (selector, text = '') =>
    expect
      .poll(() => page.evaluate(isThere, [selector, text]), {
        message: `${selector} ${text}`,
        timeout: 40_000,
        intervals: [100],
      })
      .toBe(true);
  const click = (selector, text = '') => see(selector, text).then(() => page.click(pick, [selector, text]));
  try {
    const hang = setTimeout(HANG_MS, undefined, { ref: false }).then(() => Promise.reject(new Error('It hangs.')));
    await Promise.race([steps({ page, app: drive(page), see, click }), hang]);
  } catch (error) {
    writeFileSync(test.info().outputPath('screen.png'), await page.screenshot());
    console.log(await page.evaluate(async () => JSON.stringify(await navigator.locks.query())));
    throw error;
  } finally {
    await page.close();
  }
}

for (const [name, launch] of Object.entries({ Firefox: firefox, WebKit: webkit })) {
  test(`the main journey in ${name}, then archives, an index file and going offline`, async ({ site, host }) =>
    using(await launch(), async ({ page, app, see, click }) => {
      const source = new TestRepo({
        ...WEB_APP,
        'src/session.js': `${'\n'.repeat(300)}${WEB_APP['src/session.js']}${'\n'.repeat(60)}// End.\n`,
      });
      await page.goto(site.url);
      await click('[aria-label="Git repository URL"]');
      await page.type(`${host.serve(source)}\n`);
      await see('.repo', 'Up to date');
      const [{ id }] = await app.repos();
      expect((await app.settled(id, { fully: true })).index.cardsPending).toBe(0);
      await expect.poll(async () => (await app.paths('automobile storage'))[0]).toBe('src/garage.py');
      expect(await app.paths('/sign\\w+\\(value/')).toEqual(['src/session.js']);

      await click('[aria-label="Search code"]');
      await page.type('where is the session cookie signed');
      await click('[aria-busy="false"] .hit-code', 'forge');
      await see('.chosen-line');
      const topOfChosen = () =>
        page.evaluate(() => Math.round(document.querySelector('.chosen-line')?.getBoundingClientRect().top));
      await expect.poll(topOfChosen).toBeLessThan(400);
      await page.reload();
      await see('.chosen-line');
      await expect.poll(async () => Math.abs((await topOfChosen()) - 250)).toBeLessThan(150);
      await click('#blame');
      await see('.blame-bar', 'first');

      source.commit({ 'src/refund.js': 'export function refundOrder() {}\n' });
      await click('[aria-label="Close file"]');
      await click('[aria-label="Repo actions"]');
      await click('[role=menuitem]', 'Check now');
      await see('.repo', '1 commit behind');
      await click('.repo button', 'Update');
      await see('.repo', 'Up to date');
      expect((await app.paths('refundOrder'))[0]).toBe('src/refund.js');

      await page.evaluate(async (id) => {
        const file = await window.tidemark.exportIndex(id);
        await window.tidemark.remove(id);
        await window.tidemark.importIndex(file);
      }, id);
      for (const format of ['zip', 'tar.gz']) {
        const bytes = [...execFileSync('git', ['archive', `--format=${format}`, 'HEAD'], { cwd: source.dir })];
        const add = ([bytes, name]) => window.tidemark.addArchive(new File([Uint8Array.from(bytes)], name));
        const added = await page.evaluate(add, [bytes, `in-${format[0]}.${format}`]);
        expect((await app.settled(added.id)).index.files).toBe(7);
      }

      await app.offlineReady();
      site.close();
      host.close();
      await page.reload();
      await app.settled(id);
      await expect.poll(async () => (await app.paths('automobile storage', { repoId: id }))[0]).toBe('src/garage.py');
    }));
}

test('Firefox caches the app over a slow line, although it ends a service worker that has had no event', async ({
  site,
}) =>
  using(
    await firefox({ 'dom.serviceWorkers.idle_timeout': 1500, 'dom.serviceWorkers.idle_extended_timeout': 1500 }),
    async ({ page, see }) => {
      site.intercept = ({ url }, response) =>
        url.endsWith('.onnx') && setTimeout(8000).then(() => response.end(readFileSync(`dist${url}`)));
      await page.goto(site.url);
      await see('.offline-mark', 'Ready offline');
      const fixed = site.requests.filter((url) => /\/(assets|runtime)\//.test(url));
      expect(fixed.filter((url, i) => fixed.indexOf(url) !== i)).toEqual([]);
    },
  ));
