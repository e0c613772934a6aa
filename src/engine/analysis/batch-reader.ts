/** Gets a batch's files: from the request, from their source, or from the segments of the text stage. */
import { pMapIterable } from 'p-map';
import { shared } from '../../core/async';
import { decodeText, readContent } from '../../core/inclusion/content';
import { languageOfShebang } from '../../core/languages';
import { unpackFrames } from '../../core/segment/frames';
import type { Postings } from '../../core/segment/postings';
import type { Segment, SegmentReader } from '../../core/segment/reader';
import type { Doc, SegmentId } from '../../core/segment/segment';
import type { AnalysisInput, FileAddress, Store } from '../ports';
import { BlockCache } from '../storage/block-cache';

/** In a browser, a read mostly waits for another process. */
const READS_AHEAD = 16;

/** With `isChecked`, it gives the listed content, or rejects with 'source-changed'. */
export type ReadAt = (address: FileAddress, isChecked: boolean) => Promise<Uint8Array>;

/** A file before it is parsed. It has no text if it is skipped. */
export interface Original extends Pick<Doc, 'language' | 'skip' | 'caveat' | 'crRuns'> {
  text?: string;
  /** The text as a segment stores it. */
  packed?: Uint8Array;
}

export class BatchReader {
  readonly #files: readonly AnalysisInput[];
  readonly #readAt: ReadAt;
  readonly #reader: SegmentReader;
  readonly #opened = new Map<SegmentId, Promise<Segment>>();

  constructor(files: readonly AnalysisInput[], store: Pick<Store, 'read'>, readAt: ReadAt) {
    this.#files = files;
    this.#readAt = readAt;
    this.#reader = new BlockCache(store, { terms: 1, rest: 2 ** 21 }).reader();
  }

  originals(): AsyncIterable<[AnalysisInput, Original]> {
    return this.#each((input) => this.#original(input));
  }

  /** Gives what the files hold now, which is quicker. Undefined stands for a text that only analysis can give. */
  texts(): AsyncIterable<[AnalysisInput, string | undefined]> {
    return this.#each(async (input) => {
      if ('stored' in input) return (await this.#original(input)).text ?? '';
      return input.language === 'notebook' ? undefined : decodeText(await this.#bytes(input, false));
    });
  }

  /** If the batch is exactly the docs of one stored segment, their trigrams need not be made again. */
  async trigrams(): Promise<Postings | undefined> {
    const places = this.#files.map((input) => ('stored' in input ? input.stored : undefined));
    const id = places[0]?.segment;
    if (!id || places.some((place, i) => place?.segment !== id || place.ordinal !== i)) return undefined;
    const segment = await this.#open(id);
    if (segment.docs.length !== places.length) return undefined;
    return { ...segment.trigrams, bytes: await this.#reader.wholeSection(segment, 'trigrams') };
  }

  #each<T>(read: (input: AnalysisInput) => Promise<T>): AsyncIterable<[AnalysisInput, T]> {
    const pair = async (input: AnalysisInput): Promise<[AnalysisInput, T]> => [input, await read(input)];
    return pMapIterable(this.#files, pair, { concurrency: READS_AHEAD });
  }

  async #original(input: AnalysisInput): Promise<Original> {
    if ('stored' in input) {
      const doc = (await this.#open(input.stored.segment)).docs[input.stored.ordinal];
      const { language, skip, caveat, crRuns } = doc;
      if (skip) return { language, skip };
      const packed = await this.#reader.record(doc, 'texts');
      return { language, caveat, crRuns, packed, text: unpackFrames(packed) };
    }
    const content = readContent(await this.#bytes(input, true), input.language);
    if (content.skip) return { language: input.language, skip: content.skip };
    const { text, kernel, crRuns, isUtf8 } = content;
    const language = kernel ?? (input.language === 'other' ? languageOfShebang(text) : input.language);
    return { language, caveat: isUtf8 ? undefined : 'not-utf8', crRuns, text };
  }

  async #bytes(input: Exclude<AnalysisInput, { stored: object }>, isChecked: boolean): Promise<Uint8Array> {
    return 'bytes' in input ? input.bytes : this.#readAt(input.address, isChecked);
  }

  #open(id: SegmentId): Promise<Segment> {
    return shared(this.#opened, id, () => this.#reader.open(id));
  }
}
