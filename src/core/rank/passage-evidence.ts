/** Scores a passage's own text against a query. A set of terms is a bit mask, with one bit for each query term. */
import { type Definition, definitionAround, isMinor } from '../chunking/outline';
import type { Passage } from '../chunking/passages';
import { cachedTermsOf, identifiersIn, partsOf, termFinder, termOf } from '../keyword/terms';
import type { Words } from '../query/words';
import { saturated } from './bm25';
import type { CorpusDoc } from './corpus';
import type { KeywordEvidence } from './keyword-evidence';

const MOST_TERMS = 30;
const BM25 = { k1: 1, b: 0.3 };
const USUAL_ROWS = 10;

/** Unless noted, a score is a share of the query's total IDF, from 0 to 1. */
export interface PassageEvidence {
  passage: Passage;
  /** The definition that labels the passage: the best match among those in it, or else the enclosing one. */
  definition: Definition | undefined;
  terms: number;
  bm25: number;
  /** The matched terms' share, weighted by their rarity within the file. */
  inFile: number;
  bestRow: number;
  /** The share of the query's adjacent word pairs that occur together on one row. */
  pairs: number;
  name: number;
  /** The share of the definition name's parts that occur in the query. */
  ofName: number;
  container: number;
  /** Whether the passage contains one of the query's identifiers in full. */
  hasName: boolean;
}

export class PassageReader {
  readonly #keyword: KeywordEvidence;
  readonly #bits: Map<string, number>;
  readonly #finder: RegExp;
  readonly #pairs: number[];
  readonly #nameBits: number;

  constructor(words: Words, keyword: KeywordEvidence) {
    this.#keyword = keyword;
    this.#bits = new Map(keyword.terms.slice(0, MOST_TERMS).map((term, i) => [term, 1 << i]));
    this.#finder = termFinder([...this.#bits.keys()]);
    const inOrder = identifiersIn(words.text)
      .flatMap(partsOf)
      .flatMap((part) => this.#bits.get(termOf(part)) ?? []);
    this.#pairs = inOrder.slice(1).flatMap((bit, i) => (bit === inOrder[i] ? [] : bit | inOrder[i]));
    this.#nameBits = [words.identifier ?? '', ...words.mentioned].reduce(
      (bits, name) => bits | (this.#bits.get(termOf(name)) ?? 0),
      0,
    );
  }

  #termsIn(text: string): number {
    let terms = 0;
    if (this.#finder.test(text))
      for (const identifier of identifiersIn(text))
        if (this.#finder.test(identifier))
          for (const term of cachedTermsOf(identifier)) terms |= this.#bits.get(term) ?? 0;
    return terms;
  }

  /** All of `passages` must come from `doc`. */
  read(doc: CorpusDoc, passages: readonly Passage[]): PassageEvidence[] {
    const rarities = this.#keyword.sharesWithin(doc);
    return passages.map((passage) => this.#readOne(passage, rarities));
  }

  #share(terms: number, shares = this.#keyword.shares): number {
    let share = 0;
    for (let i = 0, left = terms; left !== 0; i++, left >>>= 1) if (left & 1) share += shares[i];
    return share;
  }

  #readOne(passage: Passage, rarities: number[]): PassageEvidence {
    const { rows, defined, around } = passage;
    const byRow = rows.map((row) => this.#termsIn(row));
    let [terms, bestRow, bm25] = [0, 0, 0];
    for (const mask of byRow) {
      terms |= mask;
      if (mask !== 0) bestRow = Math.max(bestRow, this.#share(mask));
    }
    for (let i = 0; terms >>> i !== 0; i++) {
      const count = terms & (1 << i) ? byRow.filter((mask) => mask & (1 << i)).length : 0;
      bm25 += (this.#keyword.shares[i] * saturated(count, rows.length / USUAL_ROWS, BM25)) / (BM25.k1 + 1);
    }
    const nameShare = (one: Definition | undefined): number => (one ? this.#share(this.#termsIn(one.name)) : 0);
    const bestLine = passage.startLine + byRow.findIndex((mask) => this.#share(mask) === bestRow);
    const definition = defined
      .filter((one) => !isMinor(one))
      .reduce(
        (best, one) => (nameShare(one) > nameShare(best) ? one : best),
        definitionAround(defined, bestLine) ?? around,
      );
    const parts = identifiersIn(definition?.name ?? '').flatMap(partsOf);
    const shareOf = <T>(items: readonly T[], test: (item: T) => unknown): number =>
      items.filter(test).length / (items.length || 1);
    return {
      passage,
      definition,
      terms,
      bm25,
      inFile: this.#share(terms, rarities),
      bestRow,
      pairs: shareOf(this.#pairs, (pair) => (terms & pair) === pair && byRow.some((mask) => (mask & pair) === pair)),
      name: nameShare(definition),
      ofName: shareOf(parts, (part) => this.#bits.has(termOf(part))),
      container: this.#share(this.#termsIn(definition?.container ?? '')),
      hasName: (terms & this.#nameBits) !== 0,
    };
  }
}
