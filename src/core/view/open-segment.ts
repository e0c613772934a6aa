/** A segment as searches read it. Every view that has the segment shares this object, and what has been loaded for it. */
import { sum } from '../collections';
import type { Segment, StoredDoc } from '../segment/reader';
import type { ChunkColumns, DocKey } from '../segment/segment';
import { type AnyMatrix, bytesOfMatrix } from '../vector/scanner';

/** The measured size of a doc's entry, and of a chunk's columns with its share of the block index. */
const BYTES = { doc: 300, chunk: 45 };
/** Looking a key up costs about as much as passing this many docs. */
const DOCS_PER_LOOKUP = 4;

export class OpenSegment {
  readonly segment: Segment;
  readonly columns: ChunkColumns;
  /** The ordinal of each chunk's doc. */
  readonly ordinals: Uint32Array;
  /** The number of terms in each doc's text, and in the names that it defines. */
  readonly docLengths: Uint32Array;
  readonly nameLengths: Uint32Array;
  /** The vectors that searches have loaded, by their kind. */
  readonly matrices = new Map<string, AnyMatrix>();
  #byKey: Map<DocKey, StoredDoc> | undefined;

  constructor(segment: Segment, columns: ChunkColumns) {
    const { bodyLength, namesLength } = columns;
    this.segment = segment;
    this.columns = columns;
    this.ordinals = new Uint32Array(segment.chunkCount);
    this.docLengths = new Uint32Array(segment.docs.length);
    this.nameLengths = new Uint32Array(segment.docs.length);
    for (const { ordinal, firstChunk, chunkCount } of segment.docs)
      for (let chunk = firstChunk; chunk < firstChunk + chunkCount; chunk++) {
        this.ordinals[chunk] = ordinal;
        this.docLengths[ordinal] += bodyLength[chunk];
        this.nameLengths[ordinal] += namesLength[chunk];
      }
  }

  get bytes(): number {
    const { docs, chunkCount } = this.segment;
    return BYTES.doc * docs.length + BYTES.chunk * chunkCount + sum([...this.matrices.values()].map(bytesOfMatrix));
  }

  /** Finds its docs with these keys, in time that follows the smaller of the two counts. */
  docsAmong(wanted: ReadonlyMap<DocKey, unknown>): StoredDoc[] {
    const { docs } = this.segment;
    if (wanted.size === 0) return [];
    if (wanted.size * DOCS_PER_LOOKUP > docs.length) return docs.filter(({ key }) => wanted.has(key));
    this.#byKey ??= new Map(docs.map((doc) => [doc.key, doc]));
    return [...wanted.keys()].flatMap((key) => this.#byKey?.get(key) ?? []);
  }
}
