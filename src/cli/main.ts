/**
 * The command's entry. Start-up is most of a search's time, so a search is handed to a running daemon before any other
 * code is loaded. Whatever the daemon does not answer is run here.
 */
import { existsSync } from 'node:fs';
import { type CommandReply, type CommandRequest, patternEnvironment } from '../daemon/command-protocol';
import { cacheFolder, isDaemonOff, RELEASE } from '../daemon/installation';
import { findOwner, runFolder } from '../daemon/socket';
import { exit, handleOutputErrors, wantsColour } from './terminal';

/** A daemon that has not begun by then is busy or hung. The whole command knows what to say about that. */
const BEGIN_WITHIN_MS = 2000;

/** Gives the exit code, or undefined if the daemon has printed no result. */
async function askDaemon(args: string[]): Promise<number | undefined> {
  const reached = existsSync(cacheFolder()) ? await findOwner(runFolder(cacheFolder())) : undefined;
  if (!reached) return undefined;
  const { channel } = reached;
  const request: CommandRequest = {
    release: RELEASE,
    args,
    folder: process.cwd(),
    environment: patternEnvironment(),
    hasColour: wantsColour(),
    showsProgress: process.stderr.isTTY === true,
  };
  channel.send(Buffer.from(JSON.stringify(request)));
  return new Promise((resolve) => {
    const timer = setTimeout(channel.close, BEGIN_WITHIN_MS);
    const onReply = (message: Uint8Array): void => {
      const { notice, output, code }: CommandReply = JSON.parse(String(message));
      clearTimeout(timer);
      if (notice) process.stderr.write(notice);
      if (output) process.stdout.write(output);
      if (code !== undefined) resolve(code);
    };
    channel.receive(onReply, () => resolve(void clearTimeout(timer)));
  });
}

async function run(): Promise<void> {
  handleOutputErrors();
  const args = process.argv.slice(2);
  // Standard input and a provider's key stay with this process.
  const isPlainSearch = args[0] === 'search' && !args.includes('-') && !process.env.EMBEDDING_PROVIDER;
  const code = isPlainSearch && !isDaemonOff() ? await askDaemon(args).catch(() => undefined) : undefined;
  if (code === undefined) await import('./program');
  else exit(code);
}

void run();
