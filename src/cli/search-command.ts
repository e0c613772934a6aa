/** The arguments of `tidemark search`, which the daemon parses too. */
import { type Command, InvalidArgumentError, Option } from 'commander';

export function count(typed: string): number {
  if (!/^\d+$/.test(typed)) throw new InvalidArgumentError('It must be a whole number.');
  return Number(typed);
}

export const withJson = (base: Command): Command => base.option('--json', 'print JSON');

export const withSearchArguments = (base: Command): Command =>
  base
    .argument('<query>')
    .argument('[sources...]', 'folders or git URLs', ['.'])
    .option('--limit <N>', 'most hits, 10 by default, or most files', Number)
    .option('--offset <N>', 'pass over this many', count, 0)
    .option('-C, --context <N>', 'show this many lines around each matching line', count, 0)
    .option('-l, --files', 'list only the files')
    .option('-c, --count', 'list the files, each with its count')
    .addOption(new Option('--mode <mode>').choices(['hybrid', 'keyword', 'meaning']).default('hybrid'))
    .addOption(new Option('--read-as <kind>', 'a query has operators, and a text has none').choices(['query', 'text']))
    .option('--filter <FILTERS>', 'narrow a text, as with "path:src lang:go"')
    .option('--as-context <TOKENS>', 'print the best functions as Markdown, within this budget', count)
    .addHelpText('after', '\nPut -- before a query that starts with a dash: tidemark search -- -Wall')
    .option('--weak', 'keep the hits that are much weaker than the best');
