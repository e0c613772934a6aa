/** How many of the closest chunks the shortlist by signs keeps, against a scan of every vector. */
import { sum } from '../../src/core/collections';
import { retrieverOver } from '../../src/core/rank/retriever';
import { Scratch } from '../../src/core/rank/scratch';
import { allCosines, retrieverBySigns } from '../../src/core/rank/vector-retriever';
import { IndexCache } from '../../src/engine/search/index-cache';
import { readVectors, vectorsKey } from '../../src/engine/storage/segment-files';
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
  const corpus = await new IndexCache(ports.store).corpusOf(await ports.store.all('repos'));
  const [scanner, embedder] = await Promise.all([kernel(), wordEmbedder()]);
  const matrices = [];
  for (const { segment } of corpus.parts)
    matrices.push(scanner.load(await readVectors(ports.store, vectorsKey(ports.fingerprints.chunks, segment.id))));
  report('chunks', corpus.liveChunks);
  // The best 20 of a tenth get the same share of the corpus as the best 200 of the whole.
  for (const count of [200, 20]) {
    for (const [kind, texts] of Object.entries(queries)) {
      const shares = [];
      for (const query of texts.map((text) => embedder.embed(text))) {
        const exact = await retrieverOver(allCosines(corpus, matrices, query, new Scratch())).best(count, () => true);
        const found = await retrieverBySigns(corpus, matrices, query, new Scratch()).best(count, () => true);
        if (exact.size > 0) shares.push([...exact.keys()].filter((chunk) => found.has(chunk)).length / exact.size);
      }
      report(`recall of the best ${count}, ${kind}`, sum(shares) / shares.length);
    }
  }
}
