/**
 * Firefox and WebKit as the system has them, behind the few calls that a journey needs. Playwright drives only its own
 * builds of those. `pick` resolves with an element, and runs in the page.
 */
import puppeteer from 'puppeteer-core';
import { findProgram } from '../support/browsers';
import { tempFolder } from '../support/git';
import { freePort } from '../support/servers';
import { startScreen } from './desktop';
import { startServer } from './programs';

const WINDOW = { width: 1400, height: 900 };

export async function firefox(preferences = {}) {
  const browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: findProgram('FIREFOX_PATH', ['firefox-esr', 'firefox']),
    defaultViewport: WINDOW,
    // Only addresses such as 127.0.0.1 can then be reached.
    extraPrefsFirefox: { 'network.dns.disabled': true, ...preferences },
  });
  const page = await browser.newPage();
  return {
    goto: (url) => page.goto(url),
    reload: () => page.reload(),
    evaluate: (run, argument) => page.evaluate(run, argument),
    click: async (pick, argument) => (await page.evaluateHandle(pick, argument)).click(),
    type: (text) => page.keyboard.type(text),
    screenshot: () => page.screenshot(),
    close: () => browser.close(),
  };
}

export async function webkit() {
  // WebKitGTK has no headless mode.
  const [screen, port, home] = [await startScreen(), await freePort(), tempFolder()];
  const origin = `http://127.0.0.1:${port}`;
  const stop = await startServer(
    `${origin}/status`,
    findProgram('WEBKIT_DRIVER_PATH', ['WebKitWebDriver']),
    [`--port=${port}`],
    {
      DISPLAY: screen.env.DISPLAY,
      HOME: home,
      XDG_CACHE_HOME: home,
      XDG_DATA_HOME: home,
    },
  );
  const send = async (path, body, method = 'POST') => {
    const { value } = await (await fetch(origin + path, { method, body: body && JSON.stringify(body) })).json();
    if (value?.error && value.stacktrace !== undefined) throw new Error(`${value.error}: ${value.message}`);
    return value;
  };
  const { sessionId } = await send('/session', { capabilities: { alwaysMatch: { timeouts: { script: 120_000 } } } });
  const call = (path, ...rest) => send(`/session/${sessionId}${path}`, ...rest);
  const evaluate = (run, argument) =>
    call('/execute/sync', { script: `return (${run})(arguments[0])`, args: [argument ?? null] });
  await call('/window/rect', WINDOW);
  return {
    goto: (url) => call('/url', { url }),
    reload: () => call('/refresh', {}),
    evaluate,
    click: async (pick, argument) => call(`/element/${Object.values(await evaluate(pick, argument))}/click`, {}),
    type: async (text) =>
      call(`/element/${Object.values(await evaluate(() => document.activeElement))}/value`, {
        text: text.replace('\n', '\uE007'),
      }),
    screenshot: async () => Buffer.from(await call('/screenshot', undefined, 'GET'), 'base64'),
    async close() {
      await call('', undefined, 'DELETE');
      stop();
      screen.stop();
    },
  };
}
