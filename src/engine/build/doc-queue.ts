/**
 * Takes a build's files through the stages, and adds each finished segment to the draft, so that a crash loses little.
 * It outlives a listing of the source, so batches that are under way go on while the source is listed again.
 */
import pMap from 'p-map';
import { groupBy, sum } from '../../core/collections';
import { hasCode } from '../../core/errors';
import { languageOfPath } from '../../core/languages';
import type { RepoPath } from '../../core/paths';
import type { Mention } from '../../core/query/mention';
import type { KeyedFile } from '../../core/segment/listing';
import type { Segment, StoredDoc } from '../../core/segment/reader';
import { type DocKey, finalKeyOf, isTextKey, type Stage, textKeyOf } from '../../core/segment/segment';
import type { Progress } from '../api';
import type { Needs } from '../context';
import type { Analysis, AnalysisInput, AnalysisRequest, Job, SourceTree } from '../ports';
import { analyseAroundCrashes } from './around-crashes';
import { batchesOf, batchLimit, mostBatchBytes, urgentLimit } from './batches';

/** Replaced text segments are kept up to this share of the text, since a running search may still read them. */
const REPLACED_SHARE_KEPT = 0.03;

export interface QueuedFile extends KeyedFile {
  /** It can be an estimate. */
  bytes: number;
  /** All the paths that have this doc. */
  paths: RepoPath[];
}

/** What the queue needs of the present listing. */
export interface QueueSource {
  tree: SourceTree;
  files: readonly QueuedFile[];
  reusableFor(files: KeyedFile[]): Promise<AnalysisRequest['reusable']>;
}

interface Totals {
  files: number;
  bytes: number;
  /** Those of the files that are parsed. */
  chunks: number;
}

const NOTHING_DONE: Totals = { files: 0, bytes: 0, chunks: 0 };
const STAGES: Stage[] = ['text', 'syntax'];

interface AdvanceOptions {
  /** Stops further batches. Those that are under way are still stored. */
  signal: AbortSignal;
  /** A question waits for these files, so the workers put their other batches aside. */
  isUrgent?: boolean;
  onBatch?(): void;
}

type Context = Needs<'store' | 'repos' | 'catalog' | 'analysers'>;

export class DocQueue {
  readonly #context: Context;
  readonly #repoId: string;
  readonly #latestProgress: () => Progress | undefined;
  readonly #closed = new AbortController();
  readonly #signal: AbortSignal;
  /** The draft's segments that this queue has made or taken over. */
  readonly #segments = new Set<Segment>();
  /** By stage, and then by the key of the final doc. */
  readonly #docs = { text: new Map<DocKey, StoredDoc>(), syntax: new Map<DocKey, StoredDoc>() };
  readonly #claims = { text: new Map<DocKey, Claim>(), syntax: new Map<DocKey, Claim>() };
  readonly #tasks = new Set<Promise<unknown>>();
  readonly #replaced: Segment[] = [];
  #source: QueueSource | undefined;
  #wanted = new Map<DocKey, QueuedFile>();
  #done = { text: NOTHING_DONE, syntax: NOTHING_DONE };
  #textBytes = 0;

  constructor(
    context: Context,
    { repoId, signal, latestProgress }: Job & { repoId: string; latestProgress(): Progress | undefined },
  ) {
    this.#latestProgress = latestProgress;
    this.#context = context;
    this.#repoId = repoId;
    this.#signal = AbortSignal.any([signal, this.#closed.signal]);
  }

  get segments(): Segment[] {
    return [...this.#segments];
  }

  /** Takes over the text segments among those of an earlier build's draft. */
  resume(segments: readonly Segment[]): void {
    if (!this.#source) for (const segment of segments.filter(isTextSegment)) this.#hold(segment);
  }

  use(source: QueueSource): void {
    this.#source = source;
    this.#wanted = new Map();
    this.#done = { text: NOTHING_DONE, syntax: NOTHING_DONE };
    for (const file of source.files) {
      this.#wanted.set(file.key, file);
      for (const stage of STAGES) if (this.has(file, stage)) this.#count(file, stage);
    }
    this.#textBytes = bytesOf(source.files);
  }

  has({ key }: KeyedFile, stage: Stage): boolean {
    return this.#docs.syntax.has(key) || (stage === 'text' && this.#docs.text.has(key));
  }

  /** The totals of the present listing's files that have reached the stage. */
  done(stage: Stage): Totals {
    return this.#done[stage];
  }

  textDocOf({ key }: KeyedFile): StoredDoc | undefined {
    return this.#docs.text.get(key);
  }

  /** Undefined until the file is parsed, since the text stage cuts it differently. */
  chunksOf({ key }: KeyedFile): number | undefined {
    return this.#docs.syntax.get(key)?.chunkCount;
  }

  /** Resolves when all the files have reached the stage. */
  async advance(files: readonly QueuedFile[], stage: Stage, options: AdvanceOptions): Promise<void> {
    const { signal, isUrgent = false, onBatch } = options;
    const { size } = this.#context.analysers;
    // A question does not wait for a batch of the build, which is large and is put aside for that very question.
    const claimOn = ({ key }: KeyedFile): Claim | undefined =>
      [this.#claims[stage].get(key), this.#claims.syntax.get(key)].find(
        (claim) => claim?.isUrgent || (claim && !isUrgent),
      );
    const isFree = (file: QueuedFile): boolean => !this.has(file, stage) && !claimOn(file);
    for (let left = files; ; ) {
      left = left.filter((file) => !this.has(file, stage));
      if (left.length === 0) return;
      const total = { bytes: bytesOf(left), files: left.length };
      const limit = (isUrgent ? urgentLimit : batchLimit)(total, size);
      const batches =
        isUrgent || stage === 'text' ? batchesOf(lazily(left, isFree), limit) : this.#bySegment(left, isFree, limit);
      const run = async (batch: QueuedFile[]): Promise<void> => {
        const free = batch.filter(isFree);
        if (free.length > 0) await this.#claim(free, stage, isUrgent).then(onBatch);
      };
      // There are more batches in flight than workers, so that no worker waits for its next one.
      await pMap(batches, run, { concurrency: isUrgent ? 2 * size : size + 1, signal });
      const others = new Set(left.flatMap((file) => claimOn(file)?.ended ?? []));
      await pMap([Promise.allSettled(others)], () => {}, { signal });
      signal.throwIfAborted();
    }
  }

  /** Finds the files that have one of the mentions. `tried` has, for each file, the numbers of those to look for. */
  async find(files: QueuedFile[], mentions: readonly Mention[], tried: number[][]): Promise<QueuedFile[]> {
    // A file that has been parsed meanwhile is passed over, since its text segment may be gone.
    const places = [...files.keys()].filter((i) => !this.has(files[i], 'syntax'));
    const inputs = await this.#inputsOf(
      places.map((i) => files[i]),
      'syntax',
    );
    const request = { files: inputs.map((input, n) => ({ ...input, tried: tried[places[n]] })), mentions };
    try {
      return (await this.#track(this.#context.analysers.find(request))).map((n) => files[places[n]]);
    } catch (error) {
      // Analysing them all gives the right answer too.
      if (!hasCode(error, 'worker-crashed')) throw error;
      return files;
    }
  }

  /** Every worker must stop before the build's lock is released, or its segment would miss garbage collection. */
  async close(): Promise<void> {
    this.#closed.abort();
    await Promise.allSettled(this.#tasks);
  }

  /** A batch that is exactly one text segment can keep its trigrams. Small segments are put together. */
  *#bySegment(
    files: readonly QueuedFile[],
    isFree: (file: QueuedFile) => boolean,
    limit: ReturnType<typeof batchLimit>,
  ): Generator<QueuedFile[]> {
    const held = groupBy(files, (file) => this.textDocOf(file)?.segment);
    const loose = held.get(undefined) ?? [];
    const least = Math.min(mostBatchBytes(this.#context.analysers.size), this.#textBytes / 20) / 3;
    const ordinalOf = (file: QueuedFile): number => this.textDocOf(file)?.ordinal ?? 0;
    let sent = 0;
    for (const [segment, own] of held) {
      if (!segment) continue;
      if (bytesOf(own) < least) for (const file of own) loose.push(file);
      else {
        sent += bytesOf(own);
        yield own.sort((a, b) => ordinalOf(a) - ordinalOf(b));
      }
    }
    yield* batchesOf(lazily(loose, isFree), (bytesSent) => limit(sent + bytesSent));
  }

  #claim(files: QueuedFile[], stage: Stage, isUrgent: boolean): Promise<void> {
    const claims = this.#claims[stage];
    const ended = this.#analyse(files, stage, isUrgent).finally(() => {
      for (const { key } of files) if (claims.get(key) === claim) claims.delete(key);
    });
    const claim = { isUrgent, ended };
    for (const { key } of files) claims.set(key, claim);
    return this.#track(ended);
  }

  #track<T>(task: Promise<T>): Promise<T> {
    this.#tasks.add(task);
    return task.finally(() => this.#tasks.delete(task));
  }

  async #analyse(files: QueuedFile[], stage: Stage, isUrgent: boolean): Promise<void> {
    const { reusableFor } = this.#source as QueueSource;
    const request = {
      files: await this.#inputsOf(files, stage),
      reusable: stage === 'syntax' ? await reusableFor(files) : new Map(),
      stage,
      isUrgent,
    };
    await analyseAroundCrashes(this.#context.analysers, request, this.#signal, (analysis) => this.#record(analysis));
  }

  async #inputsOf(files: readonly QueuedFile[], stage: Stage): Promise<AnalysisInput[]> {
    const { tree } = this.#source as QueueSource;
    const inputs: AnalysisInput[] = [];
    for (const file of files) {
      this.#signal.throwIfAborted();
      const [doc, language] = [this.textDocOf(file), languageOfPath(file.path)];
      const key = stage === 'text' ? textKeyOf(file.key, this.#repoId) : file.key;
      const address = doc ? undefined : await tree.addressOf?.(file);
      if (doc) inputs.push({ key, language, stored: { segment: doc.segment.id, ordinal: doc.ordinal } });
      else inputs.push(address ? { key, language, address } : { key, language, bytes: await tree.read(file) });
    }
    return inputs;
  }

  async #record({ segment: id, embeddedChunks }: Analysis): Promise<void> {
    const { catalog, repos } = this.#context;
    const segment = await catalog.open(id);
    let replaced: Segment[] = [];
    await repos.edit(this.#repoId, ({ draft, builds }) => {
      const parsed = segment.docs.filter(({ key, skip }) => !skip && !isTextKey(key) && !this.#docs.syntax.has(key));
      builds[0].parsedFiles += parsed.length;
      builds[0].embeddedChunks += embeddedChunks;
      // The queue changes together with the record, so that no want is met by a doc that searches cannot see yet.
      this.#hold(segment);
      replaced = this.#releaseReplaced();
      if (draft?.running) draft.running.progress = this.#latestProgress();
      if (draft) draft.segments = [...draft.segments, id].filter((one) => !replaced.some((text) => text.id === one));
    });
    await this.#discard(replaced);
  }

  /** Of two copies of a text, that in the larger segment is parsed, so that this segment's trigrams are kept. */
  #hold(segment: Segment): void {
    this.#segments.add(segment);
    for (const doc of segment.docs) {
      const [docs, key] = [this.#docs[isTextKey(doc.key) ? 'text' : 'syntax'], finalKeyOf(doc.key)];
      const file = this.#wanted.get(key);
      const lacked = STAGES.filter((stage) => file && !this.has(file, stage));
      if ((docs.get(key)?.segment.size ?? 0) < segment.size) docs.set(key, doc);
      for (const stage of lacked) if (file && this.has(file, stage)) this.#count(file, stage);
    }
  }

  #count(file: QueuedFile, stage: Stage): void {
    const { files, bytes, chunks } = this.#done[stage];
    this.#done[stage] = { files: files + 1, bytes: bytes + file.bytes, chunks: chunks + (this.chunksOf(file) ?? 0) };
  }

  #releaseReplaced(): Segment[] {
    const isNeeded = (key: DocKey): boolean => this.#wanted.has(key) && !this.#docs.syntax.has(key);
    const replaced = this.segments.filter(
      (segment) => isTextSegment(segment) && !segment.docs.some(({ key }) => isNeeded(finalKeyOf(key))),
    );
    for (const segment of replaced) {
      this.#segments.delete(segment);
      for (const doc of segment.docs)
        if (this.#docs.text.get(finalKeyOf(doc.key)) === doc) this.#docs.text.delete(finalKeyOf(doc.key));
    }
    return replaced;
  }

  /** Garbage collection cannot run during a build, and the index would otherwise be on disk twice. */
  async #discard(replaced: readonly Segment[]): Promise<void> {
    this.#replaced.push(...replaced);
    const old: Segment[] = [];
    while (sum(this.#replaced.slice(1).map(({ size }) => size)) > REPLACED_SHARE_KEPT * this.#textBytes)
      old.push(this.#replaced.shift() as Segment);
    if (old.length > 0) await this.#context.store.write(old.map(({ id }) => ({ table: 'segmentFiles', key: id })));
  }
}

export const bytesOf = (files: readonly QueuedFile[]): number => sum(files.map(({ bytes }) => bytes));

const isTextSegment = ({ docs }: Segment): boolean => isTextKey(docs[0]?.key ?? '');

interface Claim {
  isUrgent: boolean;
  ended: Promise<void>;
}

/** Filters each item only when it is reached, since a question may take it meanwhile. */
function* lazily<T>(items: readonly T[], isKept: (item: T) => boolean): Generator<T> {
  for (const item of items) if (isKept(item)) yield item;
}
