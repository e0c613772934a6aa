import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The first of `programs` is Debian's name for it. */
export function findBrowser(name, variable, programs) {
  const { [variable]: given, PATH = '' } = process.env;
  const candidates = given
    ? [given]
    : programs.flatMap((program) => PATH.split(delimiter).map((folder) => join(folder, program)));
  const found = candidates.find(existsSync);
  if (found) return found;
  throw new Error(
    `${name} was not found ${given ? `at ${given}` : 'on PATH'}. Install it (on Debian: apt-get install ${programs[0]}), or set ${variable} to its binary.`,
  );
}

export const LAUNCH = {
  executablePath: findBrowser('Chromium', 'CHROMIUM_PATH', [
    'chromium',
    'chromium-browser',
    'google-chrome',
    'google-chrome-stable',
  ]),
  // No test may reach a public host, even by mistake.
  args: [
    '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost, EXCLUDE 127.0.0.1',
    '--disable-quic',
    '--disable-background-networking',
    '--disable-component-update',
  ],
};
