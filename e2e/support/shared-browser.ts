const watchingFolders = new WeakSet();

/**
 * Chromium sets up a folder's watcher at its lowest priority, on a busy machine over a minute late, and crashes if the
 * profile is gone by then. So a browser that was given a folder ends with its test.
 */
export const endAfterTest = (browser) => watchingFolders.add(browser);

/** One browser for the tests of a worker, each in a new profile. */
export class SharedBrowser {
  #launch;
  #browser;

  constructor(launch) {
    this.#launch = launch;
  }

  async openProfile() {
    this.#browser ??= await this.#launch();
    return this.#browser.newContext();
  }

  async closeProfiles() {
    if (watchingFolders.has(this.#browser)) return this.close();
    for (const context of this.#browser.contexts()) await context.close();
  }

  async close() {
    await this.#browser?.close();
    this.#browser = undefined;
  }
}
