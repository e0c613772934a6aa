/** Reads the parts of segment files that are asked for, and no more. */
import type { Links } from '../graph/links';
import { hideKeys, isKeyFile } from '../inclusion/private-keys';
import { bufferOf } from './bytes';
import {
  type Directory,
  decodeColumns,
  decodeDirectory,
  decodeHeader,
  decodeSegment,
  HEADER_BYTES,
  type IndexSection,
  type RecordSection,
  type Section,
  type SegmentData,
  type TableOfContents,
  unpackLinks,
} from './format';
import { FRAME_TABLE_BYTES, framesIn, textOfFrames, unpackFrames } from './frames';
import { type StoredOutline, unpackOutline } from './outline-record';
import { blockOf, decodeList, listIn, listsIn, type PostingList } from './postings';
import { type ChunkColumns, type Doc, mayExposeKeys, type SegmentId } from './segment';

/** Reads the whole range, or rejects. `section` is a hint for caches, and is absent for a header or a whole file. */
export type ReadRange = (id: SegmentId, offset: number, length: number, section?: Section) => Promise<Uint8Array>;

/** An opened segment: what it holds, and where. */
export interface Segment extends Directory {
  id: SegmentId;
  size: number;
  contents: TableOfContents;
  docs: StoredDoc[];
  chunkCount: number;
}

export interface StoredDoc extends Doc {
  segment: Segment;
  ordinal: number;
  /** The number of its first chunk within the segment. */
  firstChunk: number;
}

const NO_ENTRIES: PostingList = new Uint32Array();

export class SegmentReader {
  readonly #readRange: ReadRange;

  constructor(readRange: ReadRange) {
    this.#readRange = readRange;
  }

  async open(id: SegmentId): Promise<Segment> {
    const { contents, size } = decodeHeader(await this.#readRange(id, 0, HEADER_BYTES));
    const directory = decodeDirectory(await this.section({ id, contents }, 'directory'));
    const segment: Segment = { ...directory, id, size, contents, docs: [], chunkCount: 0 };
    // Every field is set explicitly, so that all docs share one hidden class in the JavaScript engine.
    for (const doc of directory.docs) {
      const { key, language, chunkCount, summaryHash, skip, caveat, crRuns, namespace, isUnsearchable } = doc;
      segment.docs.push({
        key,
        language,
        chunkCount,
        summaryHash,
        skip,
        caveat,
        crRuns,
        namespace,
        isUnsearchable,
        segment,
        ordinal: segment.docs.length,
        firstChunk: segment.chunkCount,
      });
      segment.chunkCount += chunkCount;
    }
    return segment;
  }

  async whole({ id, size }: Segment): Promise<SegmentData> {
    return decodeSegment(await this.#readRange(id, 0, size));
  }

  section(
    { id, contents }: Pick<Segment, 'id' | 'contents'>,
    name: Section,
    from = 0,
    to = contents[name].length,
  ): Promise<Uint8Array> {
    return this.#readRange(id, contents[name].offset + from, to - from, name);
  }

  /** Reads past any cache. */
  wholeSection({ id, contents }: Segment, name: Section): Promise<Uint8Array> {
    return this.#readRange(id, contents[name].offset, contents[name].length);
  }

  async columns(segment: Segment): Promise<ChunkColumns> {
    return decodeColumns(await this.section(segment, 'columns'));
  }

  async hashes(segment: Segment, first = 0, count = segment.chunkCount): Promise<Float64Array> {
    return new Float64Array(bufferOf(await this.section(segment, 'hashes', 8 * first, 8 * (first + count))));
  }

  async list(segment: Segment, index: IndexSection, key: string): Promise<PostingList> {
    const block = blockOf(segment[index], key);
    if (block < 0) return NO_ENTRIES;
    const { starts } = segment[index];
    const found = listIn(await this.section(segment, index, starts[block], starts[block + 1]), key);
    return found ? decodeList(found) : NO_ENTRIES;
  }

  /** The lists are still encoded, since most callers want few of them. */
  async listsStartingWith(segment: Segment, index: IndexSection, prefix: string): Promise<[string, Uint8Array][]> {
    const [first, last] = [prefix, `${prefix}\uffff`].map((key) => blockOf(segment[index], key));
    const { starts } = segment[index];
    const blocks = await this.section(segment, index, starts[Math.max(0, first)], starts[last + 1]);
    return [...listsIn(blocks, (key) => key.startsWith(prefix))];
  }

  async text(doc: StoredDoc): Promise<string> {
    const text = unpackFrames(await this.record(doc, 'texts'));
    return mayExposeKeys(doc.key) ? hideKeys(text) : text;
  }

  /** Tests whether the stored text contains a private key. `text` masks such a key, but the indexed terms do not. */
  async exposesKey(doc: StoredDoc): Promise<boolean> {
    const stored = unpackFrames(await this.record(doc, 'texts'));
    return isKeyFile(stored) || hideKeys(stored) !== stored;
  }

  async excerpt(doc: StoredDoc, start: number, end: number): Promise<string> {
    // Only the whole text tells whether these lines are a part of a key.
    if (mayExposeKeys(doc.key)) return (await this.text(doc)).slice(start, end);
    const { segment, ordinal } = doc;
    const [at, recordEnd] = [segment.texts[ordinal], segment.texts[ordinal + 1]];
    const table = await this.section(segment, 'texts', at, Math.min(recordEnd, at + FRAME_TABLE_BYTES));
    const frames = framesIn(table).filter((frame) => frame.start < end && start < frame.end);
    if (frames.length === 0) return '';
    const bytes = await this.section(segment, 'texts', at + frames[0].from, at + frames[frames.length - 1].to);
    return textOfFrames(frames, bytes).slice(start - frames[0].start, end - frames[0].start);
  }

  async outline(doc: StoredDoc): Promise<StoredOutline> {
    return unpackOutline(await this.record(doc, 'outlines'));
  }

  async links(doc: StoredDoc): Promise<Links | undefined> {
    return unpackLinks(await this.record(doc, 'links'));
  }

  record({ segment, ordinal }: StoredDoc, name: RecordSection): Promise<Uint8Array> {
    return this.section(segment, name, segment[name][ordinal], segment[name][ordinal + 1]);
  }
}
