import { TidemarkError } from '../../core/errors';
import { unpackFrames } from '../../core/segment/frames';
import type { SegmentId } from '../../core/segment/segment';
import { matrixOf, type Vector } from '../../core/vector/vectors';
import type { WordEmbedder } from '../../core/vector/word-embedder';
import { Loadable } from '../loadable';
import type { Analysers, Analysis, AnalysisRequest, Fingerprints, Parser, Store } from '../ports';
import { BlockCache } from '../storage/block-cache';
import { segmentWrites, vectorsKey, vectorsWrite } from '../storage/segment-files';
import { analyse } from './analyse';

export interface AnalyserPorts {
  store: Pick<Store, 'read' | 'write'>;
  fingerprints: Fingerprints;
  parser: Parser;
  loadWordEmbedder(): Promise<WordEmbedder>;
  /** Whether the word table can be loaded without a download. If this is absent, it always can. */
  isTableCached?(): Promise<boolean>;
}

/** One worker of the pool. It stores each segment itself, so that the data need not cross threads. */
export class Analyser implements Analysers {
  readonly size = 1;
  readonly #ports: AnalyserPorts;
  readonly #embedder: Loadable<WordEmbedder>;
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

  async analyse(request: AnalysisRequest, signal?: AbortSignal): Promise<Analysis> {
    const { store, parser, fingerprints } = this.#ports;
    await this.warm();
    const { segment, vectors } = await analyse(request, parser, this.#embedder.value, signal);
    const { id, writes } = await segmentWrites(segment, fingerprints.chunks, vectors);
    await store.write(writes);
    // The first hits are searchable now, so the word table may start to download for the later batches.
    this.#embedder.peek();
    return {
      segment: id,
      parsedFiles: segment.docs.filter(({ skip }) => !skip).length,
      chunks: segment.hashes.length,
      embeddedChunks: vectors ? segment.hashes.filter((hash) => !request.reusable.has(hash)).length : 0,
    };
  }

  async embed(id: SegmentId): Promise<void> {
    const { store, fingerprints } = this.#ports;
    await this.#embedder.load();
    const { value: embedder, problem } = this.#embedder;
    if (!embedder) throw new TidemarkError('asset-unavailable', problem?.message ?? 'The model is not available.');
    const reader = new BlockCache(store, { terms: 1, rest: 1 }).reader();
    const { docs, texts, columns } = await reader.whole(await reader.open(id));
    const rows: Vector[] = [];
    docs.forEach(({ chunkCount }, ordinal) => {
      const text = unpackFrames(texts[ordinal]);
      for (const end = rows.length + chunkCount; rows.length < end; )
        rows.push(embedder.embed(text.slice(columns.start[rows.length], columns.end[rows.length])));
    });
    await store.write([vectorsWrite(vectorsKey(fingerprints.chunks, id), matrixOf(embedder.width, rows))]);
  }
}
