/** How many tokens a scripted agent reads until a wanted line is in view. docs/tokens.md has the method and the results. */
import { writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { groupBy, sum } from '../../../src/core/collections';
import { commandLine } from '../../support/command';
import { checkOut } from '../quality/indexing';
import { readLabels } from '../quality/sets';
import { showsWantedLine } from './answers';
import { plot } from './plot';
import { ripgrepAgents } from './ripgrep';

const BUDGETS = [500, 1500, 3000, 5000];
const DEFAULT_BUDGET = 1500;
const TOKENS_PER_HIT = 100;
const TASKS_PER_REPO = 50;
const LARGE_FROM_FILES = 1000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { clones: { type: 'string', default: '.' }, plot: { type: 'string' } },
});
const sets = positionals
  .flatMap((folder) => readLabels(folder, values.clones))
  .filter(({ style }) => style.endsWith('lines'));
if (sets.length === 0) {
  console.error(
    'Usage: npm run bench:tokens -- <labels folder with sets by line>... [--clones <folder>] [--plot <svg file>]   (needs ripgrep)',
  );
  process.exit(2);
}

const { agent, json } = commandLine();
const tasks = [];
for (const set of sets) {
  const path = checkOut(set);
  const { index } = await json('index', path);
  const { call, client } = await agent();
  for (const labels of set.queries.slice(0, TASKS_PER_REPO)) {
    const tidemark = async (maxTokens) => {
      const more = maxTokens === DEFAULT_BUDGET ? {} : { maxTokens, limit: maxTokens / TOKENS_PER_HIT };
      return call('search_code', { path, query: labels.query, ...more });
    };
    const solved = {};
    for (const [name, ask] of Object.entries({ Tidemark: tidemark, ...ripgrepAgents(path, labels.query) })) {
      solved[name] = [];
      for (const tokens of BUDGETS) solved[name].push(showsWantedLine(await ask(tokens), labels));
    }
    tasks.push({ size: index.files < LARGE_FROM_FILES ? 'Small repos' : 'Large repos', query: labels.query, solved });
  }
  await client.close();
  console.log(`${set.name}: ${index.files} files`);
}

const panels = {};
for (const [size, own] of groupBy(tasks, (task) => task.size)) {
  const sharesOf = (name) =>
    BUDGETS.map((_, at) => sum(own.map(({ solved }) => Number(solved[name][at]))) / own.length);
  const agents = Object.fromEntries(Object.keys(own[0].solved).map((name) => [name, sharesOf(name)]));
  panels[`${size}, ${own.length} tasks`] = agents;
  console.log(`\n| ${size}, ${own.length} tasks | ${BUDGETS.join(' | ')} |`);
  for (const [name, shares] of Object.entries(agents))
    console.log(`| ${name} | ${shares.map((share) => `${(100 * share).toFixed(0)}%`).join(' | ')} |`);
  const at = BUDGETS.indexOf(DEFAULT_BUDGET);
  const wins = own.filter(
    ({ solved: { Tidemark, ...others } }) => !Tidemark[at] && Object.values(others).some((one) => one[at]),
  );
  console.log(
    `Only ripgrep solves ${wins.length} within ${DEFAULT_BUDGET} tokens, such as:`,
    wins.slice(0, 8).map(({ query }) => query),
  );
}
if (values.plot) writeFileSync(values.plot, plot(BUDGETS, panels));
process.exit();
