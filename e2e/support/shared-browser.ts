/**
 * One browser for all the tests of a worker. Chromium can crash as it disposes of a context, so a browser is trusted only
 * once it has opened the next test's page, and is replaced if it cannot.
 */
export class SharedBrowser {
  #launch;
  #browser;

  constructor(launch) {
    this.#launch = launch;
  }

  /** A new context with one blank page. */
  async openProfile() {
    const profile = this.#browser && (await this.#open().catch(() => undefined));
    if (profile) return profile;
    await this.close();
    this.#browser = await this.#launch();
    return this.#open();
  }

  /** A browser that fails to close them is ended, so that no page outlives its test. */
  async closeProfiles() {
    try {
      for (const context of this.#browser.contexts()) await context.close();
    } catch {
      await this.close();
    }
  }

  async close() {
    await this.#browser?.close();
    this.#browser = undefined;
  }

  async #open() {
    const context = await this.#browser.newContext();
    await context.newPage();
    return context;
  }
}
