import type { Chunk } from '../chunking/chunks';
import { type Definition, isMinor, isTypeLike } from '../chunking/outline';
import { groupBy } from '../collections';
import { quickHash } from '../hash';
import { FIELD } from '../keyword/fields';
import type { Lexicon, Tally } from '../keyword/lexicon';
import { cachedTermsOf, wholeName } from '../keyword/terms';
import { assembleSegment, type SegmentData } from './format';
import { PostingsBuilder } from './postings';
import { type Doc, type DocContent, makeColumns, NO_CONTENT } from './segment';

/** The embedder listens for each chunk's tally, so that it does not have to tokenise the chunk again. */
export type ChunkListener = (hash: number, tally: Tally) => void;

export class SegmentBuilder {
  readonly #onChunk: ChunkListener;
  readonly #docs: Doc[] = [];
  readonly #contents: DocContent[] = [];
  readonly #rows: (Chunk & { bodyLength: number; namesLength: number })[] = [];
  readonly #hashes: number[] = [];
  readonly #postings = new PostingsBuilder();
  readonly #lexicon: Lexicon;
  readonly #listsOf: Record<'body' | 'names', (identifier: number) => number[]>;

  constructor(lexicon: Lexicon, onChunk: ChunkListener) {
    const listsIn = (field: 'body' | 'names'): ((identifier: number) => number[]) =>
      lexicon.table((identifier) =>
        cachedTermsOf(identifier).map((term) => this.#postings.listOf(FIELD[field] + term)),
      );
    this.#listsOf = { body: listsIn('body'), names: listsIn('names') };
    this.#lexicon = lexicon;
    this.#onChunk = onChunk;
  }

  add(doc: Doc, content = NO_CONTENT, chunks: readonly Chunk[] = []): void {
    const { text, definitions } = content;
    this.#docs.push(doc);
    this.#contents.push(content);
    const byLine = groupBy(definitions, ({ line }) => line);
    for (const chunk of chunks) {
      const body = text.slice(chunk.start, chunk.end);
      const defined: Definition[] = [];
      for (let line = chunk.startLine; line <= chunk.endLine; line++)
        for (const definition of byLine.get(line) ?? []) if (body.includes(definition.name)) defined.push(definition);
      const [hash, tally] = [quickHash(body), this.#lexicon.tally(body)];
      this.#onChunk(hash, tally);
      const bodyLength = this.#index('body', tally);
      const names = defined.flatMap((definition) => (isMinor(definition) ? [] : definition.name));
      const namesLength = this.#index('names', this.#lexicon.tally(names.join(' ')));
      this.#indexSymbols(defined);
      this.#hashes.push(hash);
      this.#rows.push({ ...chunk, bodyLength, namesLength });
    }
  }

  build(): SegmentData {
    return assembleSegment(this.#docs, this.#contents, {
      columns: makeColumns((column) => Uint32Array.from(this.#rows, (row) => row[column])),
      hashes: Float64Array.from(this.#hashes),
      terms: this.#postings.build(),
    });
  }

  /** Adds to the chunk being built, and returns the number of terms. */
  #index(field: 'body' | 'names', { numbers, counts }: Tally): number {
    const [chunk, listsOf] = [this.#rows.length, this.#listsOf[field]];
    let length = 0;
    for (let i = 0; i < numbers.length; i++) {
      const lists = listsOf(numbers[i]);
      for (const list of lists) this.#postings.append(list, chunk, counts[i]);
      length += counts[i] * lists.length;
    }
    return length;
  }

  #indexSymbols(defined: readonly Definition[]): void {
    const weights = new Map<string, number>();
    for (const definition of defined) {
      if (definition.kind === 'section') continue;
      const key = FIELD[isMinor(definition) ? 'minorSymbols' : 'symbols'] + wholeName(definition.name);
      weights.set(key, Math.max(weights.get(key) ?? 0, isTypeLike(definition) ? 2 : 1));
    }
    for (const [key, weight] of weights) this.#postings.append(this.#postings.listOf(key), this.#rows.length, weight);
  }
}
