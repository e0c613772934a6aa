/** The list of hits does not move under its reader while a model loads. */
import { expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { WEB_APP } from './support/samples';

test.use({ cards: true });

const SENTENCE = 'who may enter the site';

/** Loads the page with the sentence, and notes each order in which it shows files. */
async function reopen(page, app, host, site) {
  const { id } = await app.index(host.serve(new TestRepo(WEB_APP)));
  await app.settled(id, { fully: true });
  await page.addInitScript(() => {
    window.orders = [];
    new MutationObserver(() => {
      const order = [...document.querySelectorAll('.results article header')]
        .map(({ textContent }) => textContent)
        .join();
      if (order && order !== window.orders.at(-1)) window.orders.push(order);
    }).observe(document, { childList: true, subtree: true });
  });
  return async () => {
    await page.goto(`${site.url}#${new URLSearchParams({ q: SENTENCE })}`);
    await page.reload();
    await expect(page.locator('.results article').first()).toBeVisible({ timeout: 30_000 });
  };
}

test('after a load, the first sentence keeps the order in which it is first shown', async ({
  page,
  app,
  host,
  site,
}) => {
  await (await reopen(page, app, host, site))();
  await app.prepare(undefined, { waitsForModels: true });
  const { hits } = await app.search(SENTENCE, { explain: true });
  expect(hits.flatMap(({ why }) => why.map(({ signal }) => signal))).toContain('card');
  await expect(page.getByText('while their model loads')).toHaveCount(0);
  expect(await page.evaluate(() => window.orders)).toHaveLength(1);
});

test('if the model is slow to load, its better order is offered and not forced', async ({
  page,
  context,
  app,
  host,
  site,
}) => {
  const load = await reopen(page, app, host, site);
  let release;
  const held = new Promise((resolve) => (release = resolve));
  await context.route('**/assets/model-*.js', (route) => held.then(() => route.continue()));
  await load();
  release();
  const offer = page.getByRole('button', { name: 'Show the better ranking' });
  await expect(offer).toBeVisible({ timeout: 30_000 });
  expect(await page.evaluate(() => window.orders)).toHaveLength(1);
  await offer.click();
  await expect.poll(() => page.evaluate(() => window.orders.length)).toBe(2);
});
