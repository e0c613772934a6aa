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
