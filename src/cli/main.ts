import type { AddressInfo } from 'node:net';
import { Command, CommanderError, Option } from 'commander';
import { version } from '../../package.json';
import { toFailure } from '../core/errors';
import { printable } from '../core/wording';
import { SITE_FOLDER } from './codebase';
import { index, search, skipped, status } from './commands';
import { adviceOn } from './format';
import { blame, log } from './history';
import { parsePort, serveApp } from './serve';

const FAILED = 2;

// Standard output carries results or the protocol, and nothing that a library cares to say.
console.log = console.error;
console.info = console.error;

/** File cards would keep the process alive; they go on in the next run. */
function finish(code: number): void {
  process.stdout.write('', () => process.exit(code));
}

const program = new Command('tidemark')
  .description('Code search that always knows how fresh it is.')
  .version(version)
  .showHelpAfterError()
  .exitOverride();
const withJson = (name: string, description: string): Command =>
  program.command(name).description(description).option('--json', 'print JSON');

program
  .command('serve')
  .description('serve the app and its git relay')
  .option('--port <N>', 'the port; each port has its own repos', process.env.PORT)
  .action(async ({ port }) => {
    const server = await serveApp(SITE_FOLDER, parsePort(port));
    process.stdout.write(`Tidemark is running at http://localhost:${(server.address() as AddressInfo).port}/\n`);
  });

withJson('index', 'build or update an index in the cache')
  .argument('[source]', 'a folder or a git URL', '.')
  .option('--out <FILE>', 'also write an index file for the app to import')
  .option('--no-cards', 'do not wait for the file cards')
  .action(async (source, options) => finish(await index(source, options)));

withJson('search', 'update the index and search it; exits 1 when nothing is found, 2 when cut short')
  .argument('<query>')
  .argument('[source]', 'a folder or a git URL', '.')
  .option('--limit <N>', 'most hits', Number, 10)
  .addOption(new Option('--mode <mode>').choices(['hybrid', 'keyword', 'meaning']).default('hybrid'))
  .option('--weak', 'keep the hits that are much weaker than the best')
  .action(async (query, source, options) => finish(await search(query, source, options)));

const aboutHistory = (name: string, description: string): Command =>
  withJson(name, description)
    .option('--at <REV>', 'from this branch, tag or commit, and not from the index')
    .option('--deep', 'download the history even if that is large');

aboutHistory('log', 'list the commits of a repo, a path or some lines, through renames')
  .argument('[source]', 'a folder or a git URL', '.')
  .option('--path <PATH>', 'a file or a folder in it')
  .option('--lines <FROM,TO>', 'only these lines of the file')
  .option('--limit <N>', 'most commits', Number, 20)
  .action(async (source, options) => finish(await log(source, options)));

aboutHistory('blame', 'say which commit each line of a file comes from')
  .argument('<file>', 'its path in the source')
  .argument('[source]', 'a folder or a git URL', '.')
  .action(async (file, source, options) => finish(await blame(file, source, options)));

withJson('status', 'say how fresh the index is; exits 1 when stale, 2 when unknown')
  .argument('[source]', 'a folder or a git URL', '.')
  .action(async (source, options) => finish(await status(source, options)));

withJson('skipped', 'update the index and list the files that it leaves out, with the reasons')
  .argument('[source]', 'a folder or a git URL', '.')
  .action(async (source, options) => finish(await skipped(source, options)));

program
  .command('mcp')
  .description('run an MCP server on standard input and output')
  .action(async () => {
    await (await import('./mcp')).serveMcp(version);
    finish(0);
  });

program.parseAsync().catch((error: unknown) => {
  const failure = toFailure(error);
  if (!(error instanceof CommanderError)) console.error(`tidemark: ${printable(failure.message)}${adviceOn(failure)}`);
  finish(error instanceof CommanderError && error.exitCode === 0 ? 0 : FAILED);
});
