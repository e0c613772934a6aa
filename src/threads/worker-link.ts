/** Calls between threads that either succeed or reject with a coded error. They never hang on a worker that is gone. */
import { type Endpoint, type Remote, transferHandlers, wrap } from 'comlink';
import { cancelled, partNotLoaded, TidemarkError } from '../core/errors';
import { fromWire, toWire, type WireError } from './wire-error';

// Comlink's own handler keeps only an error's name, message and stack.
const thrown = transferHandlers.get('throw');
transferHandlers.set('throw', {
  canHandle: (value): value is { value: unknown } => Boolean(thrown?.canHandle(value)),
  serialize: (caught) => [toWire((caught as { value: unknown }).value), []],
  deserialize: (wire) => {
    throw fromWire(wire as WireError);
  },
});

// A signal cannot be cloned, so its abort travels over a port.
transferHandlers.set('abortable', {
  canHandle: (value): value is { signal: AbortSignal } =>
    (value as { signal?: unknown })?.signal instanceof AbortSignal,
  serialize(options) {
    const { signal, ...rest } = options as { signal: AbortSignal };
    const { port1, port2 } = new MessageChannel();
    signal.addEventListener('abort', () => port1.postMessage(null), { once: true });
    return [{ rest, isAborted: signal.aborted, port: port2 }, [port2]];
  },
  deserialize(wire) {
    const { rest, isAborted, port } = wire as { rest: object; isAborted: boolean; port: MessagePort };
    const controller = new AbortController();
    if (isAborted) controller.abort();
    port.onmessage = () => {
      controller.abort();
      port.close();
    };
    return { ...rest, signal: controller.signal };
  },
});

export interface Thread {
  endpoint: Endpoint;
  terminate(): unknown;
}

export type Spawn = (on: Record<'ready' | 'failedToStart' | 'died', () => void>) => Thread;

/** Nothing reports a worker that dies while it starts. So it is replaced after this time, which doubles for a slow line. */
const START_TIMEOUT_MS = 15_000;

interface Started<Api> {
  remote: Remote<Api>;
}

interface Connection<Api> {
  ready: Promise<Started<Api>>;
  thread?: Thread;
  startTimer?: ReturnType<typeof setTimeout>;
  calls: Set<(error: Error) => void>;
}

/** Starts its worker on the first call, and again on the first call after the worker has died or been stopped. */
export class WorkerLink<Api> {
  readonly #spawn: Spawn;
  readonly #onDeath: () => void;
  #connection: Connection<Api> | undefined;
  #isClosed = false;

  constructor(spawn: Spawn, onDeath: () => void = () => {}) {
    this.#spawn = spawn;
    this.#onDeath = onDeath;
  }

  /** If the call runs for longer than `timeoutMs`, the worker is assumed to hang, and is terminated. */
  call<T>(use: (remote: Remote<Api>) => Promise<T>, timeoutMs?: number): Promise<T> {
    if (this.#isClosed) return Promise.reject(cancelled());
    this.#connection ??= this.#connect();
    const { ready, calls } = this.#connection;
    return new Promise<T>((resolve, reject) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const fail = (error: Error): void => {
        clearTimeout(timer);
        reject(error);
      };
      calls.add(fail);
      ready
        .then(({ remote }) => {
          if (timeoutMs) timer = setTimeout(() => this.stop('did not answer in time'), timeoutMs);
          return use(remote);
        })
        .then(resolve, reject)
        .finally(() => {
          clearTimeout(timer);
          calls.delete(fail);
        });
    });
  }

  /** Resolves when the worker has been terminated. The next call starts another. */
  async stop(how = 'was stopped'): Promise<void> {
    await this.#end(new TidemarkError('worker-crashed', `A background worker ${how}. Try again.`));
  }

  /** Unlike `stop`, this is permanent: later calls reject. */
  close(): void {
    this.#isClosed = true;
    this.#end(cancelled());
  }

  #end(error: Error): unknown {
    const connection = this.#connection;
    this.#connection = undefined;
    clearTimeout(connection?.startTimer);
    const ended = connection?.thread?.terminate();
    for (const fail of connection?.calls ?? []) fail(error);
    return ended;
  }

  #connect(): Connection<Api> {
    const state: Omit<Connection<Api>, 'ready'> = { calls: new Set() };
    const start = async (timeoutMs: number): Promise<Started<Api>> => {
      const isCurrent = (): boolean => this.#connection?.thread === thread;
      let settle = (_isReady: boolean): void => {};
      const isReady = new Promise<boolean>((resolve) => {
        settle = resolve;
      });
      const thread = this.#spawn({
        ready: () => settle(true),
        failedToStart: () => isCurrent() && this.#end(partNotLoaded()),
        died: () => {
          if (!isCurrent()) return;
          this.stop('crashed');
          this.#onDeath();
        },
      });
      state.thread = thread;
      state.startTimer = setTimeout(() => settle(false), timeoutMs);
      const isLate = !(await isReady) && isCurrent();
      clearTimeout(state.startTimer);
      if (!isLate) return { remote: wrap<Api>(thread.endpoint) };
      thread.terminate();
      return start(2 * timeoutMs);
    };
    const ready = start(START_TIMEOUT_MS);
    ready.catch((error: Error) => this.#connection === state && this.#end(error));
    return Object.assign(state, { ready });
  }
}
