/** The retrievers read packed lists by range. Their oracle scores every chunk from its text. */
import { cpSync } from 'node:fs';
import { expect, test } from 'vitest';
import { kernel, startEngine, wordEmbedder } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { sum } from '../../core/collections';
import { identifiersIn, termsOf } from '../../core/keyword/terms';
import { readWords } from '../../core/query/words';
import { inverseFrequency, saturated } from '../../core/rank/bm25';
import { keywordEvidence } from '../../core/rank/keyword-evidence';
import { retrieverOf } from '../../core/rank/retriever';
import { Scratch } from '../../core/rank/scores';
import { TermIndex } from '../../core/rank/term-index';
import { shortlistBySigns, someCosines } from '../../core/rank/vector-retriever';
import { pack, unpack } from '../../core/vector/packed';
import { cosineOf, matrixOf, rowOf } from '../../core/vector/vectors';
import { Secrets } from '../storage/secrets';
import { readAsStored, vectorsKey } from '../storage/segment-files';
import { DocCache } from './doc-cache';
import { IndexViews } from './index-views';
import { VectorSearch } from './vector-search';

const source = new TestRepo();
cpSync('src/core', `${source.dir}/core`, { recursive: true });
const { addFolder, engine, ports } = await startEngine({ upkeepDelayMs: 60_000 });
const { id } = await addFolder(source.dir);
// This update leaves several segments, and dead chunks.
source.write({ 'core/paths.ts': null, 'core/errors.ts': 'export const folderPath = "merge the segment";' });
await engine.update(id);

const [cache, repos] = [new DocCache(ports.store), await ports.store.all('repos')];
const corpus = await new IndexViews(ports, cache.blocks.reader()).corpusOf(repos);
const chunks = [];
for (const { doc, first, end } of new Set(corpus.filesWhere(() => true).map(({ content }) => content))) {
  const [whole] = await cache.texts([doc]);
  for (let chunk = first; chunk < end; chunk++) {
    const text = whole.slice(corpus.column('start', chunk), corpus.column('end', chunk));
    chunks.push({ chunk, text, terms: identifiersIn(text).flatMap(termsOf) });
  }
}
const QUERIES = ['merge the segment', 'folder path', 'string', 'a regex that takes linear time'];
const isAdmitted = (chunk) => chunk % 3 !== 0 && corpus.isLive(chunk);

async function expectBest(retriever, scoreOf, count = 10) {
  const expected = chunks.map((one) => ({ chunk: one.chunk, score: scoreOf(one) }));
  const scores = await retriever.scores(expected.map(({ chunk }) => chunk));
  expect(scores).toEqual(expected.map(({ score }) => expect.closeTo(score, 4)));
  const best = expected.filter(({ chunk }) => isAdmitted(chunk)).sort((a, b) => b.score - a.score);
  expect([...(await retriever.best(count, isAdmitted)).values()].slice(0, count)).toEqual(
    best.slice(0, count).map(({ score }) => expect.closeTo(score, 4)),
  );
}

test.each(QUERIES)('keywords give the best chunks by BM25 for “%s”', async (query) => {
  expect(corpus.parts.filter(({ live, segment }) => live.totals.chunks < segment.chunkCount).length).toBeGreaterThan(0);
  const words = readWords(query);
  const { retriever, terms } = await keywordEvidence(
    new TermIndex(corpus, cache.blocks.reader()),
    words,
    new Scratch(),
  );
  const weights = terms.map(
    (term) =>
      (words.terms.includes(term) ? 1 : 0.5) *
      inverseFrequency(chunks.filter((one) => one.terms.includes(term)).length, chunks.length),
  );
  const mean = sum(chunks.map((one) => one.terms.length)) / chunks.length;
  const bm25 = (own, term) =>
    saturated(own.filter((one) => one === term).length, own.length / mean, { k1: 1.2, b: 0.4 });
  await expectBest(retriever, (one) => sum(terms.map((term, i) => weights[i] * bm25(one.terms, term))) / sum(weights));
});

const asStored = (vector) => rowOf(unpack(pack(matrixOf(vector.values.length, [vector]))), 0);

test.each(QUERIES)('vectors give the closest chunks for “%s”', async (query) => {
  const search = Object.assign(new VectorSearch(ports, new Secrets(ports), cache.blocks.reader()), {
    waitsForModels: true,
  });
  const { vectors } = await search.evidence({ corpus, repos, allRepos: repos }, readWords(query), false);
  const embedder = await wordEmbedder();
  await expectBest(vectors, ({ text }) => cosineOf(asStored(embedder.embed(text)), embedder.embed(query)));
});

test.each(QUERIES)('so does the shortlist by signs, for “%s”', async (query) => {
  const [embedder, scanner] = await Promise.all([wordEmbedder(), kernel()]);
  const whole = ({ segment }) => readAsStored(ports.store, vectorsKey(ports.fingerprints.chunks, segment.id));
  const asked = { corpus, scanner, vector: embedder.embed(query) };
  const retriever = retrieverOf(
    await shortlistBySigns({ ...asked, matrixOf: async (part) => scanner.sketch(await whole(part)) }),
    someCosines({ ...asked, matrixOf: whole }),
  );
  // The shortlist keeps 30 chunks for each one wanted, so the corpus must be large enough for it to drop most.
  expect(chunks.filter(({ chunk }) => isAdmitted(chunk)).length).toBeGreaterThan(2 * 30 * 2);
  await expectBest(retriever, ({ text }) => cosineOf(asStored(embedder.embed(text)), embedder.embed(query)), 2);
});
