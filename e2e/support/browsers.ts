import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const { CHROMIUM_PATH, FIREFOX_PATH, PATH = '' } = process.env;

function findProgram(given, names) {
  return (given ? [given] : names.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)))).find(
    existsSync,
  );
}

function findChromium() {
  const found = findProgram(CHROMIUM_PATH, ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable']);
  if (found) return found;
  throw new Error(
    `Chromium was not found ${CHROMIUM_PATH ? `at ${CHROMIUM_PATH}` : 'on PATH'}. Install it (on Debian: apt-get install chromium), or set CHROMIUM_PATH to a Chromium or Chrome binary.`,
  );
}

export const LAUNCH = {
  executablePath: findChromium(),
  // No test may reach a public host, even by mistake.
  args: [
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
  ],
};

/** For Puppeteer: Playwright drives only its own build of Firefox, or one newer than Debian's. */
export const FIREFOX = {
  browser: 'firefox',
  executablePath: findProgram(FIREFOX_PATH, ['firefox-esr', 'firefox']),
  defaultViewport: { width: 1400, height: 900 },
  // Only addresses such as 127.0.0.1 can then be reached.
  extraPrefsFirefox: { 'network.dns.disabled': true },
};
