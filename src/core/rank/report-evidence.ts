/** Scores a corpus against a report, field by field: first chunks and files by the index, then functions by their text. */
import { commentRows } from '../chunking/comment-rows';
import { remembered } from '../collections';
import { FIELD } from '../keyword/fields';
import { cachedTermsOf, identifiersIn } from '../keyword/terms';
import type { Language } from '../languages';
import { FIELDS, type Field, type Report } from '../paste/report';
import { inverseFrequency, saturated } from './bm25';
import type { Corpus } from './corpus';
import type { Scores, Scratch } from './scores';
import { BRANCH } from './signals';
import { countChunks, type TermIndex, type TermLists } from './term-index';
import { addToChunks, addToDocs } from './term-scores';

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
  readonly chunks: ByField<Scores>;
  readonly docs: ByField<Scores>;
  readonly #terms = new Map<string, Term>();
  readonly #termsOf = new Map<string, Term[]>();

  static async of(index: TermIndex, report: Report, scratch: Scratch): Promise<ReportEvidence> {
    const lists = await Promise.all([...report.terms.keys()].map((term) => index.listsOf(FIELD.body + term)));
    return new ReportEvidence(index.corpus, report, lists, scratch);
  }

  private constructor(corpus: Corpus, report: Report, lists: readonly TermLists[], scratch: Scratch) {
    this.chunks = byField(() => scratch.scores(corpus.size.chunks));
    this.docs = byField(() => scratch.scores(corpus.size.docs));
    for (const [i, [term, weights]] of [...report.terms].entries()) {
      if (lists[i].size === 0) continue;
      const idf = inverseFrequency(countChunks(lists[i]), corpus.live.chunks);
      this.#terms.set(term, { term, weights, idf });
      for (const field of FIELDS.filter((one) => weights[one] > 0)) {
        addToChunks(this.chunks[field], corpus, lists[i], weights[field] * idf);
        addToDocs(this.docs[field], corpus, lists[i], weights[field]);
      }
    }
    for (const field of FIELDS) for (const scores of [this.chunks[field], this.docs[field]]) scores.scaleToBest();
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
