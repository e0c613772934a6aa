import { pacer, sleep } from '../../core/async';
import { TidemarkError } from '../../core/errors';
import { anyMentionTest } from '../../core/query/mention';
import { Dictionary } from '../../core/segment/dictionary';
import type { SegmentData } from '../../core/segment/format';
import { unpackFrames } from '../../core/segment/frames';
import { mergeSegments } from '../../core/segment/merge';
import type { DocKey, SegmentId } from '../../core/segment/segment';
import { matrixOf, type Vector } from '../../core/vector/vectors';
import type { WordEmbedder } from '../../core/vector/word-embedder';
import { Loadable } from '../loadable';
import type { Analysers, Analysis, AnalysisRequest, FindRequest, Fingerprints, Parser, Store } from '../ports';
import { BlockCache } from '../storage/block-cache';
import { mergeVectors, readVectors, segmentWrites, vectorsKey, vectorsWrite } from '../storage/segment-files';
import { type AnalysisTools, analyse } from './analyse';
import { BatchReader, type ReadAt } from './batch-reader';

export interface AnalyserPorts {
  store: Pick<Store, 'read' | 'write'>;
  fingerprints: Fingerprints;
  parser: Parser;
  readAt: ReadAt;
  loadWordEmbedder(): Promise<WordEmbedder>;
  /** Whether the word table can be loaded without a download. If this is absent, it always can. */
  isTableCached?(): Promise<boolean>;
}

/** A larger dictionary is dropped between two batches. At this size it takes about 50 MB. */
const MOST_ENTRIES = 250_000;
/** A batch looks this often whether an urgent request has come. */
const TURN_MS = 100;

/** One worker of the pool. It stores each segment itself, so that the data need not cross threads. */
export class Analyser implements Analysers {
  readonly size = 1;
  readonly #ports: AnalyserPorts;
  readonly #embedder: Loadable<WordEmbedder>;
  readonly #urgent = new Set<Promise<unknown>>();
  #dictionary = new Dictionary();
  /** The embedder over that dictionary. */
  #embed: AnalysisTools['embed'];
  #warming: Promise<void> | undefined;

  constructor(ports: AnalyserPorts) {
    this.#ports = ports;
    this.#embedder = new Loadable(ports.loadWordEmbedder);
  }

  /** Loads the word table unless that needs a download, which would slow the repo's and delay the first hits. */
  warm(): Promise<void> {
    const { isTableCached = async () => true } = this.#ports;
    this.#warming ??= isTableCached().then((isAvailable) => (isAvailable ? this.#embedder.load() : undefined));
    return this.#warming;
  }

  analyse(request: AnalysisRequest, signal?: AbortSignal): Promise<Analysis> {
    const analysis = this.#analyse(request, signal);
    return request.isUrgent ? this.#beforeOthers(analysis) : analysis;
  }

  find({ files, mentions }: FindRequest): Promise<number[]> {
    const mentionsAny = anyMentionTest(mentions);
    const find = async (): Promise<number[]> => {
      const found: number[] = [];
      let place = 0;
      for await (const [, text] of new BatchReader(files, this.#ports.store, this.#ports.readAt).texts()) {
        if (text === undefined || mentionsAny(text, files[place].tried)) found.push(place);
        place++;
      }
      return found;
    };
    return this.#beforeOthers(find());
  }

  async merge(ids: SegmentId[], live: DocKey[]): Promise<SegmentId | undefined> {
    const { store, fingerprints } = this.#ports;
    const read = await Promise.all(ids.map((id) => readVectors(store, vectorsKey(fingerprints.chunks, id))));
    const matrices = read.filter((matrix) => matrix !== undefined);
    if (matrices.length > 0 && matrices.length < ids.length) return undefined;
    const { segment, origins } = mergeSegments(await Promise.all(ids.map((id) => this.#whole(id))), new Set(live));
    const vectors = matrices.length > 0 ? mergeVectors(matrices, origins) : undefined;
    const { id, writes } = await segmentWrites(segment, fingerprints.chunks, vectors);
    await store.write(writes);
    return id;
  }

  async embed(id: SegmentId): Promise<void> {
    const { store, fingerprints } = this.#ports;
    await this.#embedder.load();
    const { value: embedder, problem } = this.#embedder;
    if (!embedder) throw new TidemarkError('asset-unavailable', problem?.message ?? 'The model is not available.');
    const { docs, texts, columns } = await this.#whole(id);
    const rows: Vector[] = [];
    docs.forEach(({ chunkCount }, ordinal) => {
      const text = unpackFrames(texts[ordinal]);
      for (const end = rows.length + chunkCount; rows.length < end; )
        rows.push(embedder.embed(text.slice(columns.start[rows.length], columns.end[rows.length])));
    });
    await store.write([vectorsWrite(vectorsKey(fingerprints.chunks, id), matrixOf(embedder.width, rows))]);
  }

  async #analyse(request: AnalysisRequest, signal: AbortSignal | undefined): Promise<Analysis> {
    const { store, parser, fingerprints, readAt } = this.#ports;
    const isFinal = request.stage === 'syntax';
    if (isFinal) await this.warm();
    if (this.#dictionary.size > MOST_ENTRIES) [this.#dictionary, this.#embed] = [new Dictionary(), undefined];
    const embedder = isFinal ? this.#embedder.value : undefined;
    this.#embed ??= embedder?.over(this.#dictionary.lexicon);
    const yieldInTurn = pacer(signal, TURN_MS);
    const { segment, rows } = await analyse(request, {
      parser,
      dictionary: this.#dictionary,
      reader: new BatchReader(request.files, store, readAt),
      embed: embedder && this.#embed,
      pace: async () => {
        await yieldInTurn();
        while (!request.isUrgent && this.#urgent.size > 0) await Promise.allSettled(this.#urgent).then(() => sleep(0));
      },
    });
    const { id, writes } = await segmentWrites(
      segment,
      fingerprints.chunks,
      embedder && matrixOf(embedder.width, rows),
    );
    await store.write(writes);
    // The first hits are searchable now, so the word table may start to download for the later batches.
    this.#embedder.peek();
    return {
      segment: id,
      embeddedChunks: embedder ? segment.hashes.filter((hash) => !request.reusable.has(hash)).length : 0,
    };
  }

  #beforeOthers<T>(work: Promise<T>): Promise<T> {
    this.#urgent.add(work);
    return work.finally(() => this.#urgent.delete(work));
  }

  async #whole(id: SegmentId): Promise<SegmentData> {
    const reader = new BlockCache(this.#ports.store, { terms: 1, rest: 1 }).reader();
    return reader.whole(await reader.open(id));
  }
}
