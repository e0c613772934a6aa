import { FIELD } from '../keyword/fields';
import { DerivedLists, Lexicon } from '../keyword/lexicon';
import { termsOf } from '../keyword/terms';
import { KeyNumbers } from './postings';

/** The identifiers and terms that a worker has met. It outlives a segment, so each is split and stemmed only once. */
export class Dictionary {
  readonly lexicon = new Lexicon();
  readonly keys = new KeyNumbers();
  /** For each identifier, the numbers of its keys in the index of terms. */
  readonly terms = { body: this.#termsIn(FIELD.body), names: this.#termsIn(FIELD.names) };

  #termsIn(field: string): DerivedLists {
    return new DerivedLists(this.lexicon, (identifier) =>
      termsOf(identifier).map((term) => this.keys.numberOf(field + term)),
    );
  }
}
