/** Every IndexedDB database of a page's origin, as JSON and back, and a way to lose a part. */

export const dumpProfile = (page) =>
  page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    const dump = [];
    for (const { name, version } of await indexedDB.databases()) {
      const database = await done(indexedDB.open(name));
      const tables = {};
      for (const table of database.objectStoreNames) {
        const store = database.transaction(table).objectStore(table);
        const [keys, values] = await Promise.all([done(store.getAllKeys()), done(store.getAll())]);
        tables[table] = keys.map((key, i) => [key, values[i]]);
      }
      dump.push({ name, version, tables });
    }
    return JSON.stringify(dump, (_, value) => {
      if (typeof value === 'bigint') return { $type: 'BigInt', items: String(value) };
      const isList = ArrayBuffer.isView(value) || value instanceof Map || value instanceof Set;
      return isList ? { $type: value.constructor.name, items: [...value] } : value;
    });
  });

export const restoreProfile = (page, json) =>
  page.evaluate(async (json) => {
    const revive = (_, value) => {
      if (!value?.$type) return value;
      return value.$type === 'BigInt' ? BigInt(value.items) : new globalThis[value.$type](value.items);
    };
    for (const { name, version, tables } of JSON.parse(json, revive)) {
      const request = indexedDB.open(name, version);
      request.onupgradeneeded = () => {
        for (const [table, records] of Object.entries(tables)) {
          const store = request.result.createObjectStore(table);
          for (const [key, value] of records) store.put(value, key);
        }
      };
      await new Promise((resolve) => request.addEventListener('success', resolve));
      request.result.close();
    }
  }, json);

export const clearTable = (page, table) =>
  page.evaluate(
    (table) =>
      new Promise((resolve) => {
        indexedDB.open('tidemark').onsuccess = ({ target: { result: database } }) => {
          const transaction = database.transaction(table, 'readwrite');
          transaction.objectStore(table).clear();
          transaction.oncomplete = () => resolve(table);
          database.close();
        };
      }),
    table,
  );
