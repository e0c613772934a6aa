/** The one pass over a text's characters, which finds both its identifiers and its trigrams. */

import { IntList } from './int-list';
import { identifiersIn } from './keyword/terms';
import { bitOf, FOLDED, hashOf, TRIGRAM_HASHES } from './ngram/trigrams';

/** An identifier takes `SIZE` numbers of a scan, and these are their places. */
export const TOKEN = { START: 0, END: 2, HASH: 3, SIZE: 4 } as const;

export interface TextScan {
  text: string;
  /** The identifiers, in order. */
  tokens: Int32Array;
  /** Each distinct trigram, as `hash << 8 | filter`. */
  trigrams: Int32Array;
}

const UNKNOWN = 2;
/** By code unit: 1 if it is a part of an identifier, and 0 if not. It fills as units are met. */
const KINDS = new Uint8Array(2 ** 16).fill(UNKNOWN);
/** By hash, the filter of the text that is being read. It is all zeros between texts. */
const FILTERS = new Uint8Array(TRIGRAM_HASHES);
const SEEN = new Int32Array(TRIGRAM_HASHES + 1);
const edges = new IntList();

export function scanText(text: string, { withTrigrams = false } = {}): TextScan {
  const tokens = edges.reserve(2 * text.length + TOKEN.SIZE);
  const counts = walk(text, withTrigrams ? 3 : text.length + 1, KINDS, FOLDED, FILTERS, tokens, SEEN);
  const trigrams = SEEN.slice(0, counts.trigrams);
  for (let i = 0; i < trigrams.length; i++) {
    trigrams[i] = (SEEN[i] << 8) | FILTERS[SEEN[i]];
    FILTERS[SEEN[i]] = 0;
  }
  return { text, tokens: tokens.slice(0, counts.tokens), trigrams };
}

/**
 * It writes at every character, and keeps what it wrote by arithmetic, since a branch would often be mispredicted. The
 * tables are parameters, since a loop reads those faster than a module's variables.
 */
function walk(
  text: string,
  firstFollower: number,
  kinds: Uint8Array,
  folded: Uint16Array,
  filters: Uint8Array,
  tokens: Int32Array,
  trigrams: Int32Array,
): { tokens: number; trigrams: number } {
  const { length } = text;
  let tokensEnd = 0;
  let trigramsEnd = 0;
  let lastKind = 0;
  let hash = 0;
  let a = 0;
  let b = 0;
  let c = 0;
  // One step past the end closes the last identifier and the last trigram.
  for (let at = 0; at <= length; at++) {
    const unit = at < length ? text.charCodeAt(at) : 0;
    let kind = kinds[unit];
    if (kind === UNKNOWN) kind = kindAt(text, at, unit);
    tokens[tokensEnd] = at;
    tokens[tokensEnd + 1] = hash;
    tokensEnd += (kind ^ lastKind) << 1;
    lastKind = kind;
    hash = Math.imul(hash ^ unit, 0x01000193) & -kind;

    const next = folded[unit];
    if (at >= firstFollower) {
      const trigram = hashOf(a, b, c);
      const filter = filters[trigram];
      trigrams[trigramsEnd] = trigram;
      trigramsEnd += (filter - 1) >>> 31;
      filters[trigram] = filter | bitOf(next);
    }
    a = b;
    b = c;
    c = next;
  }
  return { tokens: tokensEnd, trigrams: trigramsEnd };
}

/** Surrogates stay unknown in the table, since it takes the pair to tell. */
function kindAt(text: string, at: number, unit: number): number {
  const isSurrogate = unit >> 11 === 0x1b;
  const first = unit >> 10 === 0x37 ? at - 1 : at;
  const character = isSurrogate ? text.substring(first, first + 2) : String.fromCharCode(unit);
  const kind = Number(identifiersIn(character)[0] === character);
  if (!isSurrogate) KINDS[unit] = kind;
  return kind;
}
