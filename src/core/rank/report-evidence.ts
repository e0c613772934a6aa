/** Scores a corpus against a report, field by field: first chunks and files by the index, then functions by their text. */
import { commentRows } from '../chunking/comment-rows';
import { remembered } from '../collections';
import { FIELD } from '../keyword/fields';
import { cachedTermsOf, identifiersIn } from '../keyword/terms';
import type { Language } from '../languages';
import { FIELDS, type Field, type Report } from '../paste/report';
import { itemOf, valueIn } from '../segment/postings';
import { inverseFrequency, saturated, scaleToBest } from './bm25';
import { CHUNK_SHAPE, FILE_SHAPE } from './keyword-evidence';
import type { Scratch } from './scratch';
import { BRANCH } from './signals';
import type { PartList, TermIndex } from './term-index';

const FUNCTION_SHAPE = { k1: 1.2, b: 0.6 };
/** The number of identifiers in a function of the usual length. */
const USUAL_LENGTH = 120;

export type ByField<T = number> = Record<Field, T>;

const byField = <T>(make: (field: Field) => T): ByField<T> => ({
  title: make('title'),
  prose: make('prose'),
  code: make('code'),
});

interface Term {
  term: string;
  weights: ByField;
  idf: number;
}

export interface RowsEvidence extends Record<'code' | 'comments', ByField> {
  /** Each row's own score. */
  rows: number[];
  codeRows: number;
  branches: number;
}

export class ReportEvidence {
  /** BM25 by chunk and by doc, each scaled so that the best is 1. */
  readonly chunks: ByField<Float32Array>;
  readonly docs: ByField<Float32Array>;
  readonly #terms = new Map<string, Term>();
  readonly #termsOf = new Map<string, Term[]>();

  static async of(index: TermIndex, report: Report, scratch: Scratch): Promise<ReportEvidence> {
    const lists = await Promise.all([...report.terms.keys()].map((term) => index.listsOf(FIELD.body + term)));
    return new ReportEvidence(index, report, lists, scratch);
  }

  private constructor(index: TermIndex, report: Report, lists: readonly PartList[][], scratch: Scratch) {
    const { docOfChunk, docs, liveChunks, meanLength, relativeLengths } = index.corpus;
    this.chunks = byField(() => scratch.zeros(docOfChunk.length));
    this.docs = byField(() => scratch.zeros(docs.length));
    const counts = scratch.zeros(docs.length);
    for (const [i, [term, weights]] of [...report.terms].entries()) {
      const live = index.countLive(lists[i]);
      if (live === 0) continue;
      const idf = inverseFrequency(live, liveChunks);
      this.#terms.set(term, { term, weights, idf });
      const having: number[] = [];
      const { title, prose, code } = this.chunks;
      for (const { part, entries } of lists[i])
        for (let at = 0; at < entries.length; at++) {
          const item = itemOf(entries[at]);
          const chunk = part.base + item;
          const doc = docOfChunk[chunk];
          if (doc < 0) continue;
          const count = valueIn(entries[at]);
          const score = idf * saturated(count, part.columns.bodyLength[item] / meanLength.bodyLength, CHUNK_SHAPE);
          title[chunk] += weights.title * score;
          prose[chunk] += weights.prose * score;
          code[chunk] += weights.code * score;
          if (counts[doc] === 0) having.push(doc);
          counts[doc] += count;
        }
      const worth = inverseFrequency(having.length, docs.length);
      for (const doc of having) {
        const score = worth * saturated(counts[doc], relativeLengths[doc], FILE_SHAPE);
        for (const field of FIELDS) this.docs[field][doc] += weights[field] * score;
        counts[doc] = 0;
      }
    }
    for (const field of FIELDS) for (const scores of [this.chunks[field], this.docs[field]]) scaleToBest(scores);
  }

  /** The terms that say most, to highlight them. */
  bestTerms(count: number): string[] {
    const worth = ({ weights: { title, prose, code }, idf }: Term): number => idf * (3 * title + prose + code / 2);
    return [...this.#terms.values()]
      .sort((a, b) => worth(b) - worth(a))
      .slice(0, count)
      .map(({ term }) => term);
  }

  /** Scores the code and the comments of some rows apart. */
  ofRows(rows: readonly string[], language: Language): RowsEvidence {
    const isComment = commentRows(rows, language);
    const [code, comments] = [0, 1].map(() => ({ counts: new Map<Term, number>(), length: 0 }));
    const ofRows = rows.map((row, i) => {
      const side = isComment[i] ? comments : code;
      let score = 0;
      for (const identifier of identifiersIn(row)) {
        side.length++;
        for (const term of this.#termsIn(identifier)) {
          const count = side.counts.get(term) ?? 0;
          side.counts.set(term, count + 1);
          score += (term.idf * (2 * term.weights.title + term.weights.prose + term.weights.code)) / (1 + count);
        }
      }
      return score;
    });
    const bm25 = ({ counts, length }: typeof code): ByField =>
      this.#sum(counts.keys(), (term) => saturated(counts.get(term) as number, length / USUAL_LENGTH, FUNCTION_SHAPE));
    const codeRows = rows.filter((_, i) => !isComment[i]);
    return {
      code: bm25(code),
      comments: bm25(comments),
      rows: ofRows,
      codeRows: codeRows.length,
      branches: codeRows.filter((row) => BRANCH.test(row)).length,
    };
  }

  /** Scores a name or a path, in which each term counts once. */
  ofName(name: string): ByField {
    const identifiers = identifiersIn(name);
    const length = identifiers.flatMap(cachedTermsOf).length;
    return this.#sum(new Set(identifiers.flatMap((one) => this.#termsIn(one))), () => length ** -0.5);
  }

  #sum(terms: Iterable<Term>, factor: (term: Term) => number): ByField {
    const sums = byField(() => 0);
    for (const term of terms) {
      const score = term.idf * factor(term);
      for (const field of FIELDS) sums[field] += term.weights[field] * score;
    }
    return sums;
  }

  #termsIn(identifier: string): Term[] {
    return remembered(this.#termsOf, identifier, () =>
      cachedTermsOf(identifier).flatMap((term) => this.#terms.get(term) ?? []),
    );
  }
}
