/** Connects a `WorkerLink` to a Node worker thread. Both the parent's side and the thread's side are here. */
import { type MessagePort, Worker, workerData } from 'node:worker_threads';
import { type Endpoint, expose, type Remote, wrap } from 'comlink';
// This registers Comlink's transfer handlers for errors and abort signals, which both sides need.
import '../../threads/worker-link';
import type { Spawn } from '../../threads/worker-link';

/** A worker thread calls this once to expose its API. */
export function serveInThread(api: object): void {
  expose(api, workerData.port as Endpoint);
}

/** Returns a proxy of the object that was passed to `workerThread` as `parent`. */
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
