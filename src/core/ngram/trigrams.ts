/**
 * Finds the docs that may contain a text. The index lists the docs of each trigram, ignoring case, with an 8-bit Bloom
 * filter of the characters that follow it. The filter saves two thirds of the bytes that trigrams alone would read.
 */
import { IntList } from '../int-list';
import { itemOf, type PostingList, type Postings, postingsOf, valueIn } from '../segment/postings';

const HASH_BITS = 18;
export const TRIGRAM_HASHES = 2 ** HASH_BITS;
const MULTIPLIER = 0x9e3779b1 | 0;
/** Each trigram costs a read, and more than this many rule out few more docs. */
const MOST_LOOKUPS = 10;
const FEW_DOCS = 1;

/**
 * This is a part of the stored format, so it must not follow the platform's Unicode version. All blocks that have letter
 * case, or could gain it, fold to one symbol.
 */
export const FOLDED = new Uint16Array(2 ** 16).map((_, unit) => (unit >= 65 && unit <= 90 ? unit + 32 : unit));
for (const [from, to] of [
  [0x80, 0x2e00],
  [0xa640, 0xac00],
  [0xd800, 0x10000],
])
  FOLDED.fill(0x80, from, to);
// The long s and the Kelvin sign match ASCII letters when case is ignored.
FOLDED[0x17f] = FOLDED[0x73];
FOLDED[0x212a] = FOLDED[0x6b];

export const hashOf = (a: number, b: number, c: number): number =>
  Math.imul((a << 16) ^ (b << 8) ^ c, MULTIPLIER) >>> (32 - HASH_BITS);
export const bitOf = (next: number): number => 1 << (Math.imul(next, MULTIPLIER) >>> 29);
const keyOf = (hash: number): string =>
  String.fromCharCode(48 + (hash >>> 12), 48 + ((hash >>> 6) & 63), 48 + (hash & 63));

export class TrigramsBuilder {
  /** Pairs of a hash and an entry. */
  readonly #pairs = new IntList();

  /** Takes the trigrams of a doc's scan. Docs must come in order. */
  add(doc: number, trigrams: Int32Array): void {
    const pairs = this.#pairs.reserve(this.#pairs.length + 2 * trigrams.length);
    let end = this.#pairs.length;
    for (let i = 0; i < trigrams.length; i++) {
      pairs[end++] = trigrams[i] >> 8;
      pairs[end++] = (doc << 8) | (trigrams[i] & 255);
    }
    this.#pairs.length = end;
  }

  build(): Postings {
    return postingsOf(this.#pairs.values, TRIGRAM_HASHES, keyOf);
  }
}

/** The strings that every match of a pattern must contain. `{ all: [] }` requires nothing. */
export type Literals = string | { all: Literals[] } | { any: Literals[] };

/** Finds the docs of one segment that may contain the literals. Undefined means that none can be ruled out. */
export async function docsHolding(
  literals: Literals,
  listOf: (key: string) => Promise<PostingList>,
): Promise<number[] | undefined> {
  if (typeof literals === 'string') {
    const docsOf = async ({ key, follower }: Probe): Promise<number[]> => {
      const docs: number[] = [];
      for (const entry of await listOf(key)) if (valueIn(entry) & follower) docs.push(itemOf(entry));
      return docs;
    };
    // Every third probe is tried first, since that often leaves so few docs that the rest are not worth reading.
    const probes = probesFor(literals);
    const isEarly = (_: Probe, i: number): boolean => i % 3 === 0;
    const early = intersection(await Promise.all(probes.filter(isEarly).map(docsOf)));
    if (!early || early.length <= FEW_DOCS) return early;
    return intersection([early, ...(await Promise.all(probes.filter((one, i) => !isEarly(one, i)).map(docsOf)))]);
  }
  const each = await Promise.all(
    ('all' in literals ? literals.all : literals.any).map((inner) => docsHolding(inner, listOf)),
  );
  const known = each.filter((docs) => docs !== undefined);
  if ('all' in literals) return intersection(known);
  return known.length < each.length ? undefined : [...new Set(known.flat())];
}

interface Probe {
  key: string;
  follower: number;
}

function probesFor(text: string): Probe[] {
  const unit = (at: number): number => FOLDED[text.charCodeAt(at)];
  const count = Math.min(text.length - 2, MOST_LOOKUPS);
  return Array.from({ length: count }, (_, i) => {
    const at = Math.round((i * (text.length - 3)) / Math.max(1, count - 1));
    return {
      key: keyOf(hashOf(unit(at), unit(at + 1), unit(at + 2))),
      follower: at + 3 < text.length ? bitOf(unit(at + 3)) : 255,
    };
  });
}

function intersection(lists: number[][]): number[] | undefined {
  let [docs] = lists.sort((a, b) => a.length - b.length);
  for (const list of lists.slice(1)) {
    const kept = new Set(docs);
    docs = list.filter((doc) => kept.has(doc));
  }
  return docs;
}
