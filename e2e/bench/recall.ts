/** How many of the closest chunks the shortlist by signs keeps, against a scan of every vector. */
import { sum } from '../../src/core/collections';
import { retrieverOf, retrieverOver } from '../../src/core/rank/retriever';
import { allCosines, shortlistBySigns, someCosines } from '../../src/core/rank/vector-retriever';
import { ChunkVectors } from '../../src/engine/search/chunk-vectors';
import { DocCache } from '../../src/engine/search/doc-cache';
import { IndexViews } from '../../src/engine/search/index-views';
import { kernel, startEngine, wordEmbedder } from '../support/engine';
import { gitHost } from '../support/servers';
import { joinRepos } from './joined';
import { mineMixedQueries } from './queries';
import { report } from './session';

export function benchRecall(gitDirs) {
  return measureRecall(joinRepos(gitDirs, 10), mineMixedQueries(gitDirs));
}

async function measureRecall(source, queries) {
  const [host, { index, engine, ports }] = await Promise.all([gitHost(), startEngine()]);
  await index(host.serve(source)).finally(host.close);
  await engine.compactionIdle();
  const corpus = await new IndexViews(ports, new DocCache(ports.store).blocks.reader()).corpusOf(
    await ports.store.all('repos'),
  );
  const [scanner, embedder] = await Promise.all([kernel(), wordEmbedder()]);
  const vectors = new ChunkVectors(ports);
  report('chunks', corpus.live.chunks);
  // The best 20 of a tenth get the same share of the corpus as the best 200 of the whole.
  for (const count of [200, 20]) {
    for (const [kind, texts] of Object.entries(queries)) {
      const shares = [];
      for (const vector of texts.map((text) => embedder.embed(text))) {
        const whole = { corpus, scanner, vector, matrixOf: ({ live }) => vectors.whole(live.open) };
        const sketched = { ...whole, matrixOf: ({ live }) => vectors.sketch(live.open, scanner) };
        const exact = await retrieverOver(await allCosines(whole)).best(count, () => true);
        const found = await retrieverOf(await shortlistBySigns(sketched), someCosines(whole)).best(count, () => true);
        if (exact.size > 0) shares.push([...exact.keys()].filter((chunk) => found.has(chunk)).length / exact.size);
      }
      report(`recall of the best ${count}, ${kind}`, sum(shares) / shares.length);
    }
  }
}
