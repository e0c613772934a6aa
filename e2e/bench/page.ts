/** What the user's own thread pays. */
import { readFileSync } from 'node:fs';
import { gzipSync } from 'node:zlib';
import { pasteUrl } from '../support/fixtures';
import { report } from './session';

export async function benchPage({ page, host }, source) {
  const loaded = await page.evaluate(() =>
    performance.getEntriesByType('resource').map(({ name }) => new URL(name).pathname),
  );
  const scripts = loaded
    .filter((path) => path.endsWith('.js') && !/engine-|search-/.test(path))
    .map((path) => `dist${path}`);
  const engine = page
    .workers()
    .map((worker) => `dist${new URL(worker.url()).pathname}`)
    .filter((path) => path.includes('engine'));
  const gzipped = (paths) => paths.reduce((total, path) => total + gzipSync(readFileSync(path)).length, 0) / 1024;
  report('gzipped script before the first screen', gzipped(scripts), 'KB');
  report('the engine worker, which loads beside it', gzipped(engine), 'KB');

  await page.evaluate(() => {
    window.longTasks = [];
    new PerformanceObserver((list) =>
      window.longTasks.push(...list.getEntries().map(({ duration }) => duration)),
    ).observe({ type: 'longtask' });
  });
  await page.evaluate(() => {
    addEventListener('submit', () => performance.mark('pasted'), { capture: true, once: true });
    new MutationObserver(
      (_, observer) => document.querySelector('article') && performance.mark('hits') && observer.disconnect(),
    ).observe(document.body, { childList: true, subtree: true });
  });
  await pasteUrl(page, host.serve(source));
  const box = page.getByLabel('Search code');
  for (let round = 0; round < 2 || !(await page.getByText('Up to date').isVisible()); round++) {
    await box.fill('');
    await box.pressSequentially('where is the dev server config resolved', { delay: 110 });
  }
  report(
    'from the URL to the first hits on screen',
    await page.evaluate(() => performance.measure('', 'pasted', 'hits').duration / 1000),
    's',
  );
  const tasks = await page.evaluate(() => window.longTasks);
  report('longest main-thread task while indexing and typing', Math.max(0, ...tasks), 'ms');
  report('tasks over 100 ms', tasks.filter((ms) => ms > 100).length);
}
