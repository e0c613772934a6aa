import { memoised } from '../collections';
import { FIELD } from '../keyword/fields';
import { DerivedLists, Lexicon } from '../keyword/lexicon';
import { mapTerms, termOf } from '../keyword/terms';

/** The identifiers and terms that a worker has met. It outlives a segment, so each is split and stemmed only once. */
export class Dictionary {
  readonly lexicon = new Lexicon();
  readonly keys: string[] = [];
  /** For each identifier, the numbers of its keys in the index of terms. */
  readonly terms = { body: this.#termsIn(FIELD.body), names: this.#termsIn(FIELD.names) };

  /** The number of its identifiers and keys. */
  get size(): number {
    return this.lexicon.size + this.keys.length;
  }

  #termsIn(field: string): DerivedLists {
    const ofTerm = (term: string): number => this.keys.push(field + term) - 1;
    const ofPart = memoised((part) => ofTerm(termOf(part)));
    return new DerivedLists(this.lexicon, (identifier) => mapTerms(identifier, ofPart, ofTerm));
  }
}
