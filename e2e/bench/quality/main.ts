/** Scores the real engine's ranking. docs/ranking.md has the method and the results. */
import { parseArgs } from 'node:util';
import { loadNodeTransformer } from '../../../src/adapters/node/transformer';
import { groupBy, sum } from '../../../src/core/collections';
import { assets } from '../../support/engine';
import { cachedModel, engineFor } from './indexing';
import { metricOf, readLabels } from './sets';

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    model: { type: 'string' },
    clones: { type: 'string', default: '.' },
  },
});
const sets = positionals.flatMap((folder) => readLabels(folder, values.clones));
if (sets.length === 0) {
  console.error(
    'Usage: npm run bench:quality -- <labels folder>... [--clones <folder of clones>] [--model <ModelChoice as JSON>]',
  );
  process.exit(2);
}

const model = cachedModel(await loadNodeTransformer(assets), '.cache/card-vectors');
const mean = (values) => sum(values) / values.length;

async function score(options) {
  const scored = [];
  for (const set of sets) {
    const { searcher } = await engineFor(set, model, values.model && JSON.parse(values.model));
    const scores = [];
    for (const labels of set.queries)
      scores.push(metricOf(set.style)(labels, (await searcher.search(labels.query, options)).hits, set.root));
    scored.push({ ...set, score: mean(scores) });
  }
  return groupBy(scored, ({ style }) => style);
}

const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
const means = (scored) => [...scored.values()].map((repos) => mean(repos.map((repo) => repo.score)));
const figures = (values) => values.map((value) => value.toFixed(3));

const hybrid = await score({});
for (const [style, repos] of hybrid)
  console.log(`${style}: ${repos.map(({ name, score }) => `${name} ${score.toFixed(3)}`).join(', ')}\n`);
row('NDCG@10 by file, or recall by line', ...hybrid.keys());
row('---', ...[...hybrid].map(() => '---'));
row('hybrid', ...figures(means(hybrid)));
for (const mode of ['keyword', 'meaning']) row(mode, ...figures(means(await score({ mode }))));
process.exit();
