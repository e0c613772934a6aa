import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

/** The one that the variable names, or else the first of those names on PATH. */
export function findProgram(variable, names) {
  const { [variable]: given, PATH = '' } = process.env;
  const onPath = names.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = (given ? [given] : onPath).find(existsSync);
  if (found) return found;
  throw new Error(
    `${names[0]} was not found ${given ? `at ${given}` : 'on PATH'}. Install it, or set ${variable} to its path.`,
  );
}

export const LAUNCH = {
  executablePath: findProgram('CHROMIUM_PATH', [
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
