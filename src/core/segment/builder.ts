import type { Chunk } from '../chunking/chunks';
import { type Definition, isMinor, isTypeLike } from '../chunking/outline';
import { groupBy } from '../collections';
import { quickHash } from '../hash';
import { IntList } from '../int-list';
import { FIELD } from '../keyword/fields';
import type { Tally } from '../keyword/lexicon';
import { wholeName } from '../keyword/terms';
import { scanText } from '../text-scan';
import type { Dictionary } from './dictionary';
import { DocsBuilder, type SegmentData } from './format';
import { type Postings, PostingsBuilder } from './postings';
import { CHUNK_COLUMNS, type Doc, type DocContent, isTextKey, makeColumns } from './segment';

interface BuilderOptions {
  /** The embedder listens for each chunk's tally, so that it does not have to tokenise the chunk again. */
  onChunk(hash: number, tally: Tally): void;
  /** Those of the docs that will be added, if they are known. */
  trigrams: Postings | undefined;
}

export class SegmentBuilder {
  readonly #dictionary: Dictionary;
  readonly #onChunk: BuilderOptions['onChunk'];
  readonly #docs: DocsBuilder;
  readonly #postings: PostingsBuilder;
  readonly #columns = CHUNK_COLUMNS.map(() => new IntList());
  readonly #hashes: number[] = [];

  constructor(dictionary: Dictionary, { onChunk, trigrams }: BuilderOptions) {
    this.#dictionary = dictionary;
    this.#onChunk = onChunk;
    this.#docs = new DocsBuilder(trigrams);
    this.#postings = new PostingsBuilder(dictionary.keys);
  }

  /** `packed` is the text as a segment stores it, if that is known. */
  add(doc: Doc, content: DocContent, chunks: readonly Chunk[], packed?: Uint8Array): void {
    const { text, definitions } = content;
    const { lexicon } = this.#dictionary;
    const scan = this.#docs.add(doc, content, packed);
    const getsVectors = !isTextKey(doc.key);
    const byLine = groupBy(definitions, ({ line }) => line);
    for (const chunk of chunks) {
      const body = text.slice(chunk.start, chunk.end);
      const defined: Definition[] = [];
      for (let line = chunk.startLine; byLine.size > 0 && line <= chunk.endLine; line++)
        for (const definition of byLine.get(line) ?? []) if (body.includes(definition.name)) defined.push(definition);
      const [hash, tally] = [getsVectors ? quickHash(body) : 0, lexicon.tally(scan, chunk.start, chunk.end)];
      this.#onChunk(hash, tally);
      const bodyLength = this.#index('body', tally);
      const namesLength = defined.length > 0 ? this.#indexNames(defined) : 0;
      const { startLine, endLine, start, end } = chunk;
      const row = { startLine, endLine, start, end, bodyLength, namesLength };
      for (let i = 0; i < CHUNK_COLUMNS.length; i++) this.#columns[i].push(row[CHUNK_COLUMNS[i]]);
      this.#hashes.push(hash);
    }
  }

  build(): SegmentData {
    return this.#docs.build({
      columns: makeColumns((_, place) => new Uint32Array(this.#columns[place].values)),
      hashes: new Float64Array(this.#hashes),
      terms: this.#postings.build(),
    });
  }

  /** Adds to the chunk being built, and returns the number of terms. */
  #index(field: 'body' | 'names', { numbers, counts, size }: Tally): number {
    const [chunk, terms] = [this.#hashes.length, this.#dictionary.terms[field]];
    let length = 0;
    for (let i = 0; i < size; i++) {
      const start = terms.startOf(numbers[i]);
      const lists = terms.lists.items;
      for (let at = start + 1; at <= start + lists[start]; at++)
        this.#postings.addByNumber(lists[at], chunk, counts[i]);
      length += counts[i] * lists[start];
    }
    return length;
  }

  #indexNames(defined: readonly Definition[]): number {
    this.#indexSymbols(defined);
    const names = defined.filter((definition) => !isMinor(definition)).map(({ name }) => name);
    return this.#index('names', this.#dictionary.lexicon.tally(scanText(names.join(' '))));
  }

  #indexSymbols(defined: readonly Definition[]): void {
    const weights = new Map<string, number>();
    for (const definition of defined) {
      if (definition.kind === 'section') continue;
      const key = FIELD[isMinor(definition) ? 'minorSymbols' : 'symbols'] + wholeName(definition.name);
      weights.set(key, Math.max(weights.get(key) ?? 0, isTypeLike(definition) ? 2 : 1));
    }
    for (const [key, weight] of weights) this.#postings.add(key, this.#hashes.length, weight);
  }
}
