import { once } from 'node:events';
import { chromium } from '@playwright/test';
import { LAUNCH } from '../support/browsers';
import { drive } from '../support/fixtures';
import { tempFolder } from '../support/git';

/** One profile on disk, which outlives the Chromium that has it open. */
export class Browser {
  #profile = tempFolder('profile');

  constructor(origin) {
    this.origin = origin;
  }

  async launch() {
    this.context = await chromium.launchPersistentContext(this.#profile, {
      ...LAUNCH,
      viewport: { width: 1400, height: 900 },
    });
    // tsx wraps named functions in a helper that the page lacks.
    await this.context.addInitScript('globalThis.__name = (value) => value');
    await this.use(this.context.pages()[0]).goto(this.origin);
  }

  use(page) {
    this.page = page;
    this.app = drive(page);
    return page;
  }

  async kill() {
    const cdp = await this.context.browser().newBrowserCDPSession();
    const { processInfo } = await cdp.send('SystemInfo.getProcessInfo');
    const closed = once(this.context, 'close');
    process.kill(processInfo.find(({ type }) => type === 'browser').id, 'SIGKILL');
    await closed;
  }
}
