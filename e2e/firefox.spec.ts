import { expect, firefox } from '@playwright/test';
import { findBrowser } from './support/chromium';
import { drive, pasteUrl, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { WEB_APP } from './support/samples';

test('the main journey in Firefox', async ({ site, host }) => {
  // Over WebDriver BiDi, which needs no special build of the browser.
  const context = await firefox.launchPersistentContext(tempFolder(), {
    channel: 'moz-firefox',
    executablePath: findBrowser('Firefox', 'FIREFOX_PATH', ['firefox-esr', 'firefox']),
    args: [],
    serviceWorkers: 'allow',
    firefoxUserPrefs: { 'network.dns.forceResolve': '127.0.0.1' },
  });
  const page = await context.newPage();
  const app = drive(page);
  const source = new TestRepo(WEB_APP);
  await page.goto(site.url);
  await pasteUrl(page, host.serve(source));
  await expect(page.getByText('Up to date')).toBeVisible();
  await context.close();
});
