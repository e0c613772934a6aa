import { EventEmitter } from 'node:events';
import type { Bus, Locks } from '../../engine/ports';

interface Holder {
  mode: 'exclusive' | 'shared';
  running: Promise<unknown>;
}

/** Web Locks for one process. */
export function processLocks(): Locks {
  const queues = new Map<string, Set<Holder>>();
  const hold: Locks['hold'] = (name, mode, work) => {
    const queue = queues.get(name) ?? new Set<Holder>();
    const before = [...queue].filter((other) => mode === 'exclusive' || other.mode === 'exclusive');
    const running = Promise.allSettled(before.map((other) => other.running)).then(work);
    const holder = { mode, running };
    queues.set(name, queue.add(holder));
    return running.finally(() => queue.delete(holder));
  };
  return {
    hold,
    holdIfFree: async (name, work) => (queues.get(name)?.size ? undefined : hold(name, 'exclusive', work)),
  };
}

export function processBus(): Bus {
  const events = new EventEmitter().setMaxListeners(0);
  return {
    send: (event) => void events.emit('event', event),
    listen(listener) {
      events.on('event', listener);
      return () => events.off('event', listener);
    },
  };
}
