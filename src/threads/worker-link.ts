/** Calls between threads that either succeed or reject with a coded error. They never hang on a worker that is gone. */
import { expose, type Remote, transferHandlers, wrap } from 'comlink';
import { partNotLoaded, TidemarkError } from '../core/errors';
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

/** Called once by a worker. It holds a lock for life, since a dying worker sends no event. */
export function serve(api: object): void {
  const lifeLock = `tidemark/worker/${crypto.randomUUID()}`;
  expose(api);
  void navigator.locks.request(lifeLock, () => {
    self.postMessage({ lifeLock });
    return new Promise(() => {});
  });
}

interface Connection<Api> {
  worker: Worker;
  remote: Remote<Api>;
  ready: Promise<void>;
  calls: Set<(error: Error) => void>;
}

/** Starts its worker on the first call, and again on the first call after the worker has died or been stopped. */
export class WorkerLink<Api> {
  readonly #spawn: () => Worker;
  readonly #onDeath: () => void;
  #connection: Connection<Api> | undefined;

  constructor(spawn: () => Worker, onDeath: () => void = () => {}) {
    this.#spawn = spawn;
    this.#onDeath = onDeath;
  }

  /** Past `timeoutMs` of work the worker is taken to hang, and is stopped. */
  call<T>(use: (remote: Remote<Api>) => Promise<T>, timeoutMs?: number): Promise<T> {
    this.#connection ??= this.#connect();
    const { remote, ready, calls } = this.#connection;
    return new Promise<T>((resolve, reject) => {
      let timer: ReturnType<typeof setTimeout> | undefined;
      const fail = (error: Error): void => {
        clearTimeout(timer);
        reject(error);
      };
      calls.add(fail);
      ready
        .then(() => {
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

  stop(how = 'was stopped'): void {
    this.#end(new TidemarkError('worker-crashed', `A background worker ${how}. Try again.`));
  }

  #end(error: Error): void {
    const connection = this.#connection;
    this.#connection = undefined;
    connection?.worker.terminate();
    for (const fail of connection?.calls ?? []) fail(error);
  }

  #connect(): Connection<Api> {
    const worker = this.#spawn();
    const isCurrent = (): boolean => this.#connection?.worker === worker;
    const ready = new Promise<void>((resolve) => {
      const failToStart = (): void => {
        if (isCurrent()) this.#end(partNotLoaded());
      };
      const onReady = ({ data }: MessageEvent<{ lifeLock: string }>): void => {
        worker.removeEventListener('error', failToStart);
        void navigator.locks.request(data.lifeLock, () => {
          if (!isCurrent()) return;
          this.stop('crashed');
          this.#onDeath();
        });
        resolve();
      };
      worker.addEventListener('error', failToStart);
      worker.addEventListener('message', onReady, { once: true });
    });
    return { worker, remote: wrap<Api>(worker), ready, calls: new Set() };
  }
}
