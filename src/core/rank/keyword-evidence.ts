/** Everything that the query's terms say about the corpus, with no model. */

import { sum } from '../collections';
import { FIELD } from '../keyword/postings';
import type { Words } from '../query/words';
import { inverseFrequency, overBest, saturated } from './bm25';
import type { Corpus, PartList } from './corpus';
import type { Scratch } from './scratch';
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

export function keywordEvidence(corpus: Corpus, words: Words, scratch: Scratch): KeywordEvidence {
  const sought = soughtTerms(corpus, words);
  const idfTotal = sum(sought.map(({ idf, weight }) => idf * weight));
  const [body, names, coverage] = [0, 1, 2].map(() => scratch.zeros(corpus.docOfChunk.length));
  const [wholeFile, docCounts] = [0, 1].map(() => scratch.zeros(corpus.docs.length));
  let bestCoverage = 0;
  for (const { term, lists, idf, weight } of sought) {
    const share = (weight * idf) / idfTotal;
    addChunkScores(body, corpus, lists, 'bodyLength', share);
    addChunkScores(names, corpus, corpus.listsOf(FIELD.names + term), 'namesLength', share);
    bestCoverage = Math.max(bestCoverage, addCoverage(coverage, docCounts, corpus, lists, share));
    addFileScores(wholeFile, corpus, docCounts, weight);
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
    fileName: corpus.paths.nameShares(pathTerms, scratch),
    folders: corpus.paths.folderScores(pathTerms, scratch),
  };
}

/** Dead chunks get a score too, which costs less than telling them apart. */
function addChunkScores(
  scores: Float32Array,
  corpus: Corpus,
  lists: readonly PartList[],
  length: 'bodyLength' | 'namesLength',
  weight: number,
): void {
  const [lengths, perMean] = [corpus.lengths[length], 1 / corpus.meanLength[length]];
  for (const { base, chunks, counts } of lists) {
    for (let i = 0; i < chunks.length; i++) {
      const chunk = base + chunks[i];
      scores[chunk] += weight * saturated(counts[i], lengths[chunk] * perMean, CHUNK_SHAPE);
    }
  }
}

/** On the same pass it counts the term in each doc. Returns the highest coverage that it has raised. */
function addCoverage(
  coverage: Float32Array,
  docCounts: Float32Array,
  { docOfChunk }: Corpus,
  lists: readonly PartList[],
  share: number,
): number {
  let best = 0;
  for (const { base, chunks, counts } of lists) {
    for (let i = 0; i < chunks.length; i++) {
      const chunk = base + chunks[i];
      if (docOfChunk[chunk] < 0) continue;
      docCounts[docOfChunk[chunk]] += counts[i];
      coverage[chunk] += share;
      if (coverage[chunk] > best) best = coverage[chunk];
    }
  }
  return best;
}

/** Leaves `docCounts` zero for the next term. */
function addFileScores(
  scores: Float32Array,
  { relativeLengths }: Corpus,
  docCounts: Float32Array,
  weight: number,
): void {
  let having = 0;
  for (let doc = 0; doc < docCounts.length; doc++) if (docCounts[doc] > 0) having++;
  const worth = weight * inverseFrequency(having, docCounts.length);
  for (let doc = 0; doc < docCounts.length; doc++)
    if (docCounts[doc] > 0) scores[doc] += worth * saturated(docCounts[doc], relativeLengths[doc], FILE_SHAPE);
  docCounts.fill(0);
}

/** The chunks that define these names whole: 2 for a type, else 1. */
export function definers(corpus: Corpus, names: readonly string[]): Map<number, number> {
  const found = new Map<number, number>();
  for (const { base, chunks, counts } of names.flatMap((name) => corpus.listsOf(FIELD.symbols + name))) {
    for (let i = 0; i < chunks.length; i++)
      if (corpus.docOfChunk[base + chunks[i]] >= 0) found.set(base + chunks[i], counts[i]);
  }
  return found;
}
