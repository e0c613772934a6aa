import type { Chunk } from '../chunking/chunks';
import { type Definition, isTypeLike } from '../chunking/outline';
import { remembered } from '../collections';
import { quickHash } from '../hash';
import { FIELD, type Field, PostingsBuilder } from '../keyword/postings';
import { countIdentifiers, rememberedTerms, wholeName } from '../keyword/terms';
import { type ChunkColumn, type Doc, makeColumns, type Segment, segmentIdOf } from './segment';

/** Lets whoever embeds the chunks reuse the work of splitting them. */
export type ChunkListener = (hash: number, identifiers: ReadonlyMap<string, number>) => void;

export class SegmentBuilder {
  readonly #onChunk: ChunkListener;
  readonly #docs: Doc[] = [];
  readonly #rows: Record<ChunkColumn, number>[] = [];
  readonly #hashes: number[] = [];
  readonly #postings = new PostingsBuilder();
  readonly #listsByIdentifier = new Map<Field, Map<string, number[][]>>();

  constructor(onChunk: ChunkListener) {
    this.#onChunk = onChunk;
  }

  add(doc: Doc, text = '', chunks: readonly Chunk[] = [], definitions: readonly Definition[] = []): void {
    this.#docs.push(doc);
    for (const chunk of chunks) {
      const body = text.slice(chunk.start, chunk.end);
      const defined = definitions.filter(
        ({ line, name }) => chunk.startLine <= line && line <= chunk.endLine && body.includes(name),
      );
      const [hash, identifiers] = [quickHash(body), countIdentifiers(body)];
      this.#onChunk(hash, identifiers);
      const bodyLength = this.#index('body', identifiers);
      const namesLength = this.#index('names', countIdentifiers(defined.map(({ name }) => name).join(' ')));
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
  #index(field: Field, identifiers: ReadonlyMap<string, number>): number {
    const chunk = this.#rows.length;
    const known = remembered(this.#listsByIdentifier, field, () => new Map<string, number[][]>());
    let length = 0;
    for (const [identifier, count] of identifiers) {
      let lists = known.get(identifier);
      if (!lists) {
        lists = rememberedTerms(identifier).map((term) => this.#postings.listOf(FIELD[field] + term));
        known.set(identifier, lists);
      }
      for (const list of lists) PostingsBuilder.append(list, chunk, Math.min(count, 255));
      length += count * lists.length;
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
