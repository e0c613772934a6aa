/** Computes the keyword statistics of a query over the corpus. No model is involved. */

import { sum } from '../collections';
import { FIELD } from '../keyword/fields';
import { termOf } from '../keyword/terms';
import type { Words } from '../query/words';
import { entriesBefore, itemOf, valueIn, valueOfItem } from '../segment/postings';
import { inverseFrequency, saturated, scaleToBest } from './bm25';
import { companionScores } from './companions';
import type { Corpus, CorpusDoc } from './corpus';
import { type Retriever, retrieverOver } from './retriever';
import type { Scratch } from './scratch';
import { soughtTerms } from './sought-terms';
import type { PartList, TermIndex } from './term-index';

export const CHUNK_SHAPE = { k1: 1.2, b: 0.4 };
export const FILE_SHAPE = { k1: 2, b: 0.4 };

export interface KeywordEvidence {
  /** The terms that were found, to highlight them. */
  terms: string[];
  /** Each term's share of the query's total IDF. */
  shares: number[];
  /** Like `shares`, but a term that occurs throughout the doc counts for little. */
  sharesWithin(doc: CorpusDoc): number[];
  /** The query is a single identifier that occurs in the code, and not just a plain word. */
  isName: boolean;
  /** Tests whether a chunk contains that whole identifier. */
  hasName(chunk: number): boolean;
  /** Retrieves chunks by the BM25 score of their text. */
  retriever: Retriever;
  /** BM25 of the names that a chunk defines. */
  names(chunk: number): number;
  /** For each chunk, the share of the query's IDF that its terms cover. */
  coverage: Float32Array;
  bestCoverage: number;
  definesQuery: Map<number, number>;
  definesMention: Map<number, number>;
  /** The BM25 score of each doc as a whole, scaled so that the best is 1. */
  wholeFile: Float32Array;
  /** This and the next two fields are keyed by file index. */
  companions: Map<number, number>;
  fileName: Float32Array;
  folders: Float32Array;
}

/** `docCounts` and `having` describe the current term: its count in each doc, and the docs that contain it. */
type Accumulators = Record<'body' | 'coverage' | 'docCounts', Float32Array> & { having: number[] };

export async function keywordEvidence(index: TermIndex, words: Words, scratch: Scratch): Promise<KeywordEvidence> {
  const { corpus } = index;
  const [sought, definesQuery, definesMention] = await Promise.all([
    soughtTerms(index, words),
    definers(index, words.identifier ? [words.identifier] : []),
    definers(index, words.mentioned),
  ]);
  const nameLists = await Promise.all(sought.map(({ term }) => index.listsOf(FIELD.names + term)));
  const idfTotal = sum(sought.map(({ idf, weight }) => idf * weight));
  const shares = sought.map(({ idf, weight }) => (weight * idf) / idfTotal);
  const [body, coverage] = [0, 1].map(() => scratch.zeros(corpus.docOfChunk.length));
  const [wholeFile, docCounts] = [0, 1].map(() => scratch.zeros(corpus.docs.length));
  let bestCoverage = 0;
  sought.forEach(({ lists, weight }, i) => {
    const accumulators = { body, coverage, docCounts, having: [] };
    for (const list of lists) bestCoverage = Math.max(bestCoverage, accumulate(accumulators, corpus, list, shares[i]));
    addFileScores(wholeFile, corpus, accumulators, weight);
  });

  const terms = sought.map(({ term }) => term);
  const ofName = sought.find(({ term }) => term === termOf(words.identifier ?? ''))?.lists ?? [];
  // A path can hold a word that no file's text does.
  const pathTerms = [...new Set([...words.terms, ...words.joined, ...terms])];
  return {
    terms,
    shares,
    sharesWithin({ part, first, end }) {
      const worths = sought.map(({ lists }, i) => {
        const entries = lists.find((list) => list.part === part)?.entries;
        const having = entries
          ? entriesBefore(entries, end - part.base) - entriesBefore(entries, first - part.base)
          : 0;
        return having > 0 ? shares[i] * Math.log(1 + (end - first) / having) : 0;
      });
      const total = sum(worths) || 1;
      return worths.map((worth) => worth / total);
    },
    isName: ofName.length > 0 && (definesQuery.size > 0 || words.terms.length > 1),
    hasName(chunk) {
      const { part } = corpus.docs[corpus.docOfChunk[chunk]] ?? {};
      return ofName.some((list) => list.part === part && valueOfItem(list.entries, chunk - part.base) > 0);
    },
    retriever: retrieverOver(body),
    names: (chunk) => namesScore(corpus, nameLists, shares, chunk),
    coverage,
    bestCoverage,
    wholeFile: scaleToBest(wholeFile),
    companions: companionScores(corpus, wholeFile),
    definesQuery,
    definesMention,
    fileName: corpus.paths.nameShares(pathTerms, scratch),
    folders: corpus.paths.folderScores(pathTerms, scratch),
  };
}

/** Adds one posting list to the accumulators, and returns the highest coverage among its chunks. */
function accumulate(
  { body, coverage, docCounts, having }: Accumulators,
  { docOfChunk, meanLength }: Corpus,
  { part: { base, columns }, entries }: PartList,
  share: number,
): number {
  const lengths = columns.bodyLength;
  const perMean = 1 / meanLength.bodyLength;
  let best = 0;
  for (let i = 0; i < entries.length; i++) {
    const item = itemOf(entries[i]);
    const count = valueIn(entries[i]);
    const chunk = base + item;
    const doc = docOfChunk[chunk];
    if (doc < 0) continue;
    body[chunk] += share * saturated(count, lengths[item] * perMean, CHUNK_SHAPE);
    if (docCounts[doc] === 0) having.push(doc);
    docCounts[doc] += count;
    coverage[chunk] += share;
    if (coverage[chunk] > best) best = coverage[chunk];
  }
  return best;
}

/** `lists` and `shares` have one entry for each term. */
function namesScore(corpus: Corpus, lists: readonly PartList[][], shares: readonly number[], chunk: number): number {
  const part = corpus.docs[corpus.docOfChunk[chunk]]?.part;
  const length = part?.columns.namesLength[chunk - part.base];
  if (!length) return 0;
  let score = 0;
  for (let term = 0; term < lists.length; term++) {
    const list = lists[term].find((one) => one.part === part);
    const count = list ? valueOfItem(list.entries, chunk - part.base) : 0;
    score += shares[term] * saturated(count, length / corpus.meanLength.namesLength, CHUNK_SHAPE);
  }
  return score;
}

/** Adds the current term's BM25 score to each doc, and resets `docCounts` for the next term. */
function addFileScores(
  scores: Float32Array,
  { relativeLengths }: Corpus,
  { docCounts, having }: Accumulators,
  weight: number,
): void {
  const worth = weight * inverseFrequency(having.length, docCounts.length);
  for (const doc of having) {
    scores[doc] += worth * saturated(docCounts[doc], relativeLengths[doc], FILE_SHAPE);
    docCounts[doc] = 0;
  }
}

/** Finds the chunks that define exactly these names. The value is 2 for a type, and otherwise 1. */
async function definers(index: TermIndex, names: readonly string[]): Promise<Map<number, number>> {
  const lists = await Promise.all(names.map((name) => index.listsOf(FIELD.symbols + name)));
  return liveEntries(index.corpus, lists.flat());
}

/** Maps each live chunk in the lists to its entry's value. */
export function liveEntries({ docOfChunk }: Corpus, lists: readonly PartList[]): Map<number, number> {
  const found = new Map<number, number>();
  for (const { part, entries } of lists) {
    for (const entry of entries)
      if (docOfChunk[part.base + itemOf(entry)] >= 0) found.set(part.base + itemOf(entry), valueIn(entry));
  }
  return found;
}
