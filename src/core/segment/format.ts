/** A segment file is a table of contents, then sections that are read separately. docs/storage.md describes it. */

import { joinBytes, sum } from '../collections';
import { TidemarkError } from '../errors';
import type { Links } from '../graph/links';
import { nameKeysOf } from '../graph/names';
import { TrigramsBuilder } from '../ngram/trigrams';
import { scanText, type TextScan } from '../text-scan';
import { bufferOf, bytesOf, compress, expand, packText, unpackText } from './bytes';
import { packFrames } from './frames';
import { packOutline } from './outline-record';
import { type BlockIndex, type Postings, PostingsBuilder } from './postings';
import { CHUNK_COLUMNS, type ChunkColumns, type Doc, type DocContent, makeColumns } from './segment';

/** Version 1 differs only in that it has no front-coded keys, and has its outlines as objects. */
const VERSION = 2;
/** Inverted indexes: of chunks by term, and of docs by name and by trigram. */
const INDEXES = ['terms', 'names', 'trigrams'] as const;
/** These hold one compressed record for each doc. */
const RECORDS = ['outlines', 'links', 'texts'] as const;
const SECTIONS = ['directory', 'columns', 'hashes', ...INDEXES, ...RECORDS] as const;

export type IndexSection = (typeof INDEXES)[number];
export type RecordSection = (typeof RECORDS)[number];
export type Section = (typeof SECTIONS)[number];
export type TableOfContents = Record<Section, { offset: number; length: number }>;

export const HEADER_BYTES = 4 * (1 + SECTIONS.length);

/** The offsets within the other sections. A section of records has one offset per doc, plus the end offset. */
export interface Directory extends Record<IndexSection, BlockIndex>, Record<RecordSection, number[]> {
  docs: Doc[];
}

interface ChunkData {
  columns: ChunkColumns;
  /** The hash of each chunk's text, by which its vector is reused. */
  hashes: Float64Array;
  terms: Postings;
}

/** A whole segment in memory, as building or merging one needs it. */
export interface SegmentData extends ChunkData, Record<IndexSection, Postings>, Record<RecordSection, Uint8Array[]> {
  docs: Doc[];
}

function mapOf<Key extends string, T>(keys: readonly Key[], make: (key: Key) => T): Record<Key, T> {
  return Object.fromEntries(keys.map((key) => [key, make(key)])) as Record<Key, T>;
}

export const mapIndexes = <T>(make: (index: IndexSection) => T): Record<IndexSection, T> => mapOf(INDEXES, make);
export const mapRecords = <T>(make: (section: RecordSection) => T): Record<RecordSection, T> => mapOf(RECORDS, make);

/** Makes the sections that have an entry for each doc. It packs each text at once, so that few are in memory. */
export class DocsBuilder {
  readonly #docs: Doc[] = [];
  readonly #names = new PostingsBuilder();
  readonly #trigrams: TrigramsBuilder | Postings;
  readonly #records = mapRecords((): Uint8Array[] => []);

  /** `trigrams` are those of the docs that will be added, if they are known. */
  constructor(trigrams?: Postings) {
    this.#trigrams = trigrams ?? new TrigramsBuilder();
  }

  /** Returns the scan of the text, so that its terms need no second one. */
  add(doc: Doc, content: DocContent, packed = packFrames(content.text)): TextScan {
    const { links } = content;
    const ordinal = this.#docs.push({ ...doc, namespace: links?.namespace }) - 1;
    for (const key of nameKeysOf(content)) this.#names.add(key, ordinal, 1);
    const trigrams = this.#trigrams instanceof TrigramsBuilder ? this.#trigrams : undefined;
    const scan = scanText(content.text, { withTrigrams: trigrams !== undefined });
    trigrams?.add(ordinal, scan.trigrams);
    this.#records.outlines.push(packOutline(content));
    this.#records.links.push(packLinks(links));
    this.#records.texts.push(packed);
    return scan;
  }

  build(chunks: ChunkData): SegmentData {
    const trigrams = this.#trigrams instanceof TrigramsBuilder ? this.#trigrams.build() : this.#trigrams;
    return { ...chunks, docs: this.#docs, names: this.#names.build(), trigrams, ...this.#records };
  }
}

export function assembleSegment(docs: readonly Doc[], contents: readonly DocContent[], chunks: ChunkData): SegmentData {
  const builder = new DocsBuilder();
  for (const [i, doc] of docs.entries()) builder.add(doc, contents[i]);
  return builder.build(chunks);
}

export function unpackLinks(record: Uint8Array): Links | undefined {
  return record.length === 0 ? undefined : JSON.parse(unpackText(record));
}

function packLinks(links: Links | undefined): Uint8Array {
  return links ? packText(JSON.stringify({ imports: links.imports, namespace: links.namespace })) : new Uint8Array();
}

export function encodeSegment(data: SegmentData): Uint8Array<ArrayBuffer> {
  const directory: Directory = {
    docs: data.docs,
    ...mapIndexes((index) => ({ firstKeys: data[index].firstKeys, starts: data[index].starts })),
    ...mapRecords((section) => {
      const starts = [0];
      for (const { length } of data[section]) starts.push(starts[starts.length - 1] + length);
      return starts;
    }),
  };
  const pieces: Record<Section, Uint8Array[]> = {
    directory: [packText(JSON.stringify(directory))],
    columns: [compress(joinBytes(CHUNK_COLUMNS.map((column) => bytesOf(data.columns[column]))))],
    hashes: [bytesOf(data.hashes)],
    ...mapIndexes((index) => [data[index].bytes]),
    ...mapRecords((section) => data[section]),
  };
  const lengths = SECTIONS.map((section) => sum(pieces[section].map(({ length }) => length)));
  return joinBytes([
    bytesOf(new Uint32Array([VERSION, ...lengths])),
    ...SECTIONS.flatMap((section) => pieces[section]),
  ]);
}

export function decodeHeader(header: Uint8Array): { contents: TableOfContents; size: number } {
  const [version, ...lengths] = new Uint32Array(bufferOf(header.subarray(0, HEADER_BYTES)));
  if (version !== VERSION && version !== 1)
    throw new TidemarkError(
      'storage-unavailable',
      'A newer version of Tidemark has stored this index. Use that version.',
    );
  let size = HEADER_BYTES;
  const contents = mapOf(SECTIONS, (section) => {
    const length = lengths[SECTIONS.indexOf(section)];
    size += length;
    return { offset: size - length, length };
  });
  return { contents, size };
}

export function decodeDirectory(section: Uint8Array): Directory {
  return JSON.parse(unpackText(section));
}

export function decodeColumns(section: Uint8Array): ChunkColumns {
  const values = new Uint32Array(bufferOf(expand(section)));
  const count = values.length / CHUNK_COLUMNS.length;
  return makeColumns((_, place) => values.subarray(place * count, (place + 1) * count));
}

export function decodeSegment(file: Uint8Array): SegmentData {
  const { contents } = decodeHeader(file);
  const sections = mapOf(SECTIONS, (name) => file.subarray(contents[name].offset).subarray(0, contents[name].length));
  const directory = decodeDirectory(sections.directory);
  return {
    docs: directory.docs,
    columns: decodeColumns(sections.columns),
    hashes: new Float64Array(bufferOf(sections.hashes)),
    ...mapIndexes((index) => ({ ...directory[index], bytes: sections[index] })),
    ...mapRecords((name) =>
      directory.docs.map((_, i) => sections[name].subarray(directory[name][i], directory[name][i + 1])),
    ),
  };
}
