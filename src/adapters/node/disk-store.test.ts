import { join } from 'node:path';
import { serialize } from 'node:v8';
import fc from 'fast-check';
import sqlite from 'node-sqlite3-wasm';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../e2e/support/git';
import { DiskStore } from './disk-store';
import { decodeRecord, encodeRecord } from './record-codec';
import { RecordDatabase } from './record-database';
import { sealed } from './sealed-file';

const RECORD = {
  stats: new Map([['__proto__', { modified: Number.NaN, changed: 1767225600000.25 }]]),
  values: Int8Array.of(9, -1, 2).subarray(1),
  counts: [Uint16Array.of(1), Uint32Array.of(2), Float32Array.of(0.5), Float64Array.of(0.25)],
  name: 'größe',
  index: null,
};

test('a record has the same bytes on every runtime', () => {
  const bytes = Buffer.from(encodeRecord(RECORD));
  expect(bytes.toString('base64')).toBe(
    'AYWlc3RhdHPHMACRkqlfX3Byb3RvX1+CqG1vZGlmaWVky3/4AAAAAAAAp2NoYW5nZWTLQnm3baqABACmdmFsdWVz1QH/AqZjb3VudHOU1QIBANYDAgAAANYEAAAAP9cFAAAAAAAA0D+kbmFtZadncsO2w59lpWluZGV4wA==',
  );
  expect(decodeRecord(bytes, '')).toEqual(RECORD);
});

test('any record comes back as it was, however deep', () => {
  const leaf = fc.oneof(fc.string({ unit: 'grapheme' }), fc.integer(), fc.double({ min: 0.1 }), fc.int8Array());
  const anyRecord = fc.record({ list: fc.array(leaf), map: fc.array(fc.tuple(fc.string(), leaf)) });
  const roundTrips = (record) => void expect(decodeRecord(encodeRecord(record), '')).toEqual(record);
  fc.assert(
    fc.property(anyRecord, ({ list, map }) => roundTrips({ list, map: new Map(map) })),
    { seed: 1 },
  );
  roundTrips(Array.from({ length: 128 }).reduce((inner) => ({ folders: [['a', inner]] }), {}));
});

function storeWith(bytes) {
  const folder = tempFolder();
  new RecordDatabase(join(folder, 'records.sqlite'), () => {}).write([
    { table: 'repos', key: 'a', value: sealed(bytes) },
  ]);
  return new DiskStore(folder, { isOwner: () => true, onDamage: () => expect.unreachable() });
}

const inV8Format = (version) => serialize(RECORD).fill(version, 1, 2);

test.each([15, 16])('a record in V8’s format %i is read', async (version) => {
  expect(await storeWith(inV8Format(version)).all('repos')).toEqual([RECORD]);
});

test.each([
  ['V8’s format 17', inV8Format(17)],
  ['format 2', Uint8Array.of(2, 0)],
])('a record in %s is refused, and kept', async (format, bytes) => {
  const store = storeWith(bytes);
  const refusal = { code: 'storage-unavailable', message: expect.stringContaining(format) };
  await expect(store.all('repos')).rejects.toMatchObject(refusal);
  await store.write([{ table: 'secrets', key: 'b', value: 'text' }]);
  await expect(store.get('repos', 'a')).rejects.toMatchObject(refusal);
});

test('the first write raises the database’s version, so that an earlier release refuses it by name', async () => {
  const path = join(tempFolder(), 'records.sqlite');
  const earlier = new sqlite.Database(path);
  earlier.exec('CREATE TABLE records (kind, key, value); PRAGMA user_version = 1');
  earlier.close();
  const database = new RecordDatabase(path, () => expect.unreachable());
  expect(database.run('PRAGMA user_version')).toEqual([{ user_version: 1 }]);
  database.write([{ table: 'secrets', key: 'a', value: Uint8Array.of(1) }]);
  expect(database.run('PRAGMA user_version')).toEqual([{ user_version: 2 }]);
});
