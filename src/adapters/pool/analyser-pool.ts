import { type Remote, transfer } from 'comlink';
import { joinBytes } from '../../core/collections';
import { hasCode } from '../../core/errors';
import type { DocKey, SegmentId } from '../../core/segment/segment';
import type { Analysers, Analysis, AnalysisInput, AnalysisRequest, FindRequest } from '../../engine/ports';
import { type Spawn, WorkerLink } from '../../threads/worker-link';

export const MOST_ANALYSERS = 6;
/** A worker that finishes no task for this long has a parser that hangs. The largest batch normally takes 10 seconds. */
const TIMEOUT_MS = { base: 45_000, perFile: 50 };
const IDLE_AFTER_MS = 400;
/** A worker's memory never shrinks, so an idle worker is replaced if it has had more files than this. */
const REPLACED_AFTER_FILES = 100;

interface Worker {
  link: WorkerLink<Analysers>;
  /** A worker has one task at a time, besides the urgent ones, for which it puts that task aside. */
  isTaken: boolean;
  urgent: number;
  files: number;
  /** They restart the timeouts of its tasks. */
  onProgress: Set<() => void>;
}

interface TaskOptions {
  files: number;
  isUrgent?: boolean;
  hasTimeout?: boolean;
  signal?: AbortSignal;
}

export class AnalyserPool implements Analysers {
  readonly size: number;
  /** The first that is free gets a task, so that small jobs keep using the one worker that is warm. */
  readonly #workers: Worker[];
  readonly #waiting: ((worker: Worker) => void)[] = [];
  #idleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(size: number, spawn: Spawn) {
    this.size = size;
    this.#workers = Array.from({ length: size }, () => ({
      link: new WorkerLink<Analysers>(spawn),
      isTaken: false,
      urgent: 0,
      files: 0,
      onProgress: new Set(),
    }));
  }

  warm(count: number): void {
    if (count > 1) clearTimeout(this.#idleTimer);
    // A failure to start is ignored here, because it recurs when the worker is given work.
    for (const { link } of this.#workers.slice(0, count)) link.call((analyser) => analyser.warm(1)).catch(() => {});
  }

  analyse(request: AnalysisRequest, signal?: AbortSignal): Promise<Analysis> {
    const options = { files: request.files.length, isUrgent: request.isUrgent, hasTimeout: true, signal };
    return this.#run((analyser) => analyser.analyse(transferable(request)), options);
  }

  find(request: FindRequest): Promise<number[]> {
    const options = { files: request.files.length, isUrgent: true, hasTimeout: true };
    return this.#run((analyser) => analyser.find(transferable(request)), options);
  }

  embed(segment: SegmentId): Promise<void> {
    return this.#run((analyser) => analyser.embed(segment), { files: REPLACED_AFTER_FILES });
  }

  merge(segments: SegmentId[], live: DocKey[]): Promise<SegmentId | undefined> {
    return this.#run((analyser) => analyser.merge(segments, live), { files: live.length });
  }

  async #run<T>(use: (analyser: Remote<Analysers>) => Promise<T>, options: TaskOptions): Promise<T> {
    const { files, isUrgent, hasTimeout, signal } = options;
    clearTimeout(this.#idleTimer);
    const worker = isUrgent ? this.#leastUrgent() : await this.#take();
    const { link, onProgress } = worker;
    let stopped: Promise<void> | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const stop = (): void => {
      stopped = link.stop();
    };
    const restartTimeout = (): void => {
      clearTimeout(timer);
      const ms = TIMEOUT_MS.base + TIMEOUT_MS.perFile * files;
      if (hasTimeout) timer = setTimeout(() => link.stop('did not answer in time'), ms);
    };
    // An urgent task is short, and its worker may have a task of another build.
    if (!isUrgent) signal?.addEventListener('abort', stop);
    try {
      signal?.throwIfAborted();
      return await link.call((analyser) => {
        onProgress.add(restartTimeout);
        restartTimeout();
        return use(analyser);
      });
    } catch (error) {
      // An aborted worker could still store a segment until it has stopped.
      await stopped;
      signal?.throwIfAborted();
      // After a parser has aborted, its WASM instance cannot be trusted with another file.
      if (hasCode(error, 'worker-crashed')) link.stop();
      throw error;
    } finally {
      signal?.removeEventListener('abort', stop);
      clearTimeout(timer);
      onProgress.delete(restartTimeout);
      for (const restart of onProgress) restart();
      worker.files += files;
      this.#release(worker, isUrgent);
    }
  }

  #leastUrgent(): Worker {
    const worker = this.#workers.reduce((best, other) => (other.urgent < best.urgent ? other : best));
    worker.urgent++;
    return worker;
  }

  async #take(): Promise<Worker> {
    const worker = this.#workers.find(({ isTaken }) => !isTaken);
    if (!worker) return new Promise((resolve) => this.#waiting.push(resolve));
    worker.isTaken = true;
    return worker;
  }

  #release(worker: Worker, isUrgent = false): void {
    const next = isUrgent ? undefined : this.#waiting.shift();
    if (next) return next(worker);
    if (isUrgent) worker.urgent--;
    else worker.isTaken = false;
    if (this.#workers.some(({ isTaken, urgent }) => isTaken || urgent > 0)) return;
    this.#idleTimer = setTimeout(() => {
      for (const [i, spare] of this.#workers.entries()) {
        if (i === 0 && spare.files < REPLACED_AFTER_FILES) continue;
        spare.link.stop();
        spare.files = 0;
      }
      this.warm(1);
    }, IDLE_AFTER_MS);
  }
}

/** Copies the files' bytes into one new buffer to transfer, since their own buffers may be cached or be views of a pack. */
function transferable<Request extends { files: AnalysisInput[] }>(request: Request): Request {
  const joined = joinBytes(request.files.flatMap((file) => ('bytes' in file ? file.bytes : [])));
  let end = 0;
  const files = request.files.map((file) => {
    if (!('bytes' in file)) return file;
    end += file.bytes.length;
    return { ...file, bytes: joined.subarray(end - file.bytes.length, end) };
  });
  return transfer({ ...request, files }, [joined.buffer]);
}
