/** The commands and their arguments. Each imports its code lazily, since start-up is most of its time when the daemon is already running. */
import type { AddressInfo } from 'node:net';
import { Argument, Command, CommanderError, Option } from 'commander';
import { toFailure } from '../core/errors';
import { SITE_FOLDER, VERSION } from '../daemon/installation';
import { shell } from './commands/output';
import { RELATIONS } from './questions/explore';
import { count, withJson, withSearchArguments } from './search-command';
import { exit, FAILED, wantsColour } from './terminal';
import { setColour } from './text/paint';

// Standard output is reserved for results and MCP messages, so libraries' logs go to standard error.
console.log = console.error;
console.info = console.error;
// Without a daemon, the engine's background work runs in this process.
process.on('unhandledRejection', (error) => console.error(error));

async function finish(code: number): Promise<void> {
  await shell.close();
  exit(code);
}

const program = new Command('tidemark')
  .description('Code search that always knows how fresh it is.')
  .version(VERSION)
  .showHelpAfterError()
  .exitOverride();

/** `run` gets the command's arguments and then its options, and gives its exit code. */
// biome-ignore lint/suspicious/noExplicitAny: Commander does not type what it has parsed
function command(usage: string, description: string, run: (...args: any[]) => Promise<number>): Command {
  return withJson(program.command(usage).description(description)).action(async (...args) => {
    setColour(wantsColour());
    await finish(await run(...args));
  });
}
const source = (): Argument => new Argument('[source]', 'a folder or a git URL').default('.');
const checkout = (): Argument => new Argument('[source]', 'a folder or a git URL (default: this whole checkout)');
const [indexes, code, history, daemon] = [
  () => import('./commands/indexes'),
  () => import('./commands/code'),
  () => import('./commands/history'),
  () => import('./commands/daemon'),
] as const;

withSearchArguments(
  command(
    'search',
    'search by meaning, name, "phrase" or /regex/, or for an error; - reads it from standard input',
    async (query, sources, options) => (await import('./commands/search')).search(query, sources, options),
  ),
);

const withSymbolOptions = (base: Command): Command =>
  base
    .addArgument(checkout())
    .option('--file <PATH>', 'among namesakes, the one that this file defines or uses')
    .option('--line <N>', 'on this line of the file', count);

withSymbolOptions(
  command('def <symbol>', 'say where a name, or Class.method, is defined', async (symbol, typed, options) =>
    (await code()).showSymbol(symbol, typed, { ...options, relation: options.body ? 'source' : 'definition' }),
  ),
).option('--body', 'print its source');

withSymbolOptions(
  command('refs <symbol>', 'list every line that has a name, by how it uses it', async (symbol, typed, options) =>
    (await code()).showSymbol(symbol, typed, options),
  ),
)
  .addOption(new Option('--relation <relation>', 'what to list').choices(RELATIONS).default('references'))
  .option('--to <symbol>', 'for the relation path: the symbol to reach');

command('outline', 'list what a file defines, or what a folder holds', async (path, typed, options) =>
  (await code()).outline(path, typed, options),
)
  .argument('[path]', 'in the source', '.')
  .addArgument(source());

command('changes', 'list changed symbols, what they break or affect, and the tests to run', async (typed, options) =>
  (await code()).changes(typed, options),
)
  .addArgument(checkout())
  .option('--against <REV>', 'since the merge base with this, and not only what is uncommitted');

const withHistoryOptions = (base: Command): Command =>
  base
    .option('--at <REV>', 'from this branch, tag or commit, and not from the index')
    .option('--deep', 'download the history even if that is large');

withHistoryOptions(
  command('log', 'list the commits of a repo, a path, a symbol or some lines', async (typed, options) =>
    (await history()).log(typed, options),
  ),
)
  .addArgument(source())
  .option('--path <PATH>', 'a file or a folder in it')
  .option('--lines <FROM,TO>', 'only these lines of the file')
  .option('--symbol <NAME>', 'only the lines of this symbol')
  .option('--limit <N>', 'most commits', Number, 20);

withHistoryOptions(
  command('blame <file>', 'say which commit each line of a file comes from', async (file, typed, options) =>
    (await history()).blame(file, typed, options),
  ),
).addArgument(checkout());

command('index', 'build or update an index', async (typed, options) => (await indexes()).index(typed, options))
  .addArgument(source())
  .option('--out <FILE>', 'also write an index file for the app to import')
  .option('--force', 'rebuild it from every file')
  .option('--no-cards', 'do not wait for the file cards');

command('status', 'say how fresh an index is; exits 1 when stale, 2 when unknown', async (typed, options) =>
  (await indexes()).status(typed, options),
).addArgument(source());

command('files', 'list the files, and why any is left out', async (typed, options) =>
  (await indexes()).files(typed, options),
).addArgument(source());

command('skipped', 'list only the files that are left out', async (typed, options) =>
  (await indexes()).files(typed, { ...options, skipped: true }),
).addArgument(source());

command('list', 'list the indexed folders and URLs', async (options) => (await indexes()).list(options));

command('remove', 'delete an index, and those of its sub-folders', async (typed, options) =>
  (await indexes()).remove(typed, options),
).addArgument(source());

command('open [folder]', 'open the app on the indexes that the command has', async (folder, options) =>
  (await daemon()).open(folder, options),
).option('--no-browser', 'only print its address');

command('stop', 'end the daemon; the next command starts another', async (options) => (await daemon()).stop(options));

command('hook', 'print a git hook and an agent hook that refresh the index', async (kind, options) =>
  (await import('./commands/hook')).hook(kind, options),
).addArgument(new Argument('[kind]').choices(['git', 'agent']));

program
  .command('mcp')
  .description('run an MCP server on standard input and output')
  .action(async () => {
    await (await import('./mcp/server')).serveMcp();
    await finish(0);
  });

program
  .command('serve')
  .description('serve the app that keeps its indexes in the browser, and its git relay; or a team’s index')
  .option('--port <N>', 'the port; each port has its own repos', process.env.PORT)
  .option('--public', 'serve other people, behind your own domain; the relay then passes only to listed git hosts')
  .addOption(
    new Option('--team <FILE>', 'index the repos that this file lists, and serve them to a team').conflicts('public'),
  )
  .option('--data <FOLDER>', 'with --team, where the indexes are kept (default: ~/.cache/tidemark/team)')
  .option('--listen <address>', 'with --public or --team, the address to listen on (default: 127.0.0.1)')
  .action(async (options) => {
    const { port, listen, public: isPublic, team, data } = options;
    const { parsePort, serveApp } = await import('./serve');
    if (data !== undefined && team === undefined)
      throw new Error('--data needs --team. Without it, the indexes are kept in the browser.');
    const server = await (team === undefined
      ? serveApp(SITE_FOLDER, parsePort(port), { publicWith: isPublic && process.env, address: listen })
      : (await import('./serve-team')).serveTeam(options));
    // A container's first process (PID 1) ignores these signals unless it handles them.
    for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => process.exit(0));
    // A server's output is only a log, so it goes on serving if that cannot be written.
    process.stdout.removeAllListeners('error').on('error', () => {});
    process.stdout.write(`Tidemark is running at http://localhost:${(server.address() as AddressInfo).port}/\n`);
  });

// Without an explicit `argv`, Commander would parse it as an Electron app's when an editor's Node runs this.
program.parseAsync(process.argv).catch((error: unknown) => {
  if (!(error instanceof CommanderError)) shell.sayFailure(toFailure(error));
  return finish(error instanceof CommanderError && error.exitCode === 0 ? 0 : FAILED);
});
