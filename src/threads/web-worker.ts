/**
 * Runs a `WorkerLink` over a Web Worker. The page starts all workers, even those that other workers ask for, since a
 * nested `new Worker` can hang in Firefox. Each holds a Web Lock for life, since a dying worker sends no event.
 */
import { expose, wrap } from 'comlink';
// This import registers Comlink's transfer handlers for errors and signals, which both ends need.
import './worker-link';
import type { Spawn } from './worker-link';

export type Role = 'engine' | 'search' | 'reader' | 'analyser' | 'model' | 'regex';

/** Asks the page to start a worker. The worker answers calls on `calls`, and any message on `control` ends it. */
export interface SpawnRequest {
  role: Role;
  calls: MessagePort;
  control: MessagePort;
}

/** Each worker calls this once to expose its API. */
export function serve(api: object): void {
  const lifeLock = `tidemark/worker/${crypto.randomUUID()}`;
  self.onmessage = ({ data: calls }: MessageEvent<MessagePort>) => {
    expose(api, calls);
    void navigator.locks.request(lifeLock, () => {
      calls.postMessage({ lifeLock });
      return new Promise(() => {});
    });
  };
}

/** Runs in a worker, and gives the object that the page shares with all its workers. Its methods must be asynchronous. */
export function pageApi<Api>(): Api {
  const { port1, port2 } = new MessageChannel();
  self.postMessage(port2, { transfer: [port2] });
  return wrap(port1) as Api;
}

const askThePage = (request: SpawnRequest): void =>
  self.postMessage(request, { transfer: [request.calls, request.control] });

export function webWorker(role: Role, send: (request: SpawnRequest) => unknown = askThePage): Spawn {
  return ({ ready, failedToStart, died }) => {
    const [calls, control] = [new MessageChannel(), new MessageChannel()];
    let isReady = false;
    const onReady = ({ data }: MessageEvent<{ lifeLock: string }>): void => {
      isReady = true;
      void navigator.locks.request(data.lifeLock, died);
      ready();
    };
    calls.port1.addEventListener('message', onReady, { once: true });
    calls.port1.start();
    const ended = new Promise<void>((resolve) => {
      control.port1.onmessage = ({ data }) => (data === 'ended' ? resolve() : isReady || failedToStart());
    });
    send({ role, calls: calls.port2, control: control.port2 });
    return {
      endpoint: calls.port1,
      async terminate() {
        calls.port1.close();
        control.port1.postMessage(null);
        await ended;
        control.port1.close();
      },
    };
  };
}

/** Runs in the page. Terminating the worker also terminates the workers that it has requested. */
export function startWorker(
  request: SpawnRequest,
  page: { create: Record<Role, () => Worker>; api: object },
  siblings = new Set<() => void>(),
): void {
  const [worker, children] = [page.create[request.role](), new Set<() => void>()];
  const end = (): void => {
    worker.terminate();
    for (const endChild of children) endChild();
    siblings.delete(end);
    request.control.postMessage('ended');
  };
  siblings.add(end);
  request.control.onmessage = end;
  worker.onerror = () => request.control.postMessage('error');
  worker.onmessage = ({ data }: MessageEvent<SpawnRequest | MessagePort>) =>
    data instanceof MessagePort ? expose(page.api, data) : startWorker(data, page, children);
  worker.postMessage(request.calls, [request.calls]);
}
