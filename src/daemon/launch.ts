import { spawn } from 'node:child_process';
import { closeSync, openSync, statSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { type Failure, TidemarkError } from '../core/errors';
import { AS_NODE, DAEMON_SCRIPT } from './installation';

/** The daemon inherits only these variables. Keys, tokens and proxies stay with each client. */
const INHERITED =
  /^(PATH|HOME|LANG|LC_\w+|TZ|TMPDIR|NODE_(OPTIONS|EXTRA_CA_CERTS|TLS_REJECT_UNAUTHORIZED)|SSL_CERT_\w+|TIDEMARK_IDLE_SECONDS|SystemRoot|USERPROFILE|TEMP)$/i;
/** By default glibc gives each thread an arena, and keeps there the large buffers that the thread has freed. */
const ALLOCATOR = { MALLOC_MMAP_THRESHOLD_: '1048576', MALLOC_ARENA_MAX: '2' };
const LONGEST_LOG = 2 ** 20;

function openLog(path: string): number | undefined {
  try {
    const { size = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
    return openSync(path, size > LONGEST_LOG ? 'w' : 'a', 0o600);
  } catch {
    // The daemon must still start on a full disk, so it runs without a log.
    return undefined;
  }
}

/** Resolves when the new daemon is listening, or has found that another one is. */
export function launchDaemon(cache: string): Promise<void> {
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  const log = openLog(join(cache, 'daemon.log'));
  const daemon = spawn(process.execPath, [DAEMON_SCRIPT], {
    cwd: parse(cache).root,
    env: { ...Object.fromEntries(inherited), ...AS_NODE, ...ALLOCATOR, XDG_CACHE_HOME: dirname(dirname(cache)) },
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', log ?? 'ignore', 'ipc'],
  });
  if (log !== undefined) closeSync(log);
  return new Promise<void>((resolve, reject) => {
    daemon.on('error', reject).on('exit', () => resolve());
    daemon.on('message', ({ failure }: { failure: Failure | null }) =>
      failure ? reject(new TidemarkError(failure.code, failure.message)) : resolve(),
    );
  }).finally(() => {
    if (daemon.connected) daemon.disconnect();
    daemon.unref();
  });
}
