/** Scores the ranking of bug reports and long commit messages, and fits its weights. docs/ranking.md has the method. */
import { parseArgs } from 'node:util';
import { outermostFunctions } from '../../../src/core/chunking/functions';
import { groupBy, sum } from '../../../src/core/collections';
import { REPORT_SIGNALS } from '../../../src/core/rank/report-signals';
import { openIndexes } from './indexes';
import { bugReports, changedLines, commitMessages } from './report-sets';
import { crossValidated, fitWeights } from './softmax';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    clones: { type: 'string', default: '.' },
    cache: { type: 'string', default: '.cache/pasted' },
    instances: { type: 'string' },
    ids: { type: 'string' },
    fit: { type: 'boolean' },
  },
});
const reports = [
  ...(values.instances ? bugReports(values.instances, values.ids) : []),
  ...positionals.flatMap((repo) => commitMessages(values.clones, repo)),
];
if (reports.length === 0) {
  console.error(
    'Usage: npm run bench:reports -- [--instances JSON --ids FILE] [OWNER/REPO]... --clones FOLDER [--fit]',
  );
  process.exit(2);
}

async function ask({ service }, repoId, { text, patch }) {
  const functions = new Map();
  const functionsOf = async (path) => {
    const { definitions = [] } = await service.readFile(repoId, path).catch(() => ({}));
    return functions.get(path) ?? functions.set(path, outermostFunctions(definitions)).get(path);
  };
  const keysOf = async (path, first, last) =>
    (await (functions.get(path) ?? functionsOf(path)))
      .filter(({ startLine, endLine }) => startLine <= last && first <= endLine)
      .map(({ startLine }) => `${path}:${startLine}`);
  const changed = changedLines(patch);
  const targets = { files: [...changed.keys()], functions: [] };
  for (const [path, lines] of changed)
    for (const line of lines) targets.functions.push(...(await keysOf(path, line, line)));
  targets.functions = [...new Set(targets.functions)];
  const hitsFor = async (query, options) => {
    const rows = [];
    for (const { path, startLine, endLine, why } of (await service.search(query, { repoId, weak: true, ...options }))
      .hits) {
      const keys = await keysOf(path, startLine, endLine);
      rows.push({ path, why, keys: keys.length > 0 ? keys : [`${path}@${startLine}`] });
    }
    return rows;
  };
  return {
    targets,
    hits: await hitsFor(text, { limit: values.fit ? 1000 : 100, explain: true }),
    byTitle: await hitsFor(text.split('\n')[0].replace(/[^\p{L}\p{N}_]+/gu, ' '), { limit: 100, readAs: 'query' }),
  };
}

/** File in five, and function in ten. The latter is undefined if the fix edits no function. */
function metrics({ files, functions }, hits) {
  const first = (count, items) => [...new Set(items)].slice(0, count);
  const [five, ten] = [
    first(
      5,
      hits.slice(0, 100).map(({ path }) => path),
    ),
    first(
      10,
      hits.flatMap(({ keys }) => keys),
    ),
  ];
  return [
    files.every((path) => five.includes(path)),
    functions.length > 0 ? functions.every((key) => ten.includes(key)) : undefined,
  ];
}

const asked = [];
for (const [repo, own] of groupBy(reports, ({ repo }) => repo)) {
  const indexes = await openIndexes(values, repo);
  for (const report of own) asked.push({ ...report, ...(await ask(indexes, await indexes.at(report.commit), report)) });
}

const sets = groupBy(asked, ({ set }) => set);
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
function printRow(label, hitsOf) {
  const cells = [...sets.values()].map((own) => {
    const scores = own.map((one) => metrics(one.targets, hitsOf(one)));
    const mean = (column) => scores.flatMap((pair) => pair[column] ?? []);
    return [0, 1].map((column) => (sum(mean(column)) / mean(column).length).toFixed(2)).join(', ');
  });
  row(label, ...cells);
}
row('File in five, function in ten', ...[...sets].map(([set, { length }]) => `${set} (${length})`));
printRow('The whole text', ({ hits }) => hits);
printRow('Its title alone', ({ byTitle }) => byTitle);
if (values.fit) {
  const held = crossValidated(asked, REPORT_SIGNALS);
  printRow('Fitted without its own repo', (one) => held.get(one));
  const weights = fitWeights(asked, REPORT_SIGNALS);
  console.log(REPORT_SIGNALS.map(({ name }, k) => `${name} ${weights[k].toFixed(1)}`).join('\n'));
}
console.log(`Empty answers: ${asked.filter(({ hits }) => hits.length === 0).length}`);
process.exit();
