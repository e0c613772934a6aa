import { type Failure, toFailure } from '../core/errors';

const RETRY_AFTER_MS = 10_000;

/** Something that is used if it is there, and not waited for. */
export class Loadable<T> {
  value: T | undefined;
  problem: Failure | undefined;
  readonly #start: () => Promise<T>;
  #attempt: Promise<void> | undefined;
  #failedAt = 0;

  constructor(start: () => Promise<T>) {
    this.#start = start;
  }

  /** Starts loading if that is due. */
  peek(): T | undefined {
    if (Date.now() - this.#failedAt > RETRY_AFTER_MS) void this.load();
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
