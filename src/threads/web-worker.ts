/** A Web Worker at each end of a `WorkerLink`. It holds a lock for life, since a dying worker sends no event. */
import { expose } from 'comlink';
// For its ways of sending errors and signals, which both ends need.
import './worker-link';
import type { Spawn } from './worker-link';

/** Called once by a worker. */
export function serve(api: object): void {
  const lifeLock = `tidemark/worker/${crypto.randomUUID()}`;
  expose(api);
  void navigator.locks.request(lifeLock, () => {
    self.postMessage({ lifeLock });
    return new Promise(() => {});
  });
}

export function webWorker(create: () => Worker): Spawn {
  return ({ ready, failedToStart, died }) => {
    const worker = create();
    const onReady = ({ data }: MessageEvent<{ lifeLock: string }>): void => {
      worker.removeEventListener('error', failedToStart);
      void navigator.locks.request(data.lifeLock, died);
      ready();
    };
    worker.addEventListener('error', failedToStart);
    worker.addEventListener('message', onReady, { once: true });
    return { endpoint: worker, terminate: () => worker.terminate() };
  };
}
