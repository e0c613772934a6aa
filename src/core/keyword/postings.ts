/** An inverted index in five flat values, so that storing and opening it is a copy and not a parse. */

export interface Postings {
  /** Every term, sorted and joined. Term `i` spans `termStarts[i]` to `termStarts[i + 1]`. */
  terms: string;
  termStarts: Uint32Array;
  /** Term `i` owns the entries from `listStarts[i]` to `listStarts[i + 1]` of the two arrays below. */
  listStarts: Uint32Array;
  chunks: Uint16Array;
  counts: Uint8Array;
}

/** All fields share one dictionary, told apart by a prefix that no term contains. */
export const FIELD = {
  body: '',
  /** The terms of the names that a chunk defines. */
  names: '#',
  /** Those names whole. The count is 2 for a type, else 1. */
  symbols: '=',
} as const;

export type Field = keyof typeof FIELD;

function termAt({ terms, termStarts }: Postings, index: number): string {
  return terms.slice(termStarts[index], termStarts[index + 1]);
}

function firstNotBefore(postings: Postings, term: string): number {
  let low = 0;
  let high = postings.termStarts.length - 1;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (termAt(postings, middle) < term) low = middle + 1;
    else high = middle;
  }
  return low;
}

export function findList(postings: Postings, term: string): [from: number, to: number] {
  const index = firstNotBefore(postings, term);
  const found = index < postings.termStarts.length - 1 && termAt(postings, index) === term;
  return found ? [postings.listStarts[index], postings.listStarts[index + 1]] : [0, 0];
}

export function* listsStartingWith(
  postings: Postings,
  prefix: string,
): Generator<[term: string, from: number, to: number]> {
  const from = firstNotBefore(postings, prefix);
  const to = firstNotBefore(postings, `${prefix}\uffff`);
  for (let i = from; i < to; i++) yield [termAt(postings, i), postings.listStarts[i], postings.listStarts[i + 1]];
}

/** Entries must be added in the order of their chunks for each term. */
export class PostingsBuilder {
  readonly #lists = new Map<string, number[]>();

  /** For callers that add the same term often: look the list up once, then use `append`. */
  listOf(term: string): number[] {
    let list = this.#lists.get(term);
    if (!list) {
      list = [];
      this.#lists.set(term, list);
    }
    return list;
  }

  /** An entry packs the chunk above an 8-bit count. */
  static append(list: number[], chunk: number, count: number): void {
    const last = list.length - 1;
    if (last < 0 || list[last] >>> 8 !== chunk) list.push((chunk << 8) | count);
    else list[last] = (chunk << 8) | Math.min(255, (list[last] & 255) + count);
  }

  /** Adds another index, whose chunks take the numbers in `renumbered`; -1 drops a chunk. */
  include(postings: Postings, renumbered: Int32Array): void {
    const { listStarts, chunks, counts } = postings;
    for (let term = 0; term < listStarts.length - 1; term++) {
      let list: number[] | undefined;
      for (let at = listStarts[term]; at < listStarts[term + 1]; at++) {
        const chunk = renumbered[chunks[at]];
        if (chunk < 0) continue;
        list ??= this.listOf(termAt(postings, term));
        PostingsBuilder.append(list, chunk, counts[at]);
      }
    }
  }

  build(): Postings {
    const terms = [...this.#lists.keys()].sort();
    const lists = terms.map((term) => this.listOf(term));
    const termStarts = new Uint32Array(terms.length + 1);
    const listStarts = new Uint32Array(terms.length + 1);
    terms.forEach((term, i) => {
      termStarts[i + 1] = termStarts[i] + term.length;
      listStarts[i + 1] = listStarts[i] + lists[i].length;
    });
    const chunks = new Uint16Array(listStarts[terms.length]);
    const counts = new Uint8Array(chunks.length);
    let at = 0;
    for (const list of lists) {
      for (const entry of list) {
        chunks[at] = entry >>> 8;
        counts[at++] = entry & 255;
      }
    }
    return { terms: terms.join(''), termStarts, listStarts, chunks, counts };
  }
}
