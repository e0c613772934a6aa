/** Scores the ranking on Milvus against the embedded store's, with every repo in one collection. docs/team.md has the results. */
import { parseArgs } from 'node:util';
import { loadNodeTransformer } from '../../../src/adapters/node/transformer';
import { sleep } from '../../../src/core/async';
import { groupBy, sum } from '../../../src/core/collections';
import { startMilvus } from '../../real/milvus';
import { assets, searcherOver, startEngine } from '../../support/engine';
import { cachedModel, checkOut } from '../quality/indexing';
import { metricOf, readLabels } from '../quality/sets';

/** Milvus Lite builds its graph index in the background, and searches exactly until then. */
const INDEXING_MS = 45_000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { clones: { type: 'string', default: '.' } },
});
const sets = positionals.flatMap((folder) => readLabels(folder, values.clones));
if (sets.length === 0) {
  console.error('Usage: npm run bench:team-quality -- <labels folder>... [--clones <folder of clones>]');
  process.exit(2);
}

const external = await (await startMilvus()).index();
const model = cachedModel(await loadNodeTransformer(assets), '.cache/card-vectors');
const { ports, addFolder } = await startEngine({ model, cards: true, external });
for (const same of groupBy(sets, ({ gitDir, revision, root }) => `${gitDir} ${revision}:${root}`).values()) {
  const { id } = await addFolder(checkOut(same[0]));
  for (const set of same) set.repoId = id;
  await external.tidy();
}
await sleep(16_000);
await external.tidy();
await sleep(INDEXING_MS);
console.log(`${external.rows.stored} rows\n`);

const embedded = searcherOver({ ...ports, external: undefined });
await embedded.waitForModels();
const mean = (values) => sum(values) / values.length;
const styles = groupBy(sets, ({ style }) => style);

/** With `isAcross`, a query is asked of all the repos of its style, and a hit in another one takes a place and gains nothing. */
async function score(searcher, isAcross) {
  const figures = [];
  for (const [style, repos] of styles) {
    const means = [];
    for (const { repoId, queries, root } of repos) {
      const repoIds = isAcross ? repos.map((set) => set.repoId) : [repoId];
      const scores = [];
      for (const labels of queries) {
        const { hits } = await searcher.search(labels.query, { repoIds });
        const placed = hits.map((hit) => (hit.repoId === repoId ? hit : { ...hit, path: `${hit.repoId}/${hit.path}` }));
        scores.push(metricOf(style)(labels, placed, root));
      }
      means.push(mean(scores));
    }
    figures.push(mean(means).toFixed(3));
  }
  return figures;
}

const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
row('NDCG@10 by file, or recall by line', ...styles.keys());
row('---', ...[...styles].map(() => '---'));
row('One repo, embedded', ...(await score(embedded, false)));
row('One repo, Milvus', ...(await score(searcherOver(ports), false)));
row('All repos, embedded', ...(await score(embedded, true)));
row('All repos, Milvus', ...(await score(searcherOver(ports), true)));
process.exit();
