import { sleep } from '../core/async';
import { type Failure, toFailure } from '../core/errors';

const RETRY_AFTER_MS = 10_000;

/** A value that loads in the background. Callers use it if it is ready, and need not wait for it. */
export class Loadable<T> {
  value: T | undefined;
  problem: Failure | undefined;
  readonly #start: () => Promise<T>;
  #attempt: Promise<void> | undefined;
  #failedAt = 0;
  #patience: Promise<void> | undefined;

  constructor(start: () => Promise<T>) {
    this.#start = start;
  }

  /** Returns the value if it is ready. Otherwise it starts loading, unless that failed a moment ago. */
  peek(): T | undefined {
    if (Date.now() - this.#failedAt > RETRY_AFTER_MS) void this.load();
    return this.value;
  }

  /** As `peek`, but it waits for the value. All callers together wait for `ms` at most. */
  async within(ms: number): Promise<T | undefined> {
    if (this.peek() || !this.#attempt) return this.value;
    this.#patience ??= sleep(ms);
    await Promise.race([this.#attempt, this.#patience]);
    return this.value;
  }

  /** Never rejects: a failure is kept in `problem`. */
  load(): Promise<void> {
    this.#attempt ??= this.#start().then(
      (value) => {
        this.value = value;
        this.problem = undefined;
      },
      (error: unknown) => {
        this.problem = toFailure(error);
        this.#failedAt = Date.now();
        this.#attempt = undefined;
      },
    );
    return this.#attempt;
  }
}
