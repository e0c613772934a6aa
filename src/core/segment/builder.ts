import type { Chunk } from '../chunking/chunks';
import { type Definition, isTypeLike } from '../chunking/outline';
import { quickHash } from '../hash';
import type { Lexicon, Tally } from '../keyword/lexicon';
import { FIELD, type Field, PostingsBuilder } from '../keyword/postings';
import { rememberedTerms, wholeName } from '../keyword/terms';
import { type ChunkColumn, type Doc, makeColumns, type Segment, segmentIdOf } from './segment';

/** Lets whoever embeds the chunks reuse the work of splitting them. */
export type ChunkListener = (hash: number, tally: Tally) => void;

export class SegmentBuilder {
  readonly #onChunk: ChunkListener;
  readonly #docs: Doc[] = [];
  readonly #rows: Record<ChunkColumn, number>[] = [];
  readonly #hashes: number[] = [];
  readonly #postings = new PostingsBuilder();
  readonly #lexicon: Lexicon;
  readonly #listsOf: Record<'body' | 'names', (identifier: number) => number[][]>;

  constructor(lexicon: Lexicon, onChunk: ChunkListener) {
    const listsIn = (field: Field): ((identifier: number) => number[][]) =>
      lexicon.table((identifier) =>
        rememberedTerms(identifier).map((term) => this.#postings.listOf(FIELD[field] + term)),
      );
    this.#listsOf = { body: listsIn('body'), names: listsIn('names') };
    this.#lexicon = lexicon;
    this.#onChunk = onChunk;
  }

  add(doc: Doc, text = '', chunks: readonly Chunk[] = [], definitions: readonly Definition[] = []): void {
    this.#docs.push(doc);
    for (const chunk of chunks) {
      const body = text.slice(chunk.start, chunk.end);
      const defined = definitions.filter(
        ({ line, name }) => chunk.startLine <= line && line <= chunk.endLine && body.includes(name),
      );
      const [hash, tally] = [quickHash(body), this.#lexicon.tally(body)];
      this.#onChunk(hash, tally);
      const bodyLength = this.#index('body', tally);
      const namesLength = this.#index('names', this.#lexicon.tally(defined.map(({ name }) => name).join(' ')));
      this.#indexSymbols(defined);
      this.#hashes.push(hash);
      this.#rows.push({ ...chunk, bodyLength, namesLength });
    }
  }

  build(): Segment {
    return {
      id: segmentIdOf(this.#docs),
      docs: this.#docs,
      columns: makeColumns((column) => Uint32Array.from(this.#rows, (row) => row[column])),
      hashes: Float64Array.from(this.#hashes),
      postings: this.#postings.build(),
    };
  }

  /** Adds to the chunk being built, and returns the number of terms. */
  #index(field: 'body' | 'names', { numbers, counts }: Tally): number {
    const [chunk, listsOf] = [this.#rows.length, this.#listsOf[field]];
    let length = 0;
    for (let i = 0; i < numbers.length; i++) {
      const lists = listsOf(numbers[i]);
      for (const list of lists) PostingsBuilder.append(list, chunk, Math.min(counts[i], 255));
      length += counts[i] * lists.length;
    }
    return length;
  }

  #indexSymbols(defined: readonly Definition[]): void {
    const weights = new Map<string, number>();
    for (const definition of defined) {
      if (definition.kind === 'section') continue;
      const name = wholeName(definition.name);
      weights.set(name, Math.max(weights.get(name) ?? 0, isTypeLike(definition) ? 2 : 1));
    }
    for (const [name, weight] of weights) {
      PostingsBuilder.append(this.#postings.listOf(FIELD.symbols + name), this.#rows.length, weight);
    }
  }
}
