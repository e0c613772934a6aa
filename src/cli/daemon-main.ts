/** The daemon's entry point. It tells the command that started it when it is listening, or why it failed. */
import { toFailure } from '../core/errors';
import { cacheFolder } from '../daemon/installation';
import { Owner } from '../daemon/owner';
import { searchInDaemon } from './search-in-daemon';

/** This delay lets the last messages reach the clients before the process exits. */
const EXIT_DELAY_MS = 50;

process.title = 'tidemark daemon';
// A log on a full disk must not end the daemon, as an error event without a listener would.
process.stderr.on('error', () => {});
// One client's fault must not end the others' work.
process.on('unhandledRejection', (error) => console.error(error));

async function run(): Promise<void> {
  const claiming = Owner.claim(cacheFolder(), searchInDaemon);
  const failure = await claiming.then(() => null, toFailure);
  await new Promise((resolve) => process.send?.({ failure }, resolve) ?? resolve(null));
  const owner = failure ? undefined : await claiming;
  for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP']) process.on(signal, () => owner?.leave('it was told to end'));
  await owner?.left;
}

void run().finally(() => setTimeout(() => process.exit(), EXIT_DELAY_MS));
