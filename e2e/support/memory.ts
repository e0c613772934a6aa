/** The ports that a browser supplies, for running the engine in one Node process. */
import { EventEmitter } from 'node:events';

export function memoryStore() {
  const tables = new Map();
  const table = (name) => tables.get(name) ?? tables.set(name, new Map()).get(name);
  return {
    get: async (name, key) => structuredClone(table(name).get(key)),
    getMany: async (name, keys) => keys.map((key) => structuredClone(table(name).get(key))),
    all: async (name) => structuredClone([...table(name).values()]),
    keys: async (name) => [...table(name).keys()].sort(),
    async write(writes) {
      for (const { table: name, key, value } of structuredClone(writes)) {
        if (value === undefined) table(name).delete(key);
        else table(name).set(key, value);
      }
    },
  };
}

export function memoryLocks() {
  const queues = new Map();
  const hold = async (name, mode, work) => {
    const queue = queues.get(name) ?? queues.set(name, new Set()).get(name);
    const blockers = [...queue].filter((other) => mode === 'exclusive' || other.mode === 'exclusive');
    const running = Promise.allSettled(blockers.map((other) => other.running)).then(work);
    const entry = { mode, running };
    queue.add(entry);
    return running.finally(() => queue.delete(entry));
  };
  return {
    hold,
    holdIfFree: async (name, work) => (queues.get(name)?.size ? undefined : hold(name, 'exclusive', work)),
  };
}

export function memoryBus() {
  const events = new EventEmitter().setMaxListeners(0);
  return {
    send: (event) => events.emit('event', event),
    listen(listener) {
      events.on('event', listener);
      return () => events.off('event', listener);
    },
  };
}

export function memoryClones() {
  const clones = new Map();
  return {
    clones,
    open(sourceId) {
      const files = clones.get(sourceId) ?? clones.set(sourceId, new Map()).get(sourceId);
      return {
        read: async (name) => files.get(name),
        write: async (name, data) => void files.set(name, data),
        delete: async (name) => void files.delete(name),
        commit: async () => {},
      };
    },
    delete: async (sourceId) => void clones.delete(sourceId),
  };
}
