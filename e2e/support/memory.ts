import { EventEmitter } from 'node:events';

/** Node's clone of a File has no name, and a browser's has. */
const copy = (value) => (value instanceof Blob ? value : structuredClone(value));

export function memoryStore() {
  const tables = new Map();
  const table = (name) => tables.get(name) ?? tables.set(name, new Map()).get(name);
  return {
    get: async (name, key) => copy(table(name).get(key)),
    getMany: async (name, keys) => keys.map((key) => copy(table(name).get(key))),
    all: async (name) => structuredClone([...table(name).values()]),
    keys: async (name) => [...table(name).keys()].sort(),
    read: async (name, key, offset, length) =>
      table(name)
        .get(key)
        ?.slice(offset, offset + length),
    async write(writes) {
      for (const { table: name, key, value } of writes.map((write) => ({ ...write, value: copy(write.value) }))) {
        if (value === undefined) table(name).delete(key);
        else table(name).set(key, value);
      }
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

export function processBus() {
  const events = new EventEmitter().setMaxListeners(0);
  return {
    send: (event) => void events.emit('event', event),
    listen(listener) {
      events.on('event', listener);
      return () => events.off('event', listener);
    },
  };
}
