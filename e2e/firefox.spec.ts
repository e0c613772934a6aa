import { execFileSync } from 'node:child_process';
import puppeteer from 'puppeteer-core';
import { FIREFOX } from './support/browsers';
import { drive, expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { WEB_APP } from './support/samples';

test('the main journey in Firefox, then an archive, an index file and going offline', async ({ site, host }) => {
  const browser = await puppeteer.launch(FIREFOX);
  try {
    await journey(await browser.newPage(), site, host);
  } finally {
    await browser.close();
  }
});

async function journey(page, site, host) {
  const app = drive(page);
  const source = new TestRepo(WEB_APP);
  await page.goto(site.url);
  const find = (selector, text = '') => page.locator(text ? `${selector}::-p-text(${text})` : selector);
  await find('[aria-label="Git repository URL"]').fill(host.serve(source));
  await page.keyboard.press('Enter');
  await find('.repo ', 'Up to date').wait();
  const [{ id }] = await app.repos();
  expect((await app.settled(id, { fully: true })).index.cardsPending).toBe(0);
  expect((await app.paths('automobile storage'))[0]).toBe('src/garage.py');
  expect(await app.paths('/sign\\w+\\(value/')).toEqual(['src/session.js']);

  await find('[aria-label="Search code"]').click();
  await page.keyboard.type('where is the session cookie signed');
  await find('[aria-busy="false"] article ', 'forge').click();
  await find('.chosen-line').wait();

  source.commit({ 'src/refund.js': 'export function refundOrder() {}\n' });
  await find('[aria-label="Close file"]').click();
  await find('[aria-label="Repo actions"]').click();
  await find('[role=menu] ', 'Check now').click();
  await find('.repo ', '1 commit behind').wait();
  await find('.repo ', 'Update').click();
  await find('.repo ', 'Up to date').wait();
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
  expect((await app.paths('automobile storage', { repoId: id }))[0]).toBe('src/garage.py');
}
