/**
 * A Web Worker at each end of a `WorkerLink`. The page starts every one, also for other workers: in Firefox, `new Worker`
 * within a worker now and then never returns. Each holds a lock for life, since a dying worker sends no event.
 */
import { expose } from 'comlink';
// For its ways of sending errors and signals, which both ends need.
import './worker-link';
import type { Spawn } from './worker-link';

export type Role = 'engine' | 'search' | 'analyser' | 'vectors' | 'queries' | 'regex';

/** What the page is asked for. The worker answers calls on `calls`, and any message on `control` ends it. */
export interface Order {
  role: Role;
  calls: MessagePort;
  control: MessagePort;
}

/** Called once by a worker. */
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

const askThePage = (order: Order): void => self.postMessage(order, { transfer: [order.calls, order.control] });

export function webWorker(role: Role, place: (order: Order) => unknown = askThePage): Spawn {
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
    place({ role, calls: calls.port2, control: control.port2 });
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

/** The page's part. A worker's own workers end with it. */
export function carryOut(order: Order, create: Record<Role, () => Worker>, siblings = new Set<() => void>()): void {
  const [worker, children] = [create[order.role](), new Set<() => void>()];
  const end = (): void => {
    worker.terminate();
    for (const endChild of children) endChild();
    siblings.delete(end);
    order.control.postMessage('ended');
  };
  siblings.add(end);
  order.control.onmessage = end;
  worker.onerror = () => order.control.postMessage('error');
  worker.onmessage = ({ data }: MessageEvent<Order>) => carryOut(data, create, children);
  worker.postMessage(order.calls, [order.calls]);
}
