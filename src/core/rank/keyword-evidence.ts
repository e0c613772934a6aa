/** Everything that the query's terms say about the corpus, with no model. */

import { sum } from '../collections';
import { FIELD } from '../keyword/fields';
import { termOf } from '../keyword/terms';
import type { Words } from '../query/words';
import { entriesBefore, itemOf, valueIn, valueOfItem } from '../segment/postings';
import { inverseFrequency, overBest, saturated } from './bm25';
import { companionScores } from './companions';
import type { Corpus, CorpusDoc } from './corpus';
import { type Retriever, retrieverOver } from './retriever';
import type { Scratch } from './scratch';
import { soughtTerms } from './sought-terms';
import type { PartList, TermIndex } from './term-index';

export const CHUNK_SHAPE = { k1: 1.2, b: 0.4 };
const FILE_SHAPE = { k1: 2, b: 0.4 };

export interface KeywordEvidence {
  /** The terms that were found, to highlight them. */
  terms: string[];
  /** By term: its share of the query's IDF. */
  shares: number[];
  /** The same, where a term that is all over the doc counts for little. */
  sharesWithin(doc: CorpusDoc): number[];
  /** The query is one name that the code has, and not just a word. */
  isName: boolean;
  /** Whether a chunk has that name whole. */
  hasName(chunk: number): boolean;
  /** By BM25 of a chunk's text. */
  retriever: Retriever;
  /** BM25 of the names that a chunk defines. */
  names(chunk: number): number;
  /** By chunk: the share of the query's IDF that its terms make up. */
  coverage: Float32Array;
  bestCoverage: number;
  definesQuery: Map<number, number>;
  definesMention: Map<number, number>;
  /** By doc. */
  wholeFile: Float32Array;
  /** By file. */
  companions: Map<number, number>;
  fileName: Float32Array;
  folders: Float32Array;
}

/** `docCounts` and `having` are of one term: its count in each doc, and the docs that have it. */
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
    wholeFile: overBest(wholeFile),
    companions: companionScores(corpus, wholeFile),
    definesQuery,
    definesMention,
    fileName: corpus.paths.nameShares(pathTerms, scratch),
    folders: corpus.paths.folderScores(pathTerms, scratch),
  };
}

/** Returns the highest coverage that it has raised. */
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

/** `lists` and `shares` are by term. */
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

/** Leaves `docCounts` zero for the next term. */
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

/** The chunks that define these names whole: 2 for a type, else 1. */
export async function definers(index: TermIndex, names: readonly string[]): Promise<Map<number, number>> {
  const lists = await Promise.all(names.map((name) => index.listsOf(FIELD.symbols + name)));
  return liveEntries(index.corpus, lists.flat());
}

/** By chunk. */
export function liveEntries({ docOfChunk }: Corpus, lists: readonly PartList[]): Map<number, number> {
  const found = new Map<number, number>();
  for (const { part, entries } of lists) {
    for (const entry of entries)
      if (docOfChunk[part.base + itemOf(entry)] >= 0) found.set(part.base + itemOf(entry), valueIn(entry));
  }
  return found;
}
