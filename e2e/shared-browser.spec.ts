/** The fixtures' own promise: nothing that a test does to its browser reaches the next test. */
import { expect } from '@playwright/test';
import { test } from './support/retries';
import { SharedBrowser } from './support/shared-browser';

async function kill(browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send('SystemInfo.getProcessInfo');
  process.kill(processInfo.find(({ type }) => type === 'browser').id, 'SIGKILL');
}

test.describe.configure({ retries: 0 });

test('a browser is used again with no page left open, and replaced once it has died', async ({ playwright }) => {
  const shared = new SharedBrowser(() => playwright.chromium.launch());
  const first = (await shared.openProfile()).browser();
  await first.newPage();
  await shared.closeProfiles();
  expect(first.contexts()).toEqual([]);
  expect((await shared.openProfile()).browser()).toBe(first);

  await kill(first);
  await shared.closeProfiles();
  const second = (await shared.openProfile()).browser();
  await shared.closeProfiles();
  await kill(second);
  const profile = await shared.openProfile();
  expect(new Set([first, second, profile.browser()]).size).toBe(3);
  expect(await profile.pages()[0].evaluate(() => 1 + 1)).toBe(2);
  await shared.close();
});
