/** Runs `tidemark search` inside the daemon, for a client that has sent only its arguments. */
import { resolve } from 'node:path';
import { Command } from 'commander';
import { hasCode, toFailure } from '../core/errors';
import type { CommandRunner } from '../daemon/owner';
import { Shell } from './commands/output';
import { type SearchOptions, searchIn } from './commands/search';
import { withJson, withSearchArguments } from './search-command';
import { Session } from './session';
import { folderTarget, isUrl } from './target';
import { FAILED } from './terminal';

/** A URL needs the client's token and proxies. Help and bad arguments are left to the client too. */
function parse(args: string[], folder: string) {
  const command = withSearchArguments(withJson(new Command())).exitOverride();
  try {
    command.configureOutput({ writeOut() {}, writeErr() {} }).parse(args.slice(1), { from: 'user' });
    const [query, sources]: [string, string[]] = command.processedArgs as never;
    if (sources.some((source) => source === '' || isUrl(source))) return undefined;
    const targets = sources.map((source) => folderTarget(resolve(folder, source)));
    return { query, sources, targets, options: command.opts<SearchOptions>() };
  } catch {
    return undefined;
  }
}

export const searchInDaemon: CommandRunner = async (
  { args, folder, environment, ...terminal },
  { connect, notice, signal },
) => {
  const asked = parse(args, folder);
  if (!asked) return undefined;
  let output = '';
  const shell = new Shell({
    ...terminal,
    write(text) {
      output += text;
    },
    notice,
    openSession: () => new Session([], notice, { connect, environment }),
  });
  const leave = (): Promise<void> => shell.close();
  signal.addEventListener('abort', leave);
  try {
    const code = await searchIn(shell, asked, asked.options);
    return { code, output };
  } catch (error) {
    // The client then starts another daemon.
    if (hasCode(error, 'interrupted', 'cancelled')) return undefined;
    shell.sayFailure(toFailure(error));
    return { code: FAILED, output };
  } finally {
    await leave();
  }
};
