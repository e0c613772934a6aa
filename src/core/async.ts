import { remembered } from './collections';

/** Loads a value once for all callers. A load that has failed is forgotten, so the next call retries it. */
export function memoiseAsync<T>(attempt: () => Promise<T>): () => Promise<T> {
  const attempts = new Map<string, Promise<T>>();
  return () => shared(attempts, '', attempt);
}

/** Callers with the same key share one load. A failed load is removed, so the next call retries it. */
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

/** Calls that arrive during a run share one further run, and resolve after it. */
export function coalesced(run: () => Promise<unknown>): () => Promise<unknown> {
  let last: Promise<unknown> = Promise.resolve();
  let queued = false;
  return () => {
    if (queued) return last;
    queued = true;
    last = last
      .catch(() => {})
      .then(() => {
        queued = false;
        return run();
      });
    return last;
  };
}

/** Debounces `run` by `quiet` ms, but delays it by at most `longest` ms. Runs never overlap. */
export function debounced(run: () => Promise<unknown>, waits: () => { quiet: number; longest: number }): () => void {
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

/** An abort resolves the promise early; it does not reject it. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms);
    signal?.addEventListener('abort', () => resolve(clearTimeout(timer)), { once: true });
  });
}

/** Long work awaits the result between steps. It yields to the event loop every `turnMs`, and throws on abort. */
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

/** The wait after this many failures in a row: it doubles with each, up to 16 times the interval. */
export const backoff = (intervalMs: number, failures: number): number => intervalMs * 2 ** Math.min(failures, 4);
