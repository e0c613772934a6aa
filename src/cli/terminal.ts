/** This process's standard streams, and its end. */
export const FAILED = 2;

export function handleOutputErrors(): void {
  process.stdout.on('error', ({ code }) => {
    // A reader such as `head` may close the pipe early, which is not a failure.
    if (code !== 'EPIPE') process.stderr.write(`tidemark: Cannot write the output (${code}).\n`);
    process.exit(code === 'EPIPE' ? 0 : FAILED);
  });
  // Standard error can be a log on a full disk, and an error event without a listener would end the process.
  process.stderr.on('error', () => {});
}

export function wantsColour({ env, stdout } = process): boolean {
  const isForced = Boolean(env.FORCE_COLOR) && !/^(0|false)$/.test(env.FORCE_COLOR ?? '');
  return !env.NO_COLOR && (isForced || (stdout.isTTY === true && env.TERM !== 'dumb'));
}

/** The wait lets a failed write reach the error handler before the process exits. */
export function exit(code: number): void {
  process.stdout.write('', () => setImmediate(() => process.exit(code)));
}
