import type { Remote } from 'comlink';
import { hasCode } from '../../core/errors';
import type { Matrix } from '../../core/vector/vectors';
import type { Analysers, Analysis, AnalysisRequest } from '../../engine/ports';
import { WorkerLink } from '../../threads/worker-link';

/** For a parser that never returns. A batch takes well under a second. */
const HANG_MS = 45_000;
const REST_AFTER_MS = 1000;
/** A worker's heap and its parsers' memory never shrink, so after this many batches it is replaced when it rests. */
const WORN_AFTER_BATCHES = 50;

export class AnalyserPool implements Analysers {
  readonly size: number;
  /** A stack, so that small jobs keep using the one worker that is warm. */
  readonly #idle: WorkerLink<Analysers>[];
  readonly #waiting: ((link: WorkerLink<Analysers>) => void)[] = [];
  #batches = 0;
  #restTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(size: number, spawn: () => Worker) {
    this.size = size;
    this.#idle = Array.from({ length: size }, () => new WorkerLink<Analysers>(spawn));
  }

  warm(count: number): void {
    if (count > 1) clearTimeout(this.#restTimer);
    // A worker that cannot start says so again when it is given work.
    for (const link of this.#idle.slice(-count)) link.call((analyser) => analyser.warm(1)).catch(() => {});
  }

  analyse(request: AnalysisRequest): Promise<Analysis> {
    this.#batches++;
    return this.#run((analyser) => analyser.analyse(request), HANG_MS);
  }

  embed(texts: string[]): Promise<Matrix> {
    return this.#run((analyser) => analyser.embed(texts));
  }

  async #run<T>(use: (analyser: Remote<Analysers>) => Promise<T>, timeoutMs?: number): Promise<T> {
    clearTimeout(this.#restTimer);
    const link =
      this.#idle.pop() ?? (await new Promise<WorkerLink<Analysers>>((resolve) => this.#waiting.push(resolve)));
    try {
      return await link.call(use, timeoutMs);
    } catch (error) {
      // After a parser has aborted, its WASM instance cannot be trusted with another file.
      if (hasCode(error, 'worker-crashed')) link.stop();
      throw error;
    } finally {
      this.#release(link);
    }
  }

  #release(link: WorkerLink<Analysers>): void {
    const next = this.#waiting.shift();
    if (next) return next(link);
    if (this.#idle.push(link) < this.size) return;
    this.#restTimer = setTimeout(() => {
      const isWorn = this.#batches > WORN_AFTER_BATCHES;
      for (const spare of isWorn ? this.#idle : this.#idle.slice(0, -1)) spare.stop();
      if (isWorn) this.#batches = 0;
      this.warm(1);
    }, REST_AFTER_MS);
  }
}
