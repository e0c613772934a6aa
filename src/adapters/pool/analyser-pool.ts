import { type Remote, transfer } from 'comlink';
import { joinBytes, sum } from '../../core/collections';
import { hasCode } from '../../core/errors';
import type { SegmentId } from '../../core/segment/segment';
import type { Analysers, Analysis, AnalysisRequest } from '../../engine/ports';
import { type Spawn, WorkerLink } from '../../threads/worker-link';

export const MOST_ANALYSERS = 6;
/** This timeout catches a parser that hangs. A batch normally takes a second or two. */
const TIMEOUT_MS = 45_000;
const IDLE_AFTER_MS = 400;
/** A worker's memory never shrinks, so the worker is replaced after it has processed this many bytes. */
const REPLACED_AFTER = { idle: 1_000_000, working: 40_000_000 };

export class AnalyserPool implements Analysers {
  readonly size: number;
  /** This is a stack, so that small jobs keep using the one worker that is warm. */
  readonly #idle: WorkerLink<Analysers>[];
  readonly #waiting: ((link: WorkerLink<Analysers>) => void)[] = [];
  readonly #bytesGiven = new Map<WorkerLink<Analysers>, number>();
  #idleTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(size: number, spawn: Spawn) {
    this.size = size;
    this.#idle = Array.from({ length: size }, () => new WorkerLink<Analysers>(spawn));
  }

  warm(count: number): void {
    if (count > 1) clearTimeout(this.#idleTimer);
    // A failure to start is ignored here, because it recurs when the worker is given work.
    for (const link of this.#idle.slice(-count)) link.call((analyser) => analyser.warm(1)).catch(() => {});
  }

  analyse(request: AnalysisRequest, signal?: AbortSignal): Promise<Analysis> {
    const bytes = sum(request.files.map((file) => file.bytes.length));
    return this.#run((analyser) => analyser.analyse(transferable(request)), { bytes, timeoutMs: TIMEOUT_MS, signal });
  }

  embed(segment: SegmentId): Promise<void> {
    return this.#run((analyser) => analyser.embed(segment), { bytes: REPLACED_AFTER.idle });
  }

  async #run<T>(
    use: (analyser: Remote<Analysers>) => Promise<T>,
    { bytes, timeoutMs, signal }: { bytes: number; timeoutMs?: number; signal?: AbortSignal },
  ): Promise<T> {
    clearTimeout(this.#idleTimer);
    const link =
      this.#idle.pop() ?? (await new Promise<WorkerLink<Analysers>>((resolve) => this.#waiting.push(resolve)));
    let stopped: Promise<void> | undefined;
    const stop = (): void => {
      stopped = link.stop();
    };
    signal?.addEventListener('abort', stop);
    try {
      signal?.throwIfAborted();
      return await link.call(use, timeoutMs);
    } catch (error) {
      // An aborted worker could still store a segment until it has stopped.
      await stopped;
      signal?.throwIfAborted();
      // After a parser has aborted, its WASM instance cannot be trusted with another file.
      if (hasCode(error, 'worker-crashed')) link.stop();
      throw error;
    } finally {
      signal?.removeEventListener('abort', stop);
      this.#bytesGiven.set(link, (this.#bytesGiven.get(link) ?? 0) + bytes);
      this.#stopAfter(link, REPLACED_AFTER.working);
      this.#release(link);
    }
  }

  #stopAfter(link: WorkerLink<Analysers>, bytes: number): void {
    if ((this.#bytesGiven.get(link) ?? 0) < bytes) return;
    link.stop();
    this.#bytesGiven.delete(link);
  }

  #release(link: WorkerLink<Analysers>): void {
    const next = this.#waiting.shift();
    if (next) return next(link);
    if (this.#idle.push(link) < this.size) return;
    this.#idleTimer = setTimeout(() => {
      for (const spare of this.#idle) this.#stopAfter(spare, spare === this.#idle.at(-1) ? REPLACED_AFTER.idle : 0);
      this.warm(1);
    }, IDLE_AFTER_MS);
  }
}

/** Copies the files into one new buffer to transfer, since their own buffers may be cached or be views of a pack. */
function transferable({ files, reusable }: AnalysisRequest): AnalysisRequest {
  const joined = joinBytes(files.map(({ bytes }) => bytes));
  let end = 0;
  const views = files.map((file) => {
    end += file.bytes.length;
    return { ...file, bytes: joined.subarray(end - file.bytes.length, end) };
  });
  return transfer({ files: views, reusable }, [joined.buffer]);
}
