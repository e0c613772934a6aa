/**
 * Each fault calls `work`, which starts updates and searches and returns in the middle of them, with the promise of their end.
 * When the fault returns it is over. `losesData` lets the app say that something is lost, where it must otherwise answer.
 */

import { clearTable } from '../support/databases';
import { drive } from '../support/fixtures';
import { cutPack, isFetch } from '../support/servers';

const TABLES = ['snapshotRoots', 'treeNodes', 'segmentFiles', 'vectorFiles', 'missing', 'fileStats'];

const eviction =
  (evict) =>
  async ({ browser, random, work }) => {
    const { ended } = await work();
    const what = await evict(browser.page, random);
    await ended;
    // What is still in memory would hide the loss.
    if (random.below(3) > 0) await browser.page.reload();
    return { what, losesData: true };
  };

const deleteDatabases = (page, pattern) =>
  page.evaluate(async (pattern) => {
    for (const { name } of (await indexedDB.databases()).filter(({ name }) => name.match(pattern)))
      await new Promise((resolve) => indexedDB.deleteDatabase(name).addEventListener('success', resolve));
  }, pattern);

export const FAULTS = {
  async 'browser killed'({ browser, work }) {
    await work();
    await browser.kill();
    await browser.launch();
  },

  async 'tab reloaded'({ browser, work }) {
    await work();
    await browser.page.reload();
  },

  async 'worker crashed'({ browser, random, work }) {
    const what = random.pick(['engine', 'analyser', 'search']);
    const { ended } = await work();
    const victims = browser.page.workers().filter((worker) => worker.url().includes(what));
    await Promise.allSettled(victims.map((worker) => worker.evaluate(() => self.close())));
    await ended;
    return { what };
  },

  async 'connection cut'({ host, random, work }) {
    const share = random.below(100) / 100;
    host.intercept = (_request, response, body) => void (isFetch(body) && cutPack(response, share));
    await (await work()).ended;
    host.intercept = undefined;
  },

  async 'quota reached'({ browser: { context, page, origin }, random, work }) {
    // Chromium remembers how much room there was, until the site's databases have been closed for two seconds.
    await page.goto(`${origin}/icon.svg`);
    await page.waitForTimeout(3000);
    const cdp = await context.newCDPSession(page);
    const { usage } = await cdp.send('Storage.getUsageAndQuota', { origin });
    await cdp.send('Storage.overrideQuotaForOrigin', {
      origin,
      quotaSize: random.pick([1, usage + random.below(40_000)]),
    });
    await page.goto(origin);
    await (await work()).ended;
    await cdp.send('Storage.overrideQuotaForOrigin', { origin });
    await cdp.detach();
  },

  'table evicted': eviction((page, random) => clearTable(page, random.pick(TABLES))),

  'database evicted': eviction((page) => deleteDatabases(page, '^tidemark$')),

  'clone evicted': async (setting) => ({
    ...(await eviction((page) => deleteDatabases(page, '^tidemark-git'))(setting)),
    losesData: false,
  }),

  async 'cache evicted'({ browser: { page }, random, work }) {
    const what = random.pick(['tidemark-assets', 'tidemark-shell']);
    await work();
    await page.evaluate(async (what) => {
      for (const name of await caches.keys()) if (name.startsWith(what)) await caches.delete(name);
    }, what);
    await page.reload();
    return { what };
  },

  async 'two tabs'({ browser, random, work }) {
    const [first, second] = [browser.page, await browser.context.newPage()];
    await second.goto(browser.origin);
    const [, { ended }] = await Promise.all([work(drive(first)), work(drive(second))]);
    const what = random.pick(['both finish', 'one closes']);
    if (what === 'both finish') await ended;
    await first.close();
    browser.use(second);
    return { what };
  },
};
