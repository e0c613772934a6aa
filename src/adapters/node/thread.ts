/** A worker thread at each end of a `WorkerLink`. */
import { type MessagePort, Worker, workerData } from 'node:worker_threads';
import { type Endpoint, expose, type Remote, wrap } from 'comlink';
// For its ways of sending errors and signals, which both ends need.
import '../../threads/worker-link';
import type { Spawn } from '../../threads/worker-link';

/** Called once by a thread. */
export function serveInThread(api: object): void {
  expose(api, workerData.port as Endpoint);
}

/** What `workerThread` was given as `parent`. */
export function parentOfThread<Api>(): Remote<Api> {
  return wrap(workerData.parentPort as Endpoint);
}

export function workerThread(script: string, data: object, parent: object = {}): Spawn {
  return ({ ready, died }) => {
    const [down, up] = [new MessageChannel(), new MessageChannel()];
    const worker = new Worker(script, {
      workerData: { ...data, port: down.port2, parentPort: up.port2 },
      transferList: [down.port2, up.port2] as unknown as MessagePort[],
      stderr: true,
    });
    // Node's own pipe would stop for good at the first write that fails, as on a full disk.
    worker.stderr.on('data', (text: Buffer) => process.stderr.write(text));
    worker.on('error', (error) => console.error('A thread failed:', error)).on('exit', died);
    expose(parent, up.port1);
    // The port holds its messages until the thread listens.
    ready();
    return { endpoint: down.port1, terminate: () => void worker.terminate() };
  };
}
