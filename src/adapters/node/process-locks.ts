import type { Locks } from '../../engine/ports';

interface Holder {
  mode: 'exclusive' | 'shared';
  running: Promise<unknown>;
}

/** Implements the semantics of Web Locks within one process. */
export function processLocks(): Locks {
  const queues = new Map<string, Set<Holder>>();
  const hold: Locks['hold'] = (name, mode, work, signal) => {
    const queue = queues.get(name) ?? new Set<Holder>();
    const before = [...queue].filter((other) => mode === 'exclusive' || other.mode === 'exclusive');
    const granted = new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      signal?.addEventListener('abort', () => reject(signal.reason), { once: true });
      void Promise.allSettled(before.map((other) => other.running)).then(resolve);
    });
    const running = granted.then(work);
    const holder = { mode, running };
    queues.set(name, queue.add(holder));
    return running.finally(() => queue.delete(holder));
  };
  return {
    hold,
    holdIfFree: async (name, work) => (queues.get(name)?.size ? undefined : hold(name, 'exclusive', work)),
  };
}
