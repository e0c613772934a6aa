/** Computes the keyword statistics of a query over the corpus. No model is involved. */

import { shared } from '../async';
import { sum } from '../collections';
import { FIELD } from '../keyword/fields';
import { termOf } from '../keyword/terms';
import type { Words } from '../query/words';
import { entriesBefore, valueOfItem } from '../segment/postings';
import { saturated } from './bm25';
import { companionScores } from './companions';
import type { Corpus, CorpusDoc } from './corpus';
import { type Retriever, retrieverOver } from './retriever';
import type { Scores, Scratch } from './scores';
import { soughtTerms } from './sought-terms';
import { entriesIn, type TermIndex, type TermLists } from './term-index';
import { addShare, addToChunks, addToDocs, addToFolders, addToNames, CHUNK_SHAPE } from './term-scores';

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
  coverage: Scores;
  bestCoverage: number;
  definesQuery: Map<number, number>;
  definesMention: Map<number, number>;
  /** The BM25 score of each doc as a whole, scaled so that the best is 1. */
  wholeFile: Scores;
  /** This and the next two fields are keyed by file index. */
  companions: Map<number, number>;
  fileName: Scores;
  folders: Scores;
}

export async function keywordEvidence(index: TermIndex, words: Words, scratch: Scratch): Promise<KeywordEvidence> {
  const { corpus } = index;
  const reading = new Map<string, Promise<TermLists>>();
  const inNames = (term: string): Promise<TermLists> => shared(reading, term, () => index.listsOf(FIELD.names + term));
  const [sought, definesQuery, definesMention] = await Promise.all([
    soughtTerms(index, words),
    definers(index, words.identifier ? [words.identifier] : []),
    definers(index, words.mentioned),
    // The typed terms nearly always occur, so their names are read in the same round.
    ...words.terms.map(inNames),
  ]);
  const nameLists = await Promise.all(sought.map(({ term }) => inNames(term)));
  const idfTotal = sum(sought.map(({ idf, weight }) => idf * weight));
  const shares = sought.map(({ idf, weight }) => (weight * idf) / idfTotal);
  const { chunks, docs, files } = corpus.size;
  const [body, coverage, wholeFile, fileName, folders] = [chunks, chunks, docs, files, files].map((length) =>
    scratch.scores(length),
  );
  sought.forEach(({ lists, weight }, i) => {
    addToChunks(body, corpus, lists, shares[i]);
    addShare(coverage, lists, shares[i]);
    addToDocs(wholeFile, corpus, lists, weight);
  });

  const terms = sought.map(({ term }) => term);
  const ofName = sought.find(({ term }) => term === termOf(words.identifier ?? ''))?.lists;
  // A path can hold a word that no file's text does.
  for (const term of new Set([...words.terms, ...words.joined, ...terms])) {
    addToNames(fileName, corpus, term);
    addToFolders(folders, corpus, term);
  }
  return {
    terms,
    shares,
    sharesWithin({ part, first, end }) {
      const worths = sought.map(({ lists }, i) => {
        const entries = lists.get(part);
        const having = entries
          ? entriesBefore(entries, end - part.base) - entriesBefore(entries, first - part.base)
          : 0;
        return having > 0 ? shares[i] * Math.log(1 + (end - first) / having) : 0;
      });
      const total = sum(worths) || 1;
      return worths.map((worth) => worth / total);
    },
    isName: ofName !== undefined && (definesQuery.size > 0 || words.terms.length > 1),
    hasName: (chunk) => ofName !== undefined && countIn(corpus, ofName, chunk) > 0,
    retriever: retrieverOver(body.values, body.scored.values),
    names: (chunk) => namesScore(corpus, nameLists, shares, chunk),
    coverage,
    bestCoverage: coverage.highest,
    wholeFile: wholeFile.scaleToBest(),
    companions: companionScores(corpus, wholeFile),
    definesQuery,
    definesMention,
    fileName,
    folders: folders.scaleToBest(),
  };
}

/** The chunk is -1 for a file that has none. */
function countIn(corpus: Corpus, lists: TermLists, chunk: number): number {
  const part = corpus.partOfChunk(chunk);
  const entries = lists.get(part);
  return entries ? valueOfItem(entries, chunk - part.base) : 0;
}

/** `lists` and `shares` have one entry for each term. */
function namesScore(corpus: Corpus, lists: readonly TermLists[], shares: readonly number[], chunk: number): number {
  const length = chunk < 0 ? 0 : corpus.column('namesLength', chunk);
  if (length === 0) return 0;
  const relativeLength = length / (corpus.live.names / corpus.live.chunks);
  let score = 0;
  for (let term = 0; term < lists.length; term++)
    score += shares[term] * saturated(countIn(corpus, lists[term], chunk), relativeLength, CHUNK_SHAPE);
  return score;
}

/** Finds the chunks that define exactly these names. The value is 2 for a type, and otherwise 1. */
async function definers(index: TermIndex, names: readonly string[]): Promise<Map<number, number>> {
  return entriesIn(await Promise.all(names.map((name) => index.listsOf(FIELD.symbols + name))));
}
