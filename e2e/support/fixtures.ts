import { test as base } from '@playwright/test';
import sirv from 'sirv';
import { endDaemons } from './command';
import { gitHost, listen } from './servers';
import { endAfterTest, SharedBrowser } from './shared-browser';
import { endTeams } from './team';

export { expect } from '@playwright/test';

/** A `sitePath` at which the app shares its origin, so it keeps no token and asks before it indexes private code. */
export const SUB_PATH = '/tools/tidemark';

/** Ends a title, to put one case of several in `npm test`. */
export const quickIf = (isQuick) => (isQuick ? ' @quick' : '');

export const test = base.extend({
  sharedBrowser: [
    async ({ playwright }, use) => {
      const shared = new SharedBrowser(() => playwright.chromium.launch());
      await use(shared);
      await shared.close();
    },
    { scope: 'worker' },
  ],
  context: async ({ sharedBrowser }, use) => {
    await use(await sharedBrowser.openProfile());
    await sharedBrowser.closeProfiles();
  },
  /** For further profiles, which are closed with the test's own. */
  chromium: ({ context }, use) => use(context.browser()),
  sitePath: ['', { option: true }],
  /** The production build on a plain static host. Set `intercept` to answer in its place. */
  site: async ({ sitePath }, use) => {
    const files = sirv('dist', { maxAge: 600 });
    const site = { requests: [], intercept: undefined };
    const server = await listen((request, response) => {
      site.requests.push(request.url);
      if (!request.url.startsWith(`${sitePath}/`)) return response.writeHead(404).end();
      request.url = request.url.slice(sitePath.length);
      if (!site.intercept?.(request, response)) files(request, response);
    });
    await use(Object.assign(site, server, { url: `${server.origin}${sitePath}/` }));
    server.close();
  },
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
  host: async ({}, use) => {
    const host = await gitHost();
    await use(host);
    host.close();
  },
  daemons: [
    // biome-ignore lint/correctness/noEmptyPattern: as above
    ({}, use) => use().then(endDaemons).then(endTeams),
    { auto: true },
  ],
  /** File cards load the transformer, which takes longer than most tests do. */
  cards: [false, { option: true }],
  /** The app, open in a fresh profile. */
  app: async ({ page, site, cards }, use) => {
    await page.goto(site.url);
    if (!cards) await drive(page).setPreferences({ cardsPaused: true });
    await use(drive(page));
  },
  /**
   * Gives the app a checked index of a URL that was built in this process, where the parsers are already loaded. It is for
   * tests of the interface: the page has built nothing and has no clone. Other tests call `app.index`.
   */
  seed: ({ page, app }, use) =>
    use(async (url) => {
      // The benchmarks import this module too, and have no use for an engine.
      const { service, index } = await (await import('./engine')).startEngine();
      const file = await service.exportIndex((await index(url)).id);
      const { id } = await page.evaluate(
        (base64) =>
          window.tidemark.importIndex(new Blob([Uint8Array.from(atob(base64), (char) => char.charCodeAt(0))])),
        Buffer.from(await file.arrayBuffer()).toString('base64'),
      );
      await app.check(id);
      return app.settled(id);
    }),
});

/** `window.tidemark` as seen from a test, with two shorthands. */
export function drive(page) {
  const call = async (name, ...args) => {
    const { value, error } = await page.evaluate(
      ([name, args]) =>
        window.tidemark[name](...args).then(
          (value) => ({ value }),
          ({ code, message }) => ({ error: { code, message } }),
        ),
      [name, args],
    );
    if (error) throw Object.assign(new Error(error.message), error);
    return value;
  };
  const shorthands = {
    // biome-ignore lint/suspicious/noThenProperty: keeps `await` from taking the proxy for a promise
    then: undefined,
    index: async (url, options = {}) => call('settled', (await call('addRemote', { url, ...options })).id),
    paths: async (...args) => [...new Set((await call('search', ...args)).hits.map(({ path }) => path))],
  };
  return new Proxy(shorthands, {
    get: (target, name) => (name in target ? target[name] : (...args) => call(name, ...args)),
  });
}

/** Headless Chromium has no picker, but a drop gives a real handle. */
export async function drop(page, path) {
  await page.getByRole('main').waitFor();
  endAfterTest(page.context().browser());
  const cdp = await page.context().newCDPSession(page);
  for (const type of ['dragEnter', 'dragOver', 'drop']) {
    await cdp.send('Input.dispatchDragEvent', {
      type,
      x: 700,
      y: 700,
      data: { items: [], files: [path], dragOperationsMask: 1 },
    });
  }
}

/** Resolves with the newest repo, once it is indexed. */
export async function dropAndIndex(page, path, { answer = undefined } = {}) {
  const app = drive(page);
  const builds = async () =>
    JSON.stringify(
      (await app.repos()).flatMap(({ index, lastBuild, freshness }) =>
        lastBuild || index ? [lastBuild?.startedAt, freshness.error] : [],
      ),
    );
  const before = await builds();
  await drop(page, path);
  if (answer) await page.getByRole('dialog').getByRole('button', { name: answer }).click();
  while ((await builds()) === before) await page.waitForTimeout(20);
  return app.settled((await app.repos()).at(-1).id);
}

export async function pasteUrl(page, url) {
  await page.getByLabel('Git repository URL').fill(url);
  await page.keyboard.press('Enter');
}

/** The first index that the app calls up to date at that commit. */
export const firstCurrentAt = (page, id, commit) =>
  page.evaluate(
    async ([id, commit]) => {
      for (;;) {
        const { index, freshness } = await window.tidemark.settled(id);
        if (index.commit === commit && freshness.state === 'current' && !freshness.isStale) return index;
        await new Promise((resolve) => setTimeout(resolve, 20));
      }
    },
    [id, commit],
  );

/** From the menu of that name within `scope`. */
export async function choose(scope, menu, item) {
  await scope.getByRole('button', { name: menu }).first().click();
  await (scope.page?.() ?? scope).getByRole('menuitem', { name: item, exact: true }).click();
}
