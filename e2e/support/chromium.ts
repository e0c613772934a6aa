import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

function findChromium() {
  const { CHROMIUM_PATH, PATH = '' } = process.env;
  const candidates = CHROMIUM_PATH
    ? [CHROMIUM_PATH]
    : NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = candidates.find(existsSync);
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
