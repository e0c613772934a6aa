/** Everything that the query's terms say about the corpus, with no model. */
import { sum } from '../collections';
import { FIELD } from '../keyword/postings';
import type { Words } from '../query/words';
import { inverseFrequency, overBest, saturated } from './bm25';
import type { Corpus, Occurrences } from './corpus';
import { soughtTerms } from './sought-terms';

const CHUNK_SHAPE = { k1: 1.2, b: 0.4 };
const FILE_SHAPE = { k1: 2, b: 0.4 };

export interface KeywordEvidence {
  /** The terms that were found, to highlight them. */
  terms: string[];
  /** By chunk. */
  body: Float32Array;
  names: Float32Array;
  /** The share of the query's IDF that the chunk's terms make up. */
  coverage: Float32Array;
  bestCoverage: number;
  definesQuery: Map<number, number>;
  definesMention: Map<number, number>;
  /** By doc. */
  wholeFile: Float32Array;
  /** By file. */
  fileName: Float32Array;
  folders: Float32Array;
}

export function keywordEvidence(corpus: Corpus, words: Words): KeywordEvidence {
  const sought = soughtTerms(corpus, words);
  const idfTotal = sum(sought.map(({ idf, weight }) => idf * weight));
  const [body, names, coverage] = [0, 1, 2].map(() => new Float32Array(corpus.docOfChunk.length));
  const wholeFile = new Float32Array(corpus.docs.length);
  let bestCoverage = 0;
  for (const { term, found, idf, weight } of sought) {
    const share = (weight * idf) / idfTotal;
    addChunkScores(body, corpus, found, 'bodyLength', share);
    addChunkScores(names, corpus, corpus.occurrences(FIELD.names + term), 'namesLength', share);
    addFileScores(wholeFile, corpus, found, weight);
    bestCoverage = Math.max(bestCoverage, addCoverage(coverage, found, share));
  }

  const terms = sought.map(({ term }) => term);
  // A path can hold a word that no file's text does.
  const pathTerms = [...new Set([...words.terms, ...words.joined, ...terms])];
  return {
    terms,
    body,
    names,
    coverage,
    bestCoverage,
    wholeFile: overBest(wholeFile),
    definesQuery: definers(corpus, words.identifier ? [words.identifier] : []),
    definesMention: definers(corpus, words.mentioned),
    fileName: corpus.paths.nameShares(pathTerms),
    folders: corpus.paths.folderScores(pathTerms),
  };
}

function addChunkScores(
  scores: Float32Array,
  corpus: Corpus,
  { chunks, counts }: Occurrences,
  length: 'bodyLength' | 'namesLength',
  weight: number,
): void {
  const [lengths, mean] = [corpus.lengths[length], corpus.meanLength[length]];
  for (let i = 0; i < chunks.length; i++)
    scores[chunks[i]] += weight * saturated(counts[i], lengths[chunks[i]] / mean, CHUNK_SHAPE);
}

/** Returns the highest that it has raised. */
function addCoverage(coverage: Float32Array, { chunks }: Occurrences, share: number): number {
  let best = 0;
  for (let i = 0; i < chunks.length; i++) {
    coverage[chunks[i]] += share;
    if (coverage[chunks[i]] > best) best = coverage[chunks[i]];
  }
  return best;
}

function addFileScores(scores: Float32Array, corpus: Corpus, { chunks, counts }: Occurrences, weight: number): void {
  const docs: number[] = [];
  const totals: number[] = [];
  for (let i = 0; i < chunks.length; ) {
    const doc = corpus.docOfChunk[chunks[i]];
    let total = 0;
    while (i < chunks.length && corpus.docOfChunk[chunks[i]] === doc) total += counts[i++];
    docs.push(doc);
    totals.push(total);
  }
  const idf = inverseFrequency(docs.length, corpus.docs.length);
  for (let i = 0; i < docs.length; i++)
    scores[docs[i]] +=
      weight * idf * saturated(totals[i], corpus.docs[docs[i]].length / corpus.meanLength.doc, FILE_SHAPE);
}

/** The chunks that define these names whole: 2 for a type, else 1. */
export function definers(corpus: Corpus, names: readonly string[]): Map<number, number> {
  return new Map(
    names.flatMap((name) => {
      const { chunks, counts } = corpus.occurrences(FIELD.symbols + name);
      return Array.from(chunks, (chunk, i) => [chunk, counts[i]] as const);
    }),
  );
}
