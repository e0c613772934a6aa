import { remembered } from './collections';

/** Loads a value once for all callers. A load that has failed is forgotten, so the next call retries it. */
export function memoiseAsync<T>(attempt: () => Promise<T>): () => Promise<T> {
  const attempts = new Map<string, Promise<T>>();
  return () => shared(attempts, '', attempt);
}

/** One load for all who ask for a key, forgotten if it fails. */
export function shared<Key, T>(
  loads: {
    get(key: Key): Promise<T> | undefined;
    set(key: Key, load: Promise<T>): unknown;
    delete(key: Key): unknown;
  },
  key: Key,
  load: () => Promise<T>,
): Promise<T> {
  return remembered(loads, key, () =>
    load().catch((error: unknown) => {
      loads.delete(key);
      throw error;
    }),
  );
}

/** Runs once more after a run during which it was asked again, however often, and resolves after that one. `run` must not reject. */
export function coalesced(run: () => Promise<unknown>): () => Promise<unknown> {
  let last: Promise<unknown> = Promise.resolve();
  let queued = false;
  return () => {
    if (queued) return last;
    queued = true;
    last = last.then(() => {
      queued = false;
      return run();
    });
    return last;
  };
}

/** Runs once things are quiet, but a steady stream cannot put it off, and runs never overlap. */
export function whenQuiet(run: () => Promise<unknown>, waits: () => { quiet: number; longest: number }): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let deadline: number | undefined;
  const runNext = coalesced(run);
  return () => {
    const { quiet, longest } = waits();
    deadline ??= Date.now() + longest;
    clearTimeout(timer);
    timer = setTimeout(
      () => {
        deadline = undefined;
        runNext();
      },
      Math.min(quiet, deadline - Date.now()),
    );
  };
}

/** An abort ends it early. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    signal?.addEventListener('abort', () => resolve(clearTimeout(timer)), { once: true });
  });
}

/** For long work: what it returns is awaited between steps, and lets other calls and an abort in now and then. */
export function pacer(signal?: AbortSignal, turnMs = 25): () => Promise<void> | undefined {
  let turnEnds = performance.now() + turnMs;
  return () => {
    signal?.throwIfAborted();
    if (performance.now() < turnEnds) return undefined;
    return sleep(0).then(() => {
      turnEnds = performance.now() + turnMs;
    });
  };
}
